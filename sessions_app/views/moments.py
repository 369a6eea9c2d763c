"""The list of a session's moments."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analysis.findings import BRIEF, Moment
from sessions_app.reading import Reading, notability
from sessions_app.views import parameters

PAGE = 40
FILTERS: dict[str, tuple[str, Callable[[Moment], object]]] = {
    "all": ("Moments", lambda moment: True),
    "brief": ("Silent or one word", lambda moment: moment.is_input and moment.form in BRIEF),
    "patterns": ("Patterns", lambda moment: moment.pattern),
    "shifted": ("Shifted", lambda moment: moment.is_input and moment.shift.verdict == "shifted"),
    "interventions": ("Interventions", lambda moment: moment.interventions),
    "corrections": ("Corrections", lambda moment: moment.intent == "correction"),
    "harness": ("By the harness", lambda moment: moment.author == "harness"),
}
ORDERS: dict[str, tuple[str, Callable[[Moment], tuple[int, int]]]] = {
    "notable": ("Notable first", notability),
    "shift": ("By shift", lambda moment: (moment.shift.percentile is not None, moment.shift.percentile or 0)),
    "order": ("In order", lambda moment: (-moment.step, 0)),
}


def context(request: HttpRequest, reading: Reading, step: int | None) -> dict[str, Any]:
    """One page of the list: the one asked for, or else the one that holds the step."""
    show = request.GET.get("show", "") if request.GET.get("show") in FILTERS else "all"
    sort = request.GET.get("sort", "") if request.GET.get("sort") in ORDERS else "notable"
    moments = sorted(filter(FILTERS[show][1], reading.findings.moments), key=ORDERS[sort][1], reverse=True)
    pages = range(max(1, -(-len(moments) // PAGE)))
    asked = parameters.within(request.GET, "page", pages)
    page = next((n // PAGE for n, m in enumerate(moments) if m.step == step), 0) if asked is None else asked
    going = request.GET.get("going")
    counts = {name: sum(bool(holds(m)) for m in reading.findings.moments) for name, (_, holds) in FILTERS.items()}
    return {
        "reading": reading,
        "moments": moments[page * PAGE : (page + 1) * PAGE],
        "show": show,
        "sort": sort,
        "filters": {name: f"{FILTERS[name][0]} ({n:,})" for name, n in counts.items() if n or name == show},
        "orders": {name: title for name, (title, _) in ORDERS.items()},
        "page_above": page - 1 if page and going != "down" else None,
        "page_below": page + 1 if page + 1 in pages and going != "up" else None,
    }


def moment_list(request: HttpRequest, reading: Reading) -> HttpResponse:
    step = parameters.within(request.GET, "step", reading.steps)
    return render(request, "session/moments.html", context(request, reading, step))
