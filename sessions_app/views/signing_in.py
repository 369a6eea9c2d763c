"""The three ways in: a password, a single-use link, and an invitation."""

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from sessions_app import accounts

CAME_BY_LINK = "came_by_link"  # in the browser's session: such a user may set a password without the old one
_BACKEND = "django.contrib.auth.backends.ModelBackend"

sign_in = LoginView.as_view(template_name="accounts/sign_in.html")


@login_not_required
@require_GET  # a HEAD from a link checker must not use the link up
def sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    if user := accounts.redeem_sign_in_link(secret):
        auth.login(request, user, _BACKEND)
        request.session[CAME_BY_LINK] = True
    elif not request.user.is_authenticated:
        return render(request, "accounts/sign_in.html", {"spent": True}, status=403)
    return redirect("library")


@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = accounts.open_invitation(secret)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None)
    if invitation.exists() and not form.is_valid():
        return render(request, "accounts/join.html", {"form": form})
    with transaction.atomic():
        # Of two requests at once, only the one whose delete finds the row makes an account.
        if not invitation.delete()[0]:
            return render(request, "accounts/sign_in.html", {"spent": True}, status=403)
        auth.login(request, form.save(), _BACKEND)
    return redirect("library")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")
