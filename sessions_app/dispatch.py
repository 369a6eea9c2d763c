"""Tells a worker that the database has a job for it."""

import logging
from functools import partial

from django.db import transaction

logger = logging.getLogger(__name__)


def send(task: str, job_id: int) -> None:
    transaction.on_commit(partial(_send, task, job_id))


def _send(task: str, job_id: int) -> None:
    # Imported here, since Celery takes a tenth of a second to load and most commands send nothing.
    from kombu.exceptions import KombuError

    from sessions_app.celery import app

    try:
        app.send_task(task, [job_id], ignore_result=True)
    except (KombuError, OSError) as error:
        logger.warning("The broker cannot be reached, so %s %s waits for the next sweep: %s", task, job_id, error)
