"""The transcript, a few rows at a time."""

from itertools import islice

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from sessions_app import page_context, transcript
from sessions_app.entries import entry_of
from sessions_app.folding import Layout
from sessions_app.page_context import ROWS
from sessions_app.reading import Reading
from sessions_app.views import parameters

UNFOLDED_AT_ONCE = 30


def rows(request: HttpRequest, reading: Reading) -> HttpResponse:
    """Rows around `step`, up to `until`, onward from `since`, or those of the fold from `first` to `last`."""
    step, until, since, first, last = (
        parameters.within(request.GET, name, reading.steps) for name in ("step", "until", "since", "first", "last")
    )
    if until is not None:
        context = page_context.rows(reading, list(islice(Layout(reading).rows(until, -1), ROWS))[::-1], earlier=True)
    elif since is not None:
        context = page_context.rows(reading, list(islice(Layout(reading).rows(since, 1), ROWS)), later=True)
    elif first is not None and last is not None and first <= last:
        rest = first + UNFOLDED_AT_ONCE
        folded = [Layout(reading).fold(rest, last)] if rest <= last else []
        context = page_context.rows(reading, [*range(first, min(rest, last + 1)), *folded])
    else:
        context = page_context.rows_around(reading, reading.steps[0] if step is None else step)
    return render(request, "session/rows.html", context)


def whole_step(request: HttpRequest, reading: Reading) -> HttpResponse:
    """One step with nothing cut, or with `call`, the details of one of its calls."""
    number = parameters.within(request.GET, "step", reading.steps) or reading.steps[0]
    entry = entry_of(reading, number, transcript.read_steps(reading.generation, [number])[number], whole=True)
    if "call" not in request.GET:
        return render(request, "session/rows.html", {"reading": reading, "rows": [entry]})
    position = parameters.within(request.GET, "call", range(len(entry.calls))) if entry.calls else None
    if position is None:
        raise Http404
    return render(request, "session/call_details.html", {"reading": reading, "item": entry.calls[position]})
