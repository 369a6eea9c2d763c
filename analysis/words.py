"""The words that stand for a tool call when work is compared."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise
from sys import intern
from typing import Any, NamedTuple

import regex

from analysis.model import ToolCall

# Characters read of each; a written file or a long listing would drown the rest.
PROSE_READ = 600
ARGUMENT_READ = 300
OUTPUT_READ = 400
ARGUMENTS_READ = 12
OPAQUE = "#"  # in front of a term that counts when it recurs but is no word to show: a hash, an id, a pair of characters

COMMON = frozenset(
    """the and for that this with from have has had was were are not but you your will would can could should now
    then than they them there their what when which while into onto also just only its let see need needs all any
    one two first next some more very been being does did done how why who our out use using used get got may
    still already about after before because instead both each other here these those make sure
    don doesn didn isn aren wasn weren hasn haven won wouldn couldn shouldn""".split()  # noqa: SIM905
)


def _keeping(characters: str) -> bytes:
    """A table that turns other ASCII into spaces. Splitting on it is several times faster than a pattern."""
    return bytes(byte if byte > 127 or chr(byte) in characters else ord(" ") for byte in range(256))


_NAMES = _keeping(string.ascii_letters + string.digits + "_.-\\")
_LETTERS = _keeping(string.ascii_letters)  # output is full of numbers and ids that never recur
_PLACEHOLDER = re.compile(r"\[redacted:[^\]]*\]?")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
# An escape such as \n hides where the next word starts, so that word is passed over.
_PIECE = regex.compile(rf"\\[bdnrstuwx]\w*|([{_UNSPACED}]+)|([[\w.\-]--[{_UNSPACED}]]+)", regex.V1)
_JOINT = re.compile(r"[_.\-]+")
_SPELLED = re.compile(r"[a-z]?(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+[a-z]*+)++\d{0,3}|[A-Za-z]\d{0,3}|\d+[A-Za-z]?")
_HEX = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{4,}|[a-f]{7,}")
_LONGEST_WORD = 32


class Words(NamedTuple):
    """A call's distinct terms, in lower case: those of the prose, then of the arguments, then of the output."""

    terms: tuple[str, ...]
    prose_end: int
    arguments_end: int

    @property
    def written(self) -> tuple[str, ...]:
        """Those that the agent wrote."""
        return self.terms[: self.arguments_end]


def words_of(call: ToolCall, prose: str) -> Words:
    terms = dict.fromkeys(_terms(_start(prose, PROSE_READ), _NAMES)) if prose else {}
    prose_end = len(terms)
    arguments = " ".join([_start(text, ARGUMENT_READ) for text in _strings(call.arguments) or [call.subject]])
    terms |= dict.fromkeys(_terms(arguments, _NAMES))
    arguments_end = len(terms)
    # The result of a question, a denial or an abort is the person's doing, and is what a shift must not be read from.
    if call.status in ("ok", "error", "background") and call.kind != "question":
        terms |= dict.fromkeys(_terms(_start(call.output, OUTPUT_READ), _LETTERS))
    return Words(tuple(terms), prose_end, arguments_end)


def _strings(arguments: dict[str, Any]) -> list[str]:
    """The first few, at any depth."""
    values = [value for key, value in arguments.items() if key != "redacted"]
    for value in values:
        if len(values) > 4 * ARGUMENTS_READ:
            break
        if isinstance(value, dict):
            values.extend(value.values())
        elif isinstance(value, list):
            values.extend(value[:ARGUMENTS_READ])
    return [value for value in values if isinstance(value, str)][:ARGUMENTS_READ]


def _start(text: str, size: int) -> str:
    """Up to `size` characters, without the word that the cut falls in."""
    if len(text) <= size:
        return text
    end = size
    while end > size - _LONGEST_WORD and text[end].isalnum():
        end -= 1
    return text[:end]


def _terms(text: str, table: bytes) -> Iterator[str]:
    if "[redacted:" in text:
        text = _PLACEHOLDER.sub(" ", text)
    return chain.from_iterable(map(_terms_of_token, text.encode(errors="replace").translate(table).split()))


@lru_cache(maxsize=2**14)
def _terms_of_token(token: bytes) -> tuple[str, ...]:
    text = token.decode()
    if text.isascii() and "\\" not in text:
        return tuple(map(intern, _terms_of_name(text)))
    terms: list[str] = []
    for unspaced, name in _PIECE.findall(text):
        # Without a dictionary, pairs of characters stand in for words. A short run is a word or phrase itself.
        terms += [OPAQUE + first + second for first, second in pairwise(unspaced)]
        terms += [unspaced] if 2 <= len(unspaced) <= 6 else _terms_of_name(name)
    return tuple(map(intern, terms))


def _terms_of_name(name: str) -> list[str]:
    """A word, or a name such as `launch_server.py` and the words in it."""
    name = name.strip("_.-")
    if len(name) < 3:
        return []
    parts = _JOINT.split(name)
    if any(part.isascii() and (_HEX.fullmatch(part.lower()) or not _SPELLED.fullmatch(part)) for part in parts):
        return [OPAQUE + name.lower()]
    words = [part.lower() for part in parts if len(part) >= 3 and not part[0].isdigit()]
    terms = [name.lower()] if words and len(parts) > 1 else []
    terms += [word for word in words if word not in COMMON]
    return [term if len(term) <= _LONGEST_WORD else OPAQUE + term for term in terms]
