from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, JsonResponse

from sessions_app.models import Upload


@login_not_required
def health(request: HttpRequest) -> JsonResponse:
    try:
        Upload.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "failing", "database": "unreachable"}, status=503)
    return JsonResponse({"status": "ok", "database": "ok"})
