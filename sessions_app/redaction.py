"""Finds secrets and personal details in text, and replaces them. It is a net with holes: it can miss things."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

import regex

Span = tuple[int, int, str]  # start, end, kind
PLACEHOLDERS = {
    "private key": "[private key]",
    "key or token": "[secret]",
    "password": "[secret]",
    "e-mail address": "[e-mail]",
    "home-folder name": "[user]",
    "your own term": "[hidden]",
}


@dataclass(frozen=True)
class Rule:
    kind: str
    pattern: (
        re.Pattern[str] | regex.Pattern[str]
    )  # hides the groups named `secret…` that matched, or else the whole match
    hints: tuple[str, ...] = ()  # one of these must be in the lower-cased text, which saves most of the matching


# Providers' key formats come from detect-secrets. Only its patterns are used: it never checks a key online.
_LIBRARY = {
    "artifactory.ArtifactoryDetector": ("akc",),
    "aws.AWSKeyDetector": ("a3t", "abia", "acca", "akia", "asia", "aws"),
    "azure_storage_key.AzureStorageKeyDetector": ("accountkey",),
    "discord.DiscordBotTokenDetector": ("discord", "bot "),
    "github_token.GitHubTokenDetector": ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
    "mailchimp.MailchimpDetector": ("-us",),
    "npm.NpmDetector": ("npm_", "_authtoken"),
    "sendgrid.SendGridDetector": ("sg.",),
    "slack.SlackDetector": ("xox", "hooks.slack"),
    "square_oauth.SquareOAuthDetector": ("sq0csp-",),
    "stripe.StripeDetector": ("k_live_",),
    "twilio.TwilioKeyDetector": ("twilio",),
}
# Formats that it lacks, model providers' above all.
_PREFIXES = (
    *("sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "hf_", "xai-", "gsk_", "pplx-", "nvapi-", "r8_", "AIza"),
    *("ya29.", "GOCSPX-", "github_pat_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "glpat-", "pypi-Ag", "dop_v1_"),
    *("tskey-", "hvs.", "xapp-", "xoxb-", "xoxp-", "AGE-SECRET-KEY-", "tl_"),
)
_PASSWORD = r"pass(?:word|wd|phrase)|[_-]p(?:ass|wd|w)|\bpass(?==)"
_KEY = (
    r"secret|token|credentials?|(?:api|access|private|secret|auth|license|signing|encryption|master)[_-]?key|_key(?==)"
)
_VALUE = r"""(?:\\?"(?P<secret1>[^"\n]{1,500}?)\\?"|'(?P<secret2>[^'\n]{1,500})'|(?P<secret3>[^\s"'`]{1,500}))"""
_SECRET_NAME = re.compile(rf"(?:{_PASSWORD}|{_KEY}|authorization|cookie)$", re.IGNORECASE)
_NOT_A_VALUE = re.compile(
    r"""\$[A-Za-z_]+ | \$[{(].* | [<{].* | \W+                      # a variable, a placeholder, punctuation
      | (?:true|false|null|none|nil|undefined|str|string|int|bool|await|new|required|password|secret|token|api_?key)\W*
      | [A-Za-z_][\w.]*[(\[].*                                    # a call or a look-up
      | (?:self|this|os|process|env|config|settings|args|req|request|options|opts|ctx|user|props|form|data)\.[a-z_.]+\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_NAME_IN_CODE = re.compile(r"[A-Za-z.!]*(?:Token|Secret|Key|Credential)[A-Za-z]*\W*")
# A key whose first lines were cut off. It is matched backwards, from its END line.
_KEY_TAIL = regex.compile(
    r"(?rm)(?:^[\d: \t|]{0,12}[A-Za-z0-9+/=]{2,80}\r?\n)+.{0,17}END [A-Z ]{0,30}PRIVATE KEY-{1,5}"
)
_SHARED_ACCOUNTS = frozenset({"root", "user", "users", "admin", "ubuntu", "runner", "node", "shared", "public", "test"})
_MOST_LEARNED = 2000


def _assignment(names: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?:{names})(?:_?\d|_hash|_base)?\\?["']?\]?[ \t]*(?::=|=>|==?|:(?!:))[ \t]*{_VALUE}""", re.IGNORECASE
    )


