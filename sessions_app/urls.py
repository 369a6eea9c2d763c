from django.urls import path

from sessions_app.api import api
from sessions_app.views import health, library, moments, readers, session, signing_in, transcript, upload

# The session page and its parts.
READING = {
    "": ("session", session.page),
    "chart": ("chart", session.chart),
    "card": ("card", session.card),
    "moments": ("moments", moments.moment_list),
    "transcript": ("transcript", transcript.rows),
    "step": ("step", transcript.whole_step),
}

urlpatterns = [
    path("", library.library, name="library"),
    path("demos/", library.load_demos, name="demos"),
    path("upload/", upload.upload_form, name="upload"),
    path("upload/<int:upload_id>/", upload.upload_status, name="upload-status"),
    *(
        path(f"sessions/<int:session_id>/{part}", readers.signed_in(view), name=name)
        for part, (name, view) in READING.items()
    ),
    path("sessions/<int:session_id>/delete", library.delete_session, name="delete-session"),
    path("login/", signing_in.sign_in, name="sign-in"),
    path("login/<str:secret>/", signing_in.sign_in_link, name="sign-in-link"),
    path("logout/", signing_in.sign_out, name="sign-out"),
    path("healthz", health.health, name="health"),
    path("api/v1/", api.urls),
]
