"""Finds in the database the work that a broker or a worker has lost, and clears what failures left behind."""

import shutil
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from django.db.models import F, Q
from django.utils import timezone

from sessions_app import dispatch, generations, originals, uploads
from sessions_app.models import Invitation, Original, Session, Share, SignInLink, Upload
from sessions_app.outdating import outdated_sessions
from sessions_app.sharing import links

EVERY_SECONDS = 5
SILENT_FOR = timedelta(seconds=20)  # a running upload beats every second
REBUILD_AGAIN_AFTER = timedelta(minutes=5)
ABANDONED_AFTER = timedelta(hours=6)
MOST_ATTEMPTS = 3
REBUILDS_AT_ONCE = 20  # so that a new analysis version does not hold up uploads


def sweep(*, starting: bool = False) -> None:
    _resend_uploads(starting)
    _resend_rebuilds()
    _resend_excerpts()
    _clear_leftovers()


def _resend_uploads(starting: bool) -> None:
    now = timezone.now()
    lost = Q(status__in=[Upload.Status.QUEUED, Upload.Status.RUNNING], heartbeat__lt=now - SILENT_FOR)
    for upload in Upload.objects.filter(lost | Q(status=Upload.Status.QUEUED) if starting else lost):
        unchanged = Upload.objects.filter(pk=upload.pk, status=upload.status, heartbeat=upload.heartbeat)
        if upload.attempts >= MOST_ATTEMPTS:
            reason = f"The import was interrupted {upload.attempts} times. The worker may have run out of memory."
            uploads.finish(unchanged, upload, reason)
        elif unchanged.update(status=Upload.Status.QUEUED, heartbeat=now):
            dispatch.send("import_upload", upload.pk)


def _resend_rebuilds() -> None:
    now = timezone.now()
    under_way = Q(rebuild_sent_at__gt=now - REBUILD_AGAIN_AFTER)
    room = REBUILDS_AT_ONCE - outdated_sessions().filter(under_way).count()
    due = outdated_sessions().exclude(under_way).order_by(F("rebuild_sent_at").asc(nulls_first=True), "-last_active_at")
    for session_id in list(due.values_list("pk", flat=True)[: max(0, room)]):
        Session.objects.filter(pk=session_id).update(rebuild_sent_at=now)
        dispatch.send("rebuild_session", session_id)


def _resend_excerpts() -> None:
    now = timezone.now()
    for share in Share.objects.filter(generation=None, sent_at__lt=now - REBUILD_AGAIN_AFTER):
        Share.objects.filter(pk=share.pk).update(sent_at=now)
        dispatch.send("make_excerpt", share.pk)


def _clear_leftovers() -> None:
    before = timezone.now() - ABANDONED_AFTER
    for generation_id in generations.unused().filter(created_at__lt=before).values_list("pk", flat=True):
        generations.discard([generation_id])
    originals.delete(Original.objects.filter(session=None, created_at__lt=before))
    # Asking first keeps an idle server from writing to the database.
    if (previews := Share.objects.filter(token=None, created_at__lt=before)).exists():
        links.revoke(previews)
    for secrets in (SignInLink.objects, Invitation.objects):
        if (expired := secrets.filter(expires_at__lt=timezone.now())).exists():
            expired.delete()

    waiting = Upload.objects.filter(status__in=[Upload.Status.QUEUED, Upload.Status.RUNNING])
    in_use = {Path(default_storage.path(folder)) for folder in waiting.values_list("folder", flat=True)}
    for folder in {*Path(default_storage.path("uploads")).glob("*"), *settings.SCRATCH_DIR.glob("*")} - in_use:
        try:
            abandoned = folder.stat().st_mtime < before.timestamp()
        except FileNotFoundError:
            continue
        if abandoned:
            shutil.rmtree(folder, ignore_errors=True)
