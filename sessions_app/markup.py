"""Text from logs and notes as HTML. Raw HTML stays text, and nothing is ever loaded from elsewhere."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

_MOST_HIGHLIGHTED = 20_000  # characters; some lexers are slow on long input
_MOST_RENDERED = 100_000
_FORMATTER = HtmlFormatter(nowrap=True)
_TERMINAL_CODES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")


@lru_cache(maxsize=64)
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def code(text: str, language: str = "") -> SafeString:
    text = _TERMINAL_CODES.sub("", text)
    lexer = _lexer(language[:30]) if language and len(text) <= _MOST_HIGHLIGHTED else None
    return mark_safe(highlight(text, lexer, _FORMATTER).removesuffix("\n")) if lexer else escape(text)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


def _link_open(renderer: Any, tokens: Sequence[Token], position: int, options: Any, environment: Any) -> str:
    tokens[position].attrSet("rel", "noopener noreferrer nofollow")
    return str(renderer.renderToken(tokens, position, options, environment))


def renderer() -> MarkdownIt:
    options = {"html": False, "breaks": True, "highlight": lambda text, language, _: str(code(text, language))}
    parser = _Markdown("commonmark", options).enable(["table", "strikethrough"]).disable(["image", "reference"])
    parser.add_render_rule("link_open", _link_open)
    return parser


_RENDERER = renderer()


def markdown(text: str) -> SafeString:
    if len(text) > _MOST_RENDERED:
        return mark_safe(f"<pre>{escape(text)}</pre>")
    return SafeString(_RENDERER.render(_TERMINAL_CODES.sub("", text)))
