"""What workers do. Tasks take ids and are safe to repeat."""

import logging

from analysis.errors import LogError
from sessions_app import rebuilding, uploads
from sessions_app.celery import app
from sessions_app.outdating import outdated_sessions
from sessions_app.sharing import excerpt

logger = logging.getLogger(__name__)


def import_upload(upload_id: int) -> None:
    uploads.run(upload_id)


def rebuild_session(session_id: int) -> None:
    try:
        if outdated_sessions().filter(pk=session_id).exists():
            rebuilding.rebuild(session_id)
    except LogError as error:
        logger.error("Session %s keeps its old findings, since its original cannot be read: %s", session_id, error)


def make_excerpt(share_id: int) -> None:
    excerpt.make(share_id)


for task in (import_upload, rebuild_session, make_excerpt):
    app.task(task, name=task.__name__)
