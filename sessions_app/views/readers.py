"""Turns a view of a `Reading` into a route for each kind of reader, by way of the access rules."""

from collections.abc import Callable

from django.contrib.auth.decorators import login_not_required
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_safe

from sessions_app import access
from sessions_app.models import Share
from sessions_app.reading import Reading

ReadingView = Callable[[HttpRequest, Reading], HttpResponse]
Route = Callable[..., HttpResponse]


def signed_in(view: ReadingView) -> Route:
    @require_safe
    def route(request: HttpRequest, session_id: int) -> HttpResponse:
        return view(request, access.reading_of(request, session_id))

    return route


def previewing(view: ReadingView) -> Route:
    @xframe_options_sameorigin  # the share dialog frames it
    @require_safe
    def route(request: HttpRequest, share_id: int) -> HttpResponse:
        share = access.own_share(request, share_id)
        return view(request, access.shared_reading(share, reverse("preview-session", args=[share_id])))

    return route


def with_link(view: ReadingView) -> Route:
    @login_not_required
    @require_safe
    def route(request: HttpRequest, token: str) -> HttpResponse:
        share = access.live_share(token)
        is_page = request.path == share.get_absolute_url()
        if is_page and share.generation is None:
            return render(request, "sharing/preparing.html", status=202)
        if is_page and request.method == "GET":
            Share.objects.filter(pk=share.pk).update(views=F("views") + 1)
        return view(request, access.shared_reading(share, share.get_absolute_url()))

    return route
