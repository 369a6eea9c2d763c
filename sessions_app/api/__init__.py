"""The JSON API under /api/v1/. Its routes and fields are public: add to them, never rename or remove."""

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.security import HttpBearer

from analysis.errors import LimitError, LogError
from sessions_app import accounts
from sessions_app.api import sessions, uploads


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        user = accounts.user_of_token(token)
        if user:
            request.user = user
        return user


api = NinjaAPI(title="Turnline", version="1", urls_namespace="api", auth=TokenAuth(), docs_url=None, openapi_url=None)
api.add_router("", uploads.router, tags=["Uploads"])
api.add_router("", sessions.router, tags=["Sessions"])


@api.exception_handler(LogError)
def refuse(request: HttpRequest, error: LogError) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=413 if isinstance(error, LimitError) else 400)