@cache
def _rules() -> tuple[Rule, ...]:
    prefixes = "|".join(map(re.escape, _PREFIXES))
    own = [
        ("private key", r"-{1,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[\s\S]*?(?:END [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]*-*|\Z)", ("private key",)),
        ("key or token", r"(?<![\w-])eyJ[\w=-]+\.[\w=-]+(?:\.[\w+/=-]*)?", ("eyj",)),
        ("key or token", rf"(?:(?<![A-Za-z0-9])|(?<=\\n))(?:{prefixes})(?=[\w-]{{0,200}}[A-Z0-9]|[a-z]{{20}})[\w-]{{16,}}", tuple(map(str.lower, _PREFIXES))),
        ("password", r"://[^\s/:@]{0,200}:(?P<secret>[^\s/]{1,200})@", ("@",)),
        ("key or token", r"://(?P<secret>[\w-]{20,200})@", ("@",)),
        ("key or token", r"(?i)(?:bearer|authorization\W{1,5}(?:basic|token)) +(?P<secret>[\w.~+/=-]{8,})", ("bearer", "authorization")),
        ("key or token", r"(?i)cookie: *(?P<secret>[\w.-]{1,80}=[^\n\"']{8,})", ("cookie:",)),
        ("key or token", r"[?&](?:key|sig|signature|X-Amz-Signature)=(?P<secret>[\w%.~+/=-]{12,})", ("key=", "sig=", "signature=")),
        ("password", rf"(?:--[\w-]{{0,30}}(?:password|token|secret|api-key) +|sshpass +-p *|mysql\w* [^\n|;]{{0,200}}? -p)(?!-){_VALUE}", ("password ", "token ", "secret ", "api-key ", "sshpass", "mysql")),
        ("password", r"curl [^\n]{0,300}?(?:-u|--user) +[\"']?[^\s:]{0,100}:(?P<secret>[^\s\"']{1,200})", ("curl ",)),
        ("e-mail address", r"(?<![\w.+%-])(?<!://)(?!git@)[\w.+%-]{1,64}@(?:[\w-]{1,63}\.){1,8}(?!(?:service|js|ts|md|py|png)\b)[^\W\d_]{2,24}\b", ("@",)),
        ("home-folder name", r"(?:(?<![\w.])/(?:mnt/\w/|var/|export/)?(?:home|Users)/|\b[A-Za-z]:[\\/]{1,4}Users[\\/]{1,4})(?P<secret>\w[\w.-]{0,63}(?: \w+(?=[\\/]))?)", ("home/", "users")),
        ("home-folder name", r"(?:(?<=[\w.])/(?:home|Users)/(?=[\w.-]{1,64}/)|(?<![\w])-(?:home|Users)-)(?P<secret>\w[\w.]{0,63})", ("home", "users")),
    ]  # fmt: skip
    rules = [Rule(kind, re.compile(pattern), hints) for kind, pattern, hints in own]
    rules.append(Rule("private key", _KEY_TAIL, ("private key-",)))
    rules.append(Rule("password", _assignment(_PASSWORD), ("pass", "_pw", "-pw")))
    rules.append(Rule("key or token", _assignment(_KEY), ("secret", "token", "credential", "key")))
    for path, hints in _LIBRARY.items():
        module, _, name = path.partition(".")
        detector = getattr(import_module(f"detect_secrets.plugins.{module}"), name)()
        rules += [Rule("key or token", pattern, hints) for pattern in detector.denylist]
    return tuple(rules)


