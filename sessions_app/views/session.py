"""The session page, its chart, its card and its list of moments."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from sessions_app import access, page_context
from sessions_app.charts.timeline import timeline
from sessions_app.reading import Reading
from sessions_app.views import parameters


def _selected_step(request: HttpRequest, reading: Reading) -> int:
    step = parameters.within(request.GET, "step", reading.steps)
    return reading.opening_step() if step is None else step


def page(request: HttpRequest, reading: Reading) -> HttpResponse:
    step, query = _selected_step(request, reading), request.GET
    context = page_context.whole_page(
        reading, step, query.get("show", ""), query.get("sort", ""), parameters.search_text(query)
    )
    if reading.session is None:
        return render(request, "sharing/page.html", context)
    return render(
        request, "session/signed_in.html", context | {"parent": access.readable_parent(request, reading.session)}
    )


def card(request: HttpRequest, reading: Reading) -> HttpResponse:
    return render(request, "session/card.html", page_context.card(reading, _selected_step(request, reading)))


def chart(request: HttpRequest, reading: Reading) -> HttpResponse:
    text = parameters.search_text(request.GET)
    hits = page_context.hits(reading, text)["results"].hits if text else []
    figure = timeline(
        reading.findings,
        axis_name=request.GET.get("axis", ""),
        zoom=parameters.zoom(request.GET),
        width=parameters.within(request.GET, "width", range(240, 4001)) or 1400,
        zone=parameters.zone(request.GET),
        person_name=reading.person,
        flags=reading.flags,
        hits=[(hit.step, hit.snippet) for hit in hits],
    )
    return JsonResponse(figure, json_dumps_params={"separators": (",", ":")})


def moments(request: HttpRequest, reading: Reading) -> HttpResponse:
    query = request.GET
    if text := parameters.search_text(query):
        return render(request, "session/moments.html", page_context.hits(reading, text))
    context = page_context.moments(
        reading,
        query.get("show", ""),
        query.get("sort", ""),
        step=parameters.within(query, "step", reading.steps),
        page=parameters.within(query, "page", range(len(reading.steps))),
        going=query.get("going", ""),
    )
    return render(request, "session/moments.html", context)


@require_safe
def generation(request: HttpRequest, session_id: int) -> JsonResponse:
    """An open page asks, to learn that its session has grown."""
    return JsonResponse({"generation": access.readable_session(request, session_id).generation_id})
