"""The texts of a step that search covers."""

from collections.abc import Iterator
from typing import Any

import msgspec

from analysis.model import Step

Field = tuple[str, int | None, str]  # its name for people, the position of its call, and its text


def fields_of(step: Step) -> Iterator[Field]:
    """Those that are not empty, with the one that best explains a hit first."""
    said = "reply" if step.role == "agent" else "message"
    fields: list[Field] = [(said, None, step.text)]
    for position, call in enumerate(step.calls):
        arguments = "\n".join(value for value in _values(call.arguments) if value != call.subject)
        fields += [
            ("command", position, call.subject),
            ("diff", position, call.diff),
            ("output", position, call.output),
            ("command", position, arguments),
            ("message", position, call.reply or ""),
        ]
    fields.append(("reasoning", None, step.reasoning))
    fields += [(said, None, text) for text in (step.error, step.context, *step.attachments)]
    return (field for field in fields if field[2])


def _values(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    else:
        yield msgspec.json.encode(value).decode()  # as the page stores it, so that its tokens can be made again
