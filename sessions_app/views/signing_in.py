from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from sessions_app import accounts


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/sign_in.html")


@login_not_required
@require_GET  # a HEAD from a link checker must not use the link up
def sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    if user := accounts.redeem_sign_in_link(secret):
        auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    elif not request.user.is_authenticated:
        return render(request, "accounts/sign_in.html", {"spent": True}, status=403)
    return redirect("library")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")