def _matches(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for rule in _rules():
        if any(hint in lowered for hint in rule.hints):
            for match in rule.pattern.finditer(text):
                group = match.lastgroup if (match.lastgroup or "").startswith("secret") else 0
                start, end = match.span(group or 0)
                if group == "secret3":
                    end = start + len(text[start:end].partition("\\n")[0].rstrip(",;)}\\"))
                if group in (0, "secret") or _is_value(text[start:end], rule.kind, quoted=group != "secret3"):
                    yield start, end, rule.kind


def _is_value(value: str, kind: str, *, quoted: bool) -> bool:
    """Whether what is assigned is a secret itself, and not code that fetches one, or a model's token."""
    if kind != "password" and (len(value) < 8 or value.isdigit() or (not quoted and _NAME_IN_CODE.fullmatch(value))):
        return False
    if quoted:
        return not value.startswith(("${", "{{")) and not re.fullmatch(r"\$[A-Z_]+|<\|?[\w/ -]+\|?>", value)
    return bool(value) and not _NOT_A_VALUE.fullmatch(value)


class Redactor:
    """Call `learn` with every text first, so that a secret is also hidden where nothing marks it as one."""

    def __init__(self, terms: Iterable[str] = (), *, rules: bool = True) -> None:
        self._use_rules = rules
        terms = sorted(filter(None, map(str.strip, terms)), key=len, reverse=True)
        self._terms = re.compile("|".join(map(re.escape, terms)), re.IGNORECASE) if terms else None
        self._learned: dict[str, str] = {}
        self.found: dict[str, Counter[str]] = defaultdict(Counter)  # by kind, then by what was hidden

    def learn(self, text: str) -> None:
        for start, end, kind in _matches(text) if self._use_rules else ():
            value = text[start:end]
            if len(self._learned) < _MOST_LEARNED and _is_distinctive(value, kind):
                self._learned.setdefault(value, kind)

    def redact(self, text: str, start: int = 0, end: int | None = None, *, count: bool = True) -> str:
        """The text, or a part of it, with everything hidden that would be hidden in the whole."""
        end = len(text) if end is None else end
        pieces: list[str] = []
        reached = start
        for low, high, kind in sorted(self._spans(text), key=lambda span: (span[0], -span[1])):
            if high <= reached or low >= end:
                continue
            if low >= reached or not pieces:
                pieces += [text[reached:low], PLACEHOLDERS[kind]]
                if count:
                    self.found[kind][text[low:high]] += 1
            reached = high
        return "".join([*pieces, text[reached:end]])

    def redact_json(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {self.redact(key): self.redact_json(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self.redact_json(item, name) for item in value]
        if self._use_rules and value and not isinstance(value, bool) and _SECRET_NAME.search(name):
            self.found["password"][str(value)] += 1
            return PLACEHOLDERS["password"]
        return self.redact(value) if isinstance(value, str) else value

    def _spans(self, text: str) -> Iterator[Span]:
        if self._use_rules:
            yield from _matches(text)
        for match in self._terms.finditer(text) if self._terms else ():
            yield *match.span(), "your own term"
        for value, kind in self._learned.items():
            if value in text:
                # A name is hidden as a word. A secret is hidden wherever it stands.
                edge = r"(?<![^\W_])%s(?![^\W_])" if kind == "home-folder name" else "%s"
                yield from ((*match.span(), kind) for match in re.finditer(edge % re.escape(value), text))


def _is_distinctive(value: str, kind: str) -> bool:
    """Hiding a short or common word everywhere would wreck the text, and so give the word away."""
    if kind == "home-folder name":
        return len(value) >= 4 and value.lower() not in _SHARED_ACCOUNTS
    plain_name = re.fullmatch(r"[a-z_]{1,7}|[a-z]+(?:_[a-z]+)+|[A-Z_]+", value)
    return kind in ("password", "key or token") and len(value) >= 6 and not plain_name
