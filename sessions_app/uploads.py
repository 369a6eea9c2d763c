"""An upload as a job: accepted by the web server, claimed and run by a worker."""

import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

from analysis.errors import LogError
from analysis.readers.log import Skipped
from analysis.report import why_nothing_was_read
from sessions_app import dispatch, ingest, originals
from sessions_app.models import Upload

BEAT_SECONDS = 1
MOST_SKIPPED_LISTED = 1000


def accept(owner: User, files: Iterable[tuple[str, "File[Any]"]], *, is_demo: bool = False) -> Upload:
    """Keep the files under their relative names, and hand them to a worker."""
    folder, names = f"uploads/{uuid.uuid4().hex}", []
    try:
        for name, file in files:
            default_storage.save(f"{folder}/{name}", file)
            names.append(name)
    except OSError as error:
        originals.delete_folder(folder)
        raise LogError(f"The upload could not be stored: {error.strerror or 'two of its names clash'}.") from error
    name = names[0][-255:] if len(names) == 1 else f"{len(names):,} files"
    upload = Upload.objects.create(owner=owner, name=name, folder=folder, is_demo=is_demo)
    dispatch.send("import_upload", upload.pk)
    return upload


def run(upload_id: int) -> None:
    """Import an upload, unless another delivery of the same task has claimed it."""
    upload = Upload.objects.select_related("owner").filter(pk=upload_id, status=Upload.Status.QUEUED).first()
    if upload is None:
        return
    unclaimed = Upload.objects.filter(pk=upload_id, status=Upload.Status.QUEUED, attempts=upload.attempts)
    if not unclaimed.update(status=Upload.Status.RUNNING, attempts=upload.attempts + 1, heartbeat=timezone.now()):
        return
    claim = Upload.objects.filter(pk=upload_id, status=Upload.Status.RUNNING, attempts=upload.attempts + 1)
    with _beating(claim) as progress:
        folder = Path(default_storage.path(upload.folder))
        outcomes = ingest.import_path(upload.owner, folder, bare=True, is_demo=upload.is_demo, progress=progress)

    stored = [outcome for outcome in outcomes if outcome.session]
    skipped = [outcome for outcome in outcomes if not outcome.session]
    error = "" if stored else why_nothing_was_read([Skipped(outcome.file, outcome.reason) for outcome in skipped])
    if len(skipped) > MOST_SKIPPED_LISTED:
        rest = f"{len(skipped) - MOST_SKIPPED_LISTED:,} more files"
        skipped[MOST_SKIPPED_LISTED:] = [ingest.Outcome(rest, "skipped", reason="They gave no session either.")]
    finish(claim, upload, error, stored + skipped)


def finish(claim: QuerySet[Upload], upload: Upload, error: str, outcomes: Iterable[ingest.Outcome] = ()) -> None:
    status = Upload.Status.FAILED if error else Upload.Status.DONE
    # The files go first, and whatever the result: they may hold credentials, as a database does.
    if claim.exists():
        originals.delete_folder(upload.folder)
        claim.update(status=status, error=error, progress=1, outcomes=[asdict(outcome) for outcome in outcomes])


@contextmanager
def _beating(claim: QuerySet[Upload]) -> Iterator[ingest.Progress]:
    """Show, from a thread, that this job is alive and how far it has come."""
    progress, over = ingest.Progress(), threading.Event()

    def beat() -> None:
        while not over.wait(BEAT_SECONDS):
            with suppress(DatabaseError):
                claim.update(heartbeat=timezone.now(), progress=progress.fraction)
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield progress
    finally:
        over.set()
