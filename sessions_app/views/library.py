from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from sessions_app import access, deletion, demos, uploads

PAGE = 50


def library(request: HttpRequest) -> HttpResponse:
    sessions = access.readable_sessions(request)
    page = Paginator(sessions, PAGE).get_page(request.GET.get("page"))
    # Someone who opened one demo can still reach the others.
    offer = not sessions.filter(is_demo=False).exists() and page.paginator.count < len(demos.DEMOS)
    return render(request, "library.html", {"page": page, "demos": demos.DEMOS if offer else {}})


@require_POST
def load_demos(request: HttpRequest) -> HttpResponse:
    asked = request.POST.get("demo", "")
    names = [asked] if asked in demos.DEMOS else list(demos.DEMOS)
    upload = uploads.accept(access.user_of(request), map(demos.file_of, names), is_demo=True)
    return redirect("upload-status", upload.pk)


@require_http_methods(["GET", "POST"])
def delete_session(request: HttpRequest, session_id: int) -> HttpResponse:
    session = access.own_session(request, session_id)
    if request.method == "GET":
        return render(request, "delete_session.html", {"session": session})
    deletion.delete_session(session)
    return redirect("library")
