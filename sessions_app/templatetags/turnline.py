from datetime import UTC, datetime

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from analysis.findings import Moment
from analysis.readers.registry import SOURCE_NAMES
from sessions_app import markup, phrases

register = template.Library()
for phrase in (phrases.label, phrases.duration, phrases.counted, phrases.clipped, phrases.gist, phrases.origin_of):
    register.filter(phrase)
register.filter(phrases.name_of)
register.filter(markup.markdown)
register.filter(markup.code)

_TIME_FORMATS = {"time": "%H:%M:%S UTC", "day": "%d %b %Y", "full": "%d %b %Y, %H:%M UTC"}


@register.filter
def when(at: float | datetime | None, style: str = "time") -> SafeString | str:
    """A time that the page's script rewrites in the viewer's zone."""
    if at is None:
        return ""
    moment = at if isinstance(at, datetime) else datetime.fromtimestamp(at, UTC)
    stamp, text = moment.isoformat(timespec="seconds"), moment.strftime(_TIME_FORMATS[style])
    return format_html('<time datetime="{}" data-style="{}">{}</time>', stamp, style, text)


@register.filter
def days(start: float | None, end: float | None) -> SafeString | str:
    if start is None or end is None:
        return "no times"
    return format_html(
        '<span data-until="{}">{}</span>', datetime.fromtimestamp(end, UTC).isoformat(), when(start, "day")
    )


@register.filter
def number(value: int) -> str:
    return f"{value:,}"


@register.filter
def source_name(source: str) -> str:
    return SOURCE_NAMES.get(source, source)


@register.filter
def outcome(result: str) -> str:
    return phrases.OUTCOMES[result]


@register.filter
def traits(moment: Moment) -> str:
    """The line under a moment in a list."""
    intent = moment.intent if moment.is_input and moment.intent != "unclear" and moment.form != "command" else None
    terms = [moment.pattern or intent, *(moment.interventions if moment.author or moment.text else ())]
    terms += ["compaction"] * bool(moment.compaction and not moment.pattern)
    if moment.pattern == "premature_go_ahead" and moment.server:
        terms[1:] = [f"server {phrases.label(moment.server.next_kind)}"]
    return " · ".join(dict.fromkeys([f"#{moment.step}", *(phrases.label(term) for term in terms if term)]))
