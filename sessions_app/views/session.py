"""The session page, its chart and its card."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from sessions_app.cards import card_for
from sessions_app.charts.axes import NAMES, axes_of
from sessions_app.charts.legend import legend
from sessions_app.charts.timeline import timeline
from sessions_app.overview import overview_of
from sessions_app.reading import Reading
from sessions_app.views import moments, parameters, transcript


def selected_step(request: HttpRequest, reading: Reading) -> int:
    step = parameters.within(request.GET, "step", reading.steps)
    return reading.opening_step() if step is None else step


def frame_context(reading: Reading) -> dict[str, Any]:
    """What the page shows whichever step is selected."""
    findings = reading.findings
    return {
        "reading": reading,
        "header": findings.header,
        "totals": findings.totals,
        "axes": {name: NAMES[name] for name in axes_of(findings)},
        "legend": legend(findings),
        "overview": overview_of(findings),
    }


def card_context(reading: Reading, step: int) -> dict[str, Any]:
    places = " ".join(f"{axis}:{place}" for axis, place in reading.places(step).items())
    return {"reading": reading, "card": card_for(reading, step), "places": places}


def page(request: HttpRequest, reading: Reading) -> HttpResponse:
    step = selected_step(request, reading)
    context = (
        frame_context(reading)
        | card_context(reading, step)
        | transcript.context_around(reading, step)
        | moments.context(request, reading, step)
    )
    return render(request, "session/page.html", context)


def card(request: HttpRequest, reading: Reading) -> HttpResponse:
    return render(request, "session/card.html", card_context(reading, selected_step(request, reading)))


def chart(request: HttpRequest, reading: Reading) -> HttpResponse:
    figure = timeline(
        reading.findings,
        axis_name=request.GET.get("axis", ""),
        zoom=parameters.zoom(request.GET),
        width=parameters.within(request.GET, "width", range(240, 4001)) or 1400,
        zone=parameters.zone(request.GET),
        person_name=reading.person,
    )
    return JsonResponse(figure, json_dumps_params={"separators": (",", ":")})
