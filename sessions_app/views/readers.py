"""Turns a view of a `Reading` into a route, by way of the access rules."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from sessions_app import access
from sessions_app.reading import Reading

ReadingView = Callable[[HttpRequest, Reading], HttpResponse]


def signed_in(view: ReadingView) -> Callable[..., HttpResponse]:
    @require_safe
    def route(request: HttpRequest, session_id: int) -> HttpResponse:
        session = access.readable_session(request, session_id)
        return view(request, Reading(session.generation, session.get_absolute_url(), session, is_own=True))

    return route
