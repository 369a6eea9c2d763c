"""Who may see and change what. Views and the API fetch objects only through here.

What a user may not see is a 404, the same as what does not exist.
"""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from sessions_app.models import Session, Upload


def user_of(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise Http404
    return request.user


def readable_sessions(request: HttpRequest) -> QuerySet[Session]:
    sessions = Session.objects.filter(owner=user_of(request))
    return sessions.select_related("generation", "owner").defer("generation__outline")


def readable_session(request: HttpRequest, session_id: int) -> Session:
    return get_object_or_404(readable_sessions(request), pk=session_id)


def own_session(request: HttpRequest, session_id: int) -> Session:
    return get_object_or_404(readable_sessions(request), pk=session_id, owner=user_of(request))


def own_uploads(request: HttpRequest) -> QuerySet[Upload]:
    return Upload.objects.filter(owner=user_of(request))


def own_upload(request: HttpRequest, upload_id: int) -> Upload:
    return get_object_or_404(own_uploads(request), pk=upload_id)
