"""The owner, sign-in links, invitations and API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from sessions_app.models import ApiToken, Invitation, SignInLink

LINK_LIFETIME = timedelta(hours=24)
INVITATION_LIFETIME = timedelta(days=7)
_USE_NOTED_EVERY = timedelta(minutes=5)  # so that reading through the API is not a stream of writes


def digest(secret: str) -> str:
    # The secrets are long and random, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def owner() -> User:
    """The first account, for which the command line acts."""
    first = User.objects.filter(is_superuser=True).order_by("pk").first()
    return first or User.objects.create_superuser("owner", password=None)


def new_sign_in_path(user: User) -> str:
    secret = secrets.token_urlsafe(32)
    SignInLink.objects.create(user=user, digest=digest(secret), expires_at=timezone.now() + LINK_LIFETIME)
    return reverse("sign-in-link", args=[secret])


def redeem_sign_in_link(secret: str) -> User | None:
    links = SignInLink.objects.filter(digest=digest(secret), expires_at__gt=timezone.now(), user__is_active=True)
    link = links.select_related("user").first()
    # Of two requests at once, only the one whose delete finds the row gets in.
    return link.user if link and link.delete()[0] else None


def new_invitation_path(inviter: User, name: str) -> str:
    secret = secrets.token_urlsafe(32)
    expires_at = timezone.now() + INVITATION_LIFETIME
    Invitation.objects.create(user=inviter, digest=digest(secret), name=name, expires_at=expires_at)
    return reverse("join", args=[secret])


def open_invitation(secret: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(digest=digest(secret), expires_at__gt=timezone.now())


def new_token(user: User, name: str) -> str:
    secret = "tl_" + secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, digest=digest(secret), name=name)
    return secret


def user_of_token(secret: str) -> User | None:
    token = ApiToken.objects.select_related("user").filter(digest=digest(secret), user__is_active=True).first()
    if token is None:
        return None
    if token.used_at is None or timezone.now() - token.used_at > _USE_NOTED_EVERY:
        ApiToken.objects.filter(pk=token.pk).update(used_at=timezone.now())
    return token.user
