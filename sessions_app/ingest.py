"""The one way in, for the web form, the API and the command line: files to stored sessions."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, IntegrityError, transaction
from django.utils import timezone

from analysis import model
from analysis.analyzer import Analyzer
from analysis.copies import merge, supersedes
from analysis.errors import LogError
from analysis.findings import Findings
from analysis.readers.discovery import find_logs
from analysis.readers.files import LogFile
from analysis.readers.log import Log, Skipped
from sessions_app import generations, originals
from sessions_app.models import Generation, Original, Session
from sessions_app.transcript import PageWriter

logger = logging.getLogger(__name__)
Result = Literal["added", "updated", "unchanged", "older", "skipped"]
_TRIES = 5  # at switching, when other workers keep changing the same session


@dataclass
class Outcome:
    file: str
    result: Result
    session: int | None = None
    reason: str = ""


@dataclass
class Progress:
    """How much of an import has been read. Another thread may ask."""

    sizes: list[int] = field(default_factory=list)
    done: int = 0
    reading: Sequence[LogFile] = ()

    @property
    def fraction(self) -> float:
        read = sum(self.sizes[: self.done]) + sum(file.position for file in self.reading)
        return min(1.0, read / (sum(self.sizes) or 1))


def import_path(
    owner: User, path: Path, *, bare: bool = False, is_demo: bool = False, progress: Progress | None = None
) -> list[Outcome]:
    """Store every session under `path`. Safe to repeat, and one bad file does not affect the others."""
    progress = progress or Progress()
    outcomes = []
    try:
        with find_logs(path, scratch=settings.SCRATCH_DIR, bare=bare) as found:
            logs = [log for log in found if isinstance(log, Log)]
            progress.sizes = [sum(file.path.stat().st_size for file in log.files) for log in logs]
            for log in logs:
                outcomes.append(_import_log(owner, log, is_demo, progress))
                progress.done, progress.reading = len(outcomes), ()
            outcomes += [Outcome(f.name, "skipped", reason=f.reason) for f in found if isinstance(f, Skipped)]
    except LogError as error:
        outcomes.append(Outcome("The upload" if bare else path.name, "skipped", reason=str(error)))
    return outcomes


def _import_log(owner: User, log: Log, is_demo: bool, progress: Progress) -> Outcome:
    try:
        digest = originals.digest_of(log)
        if same := Session.objects.filter(owner=owner, originals__digest=digest).first():
            return Outcome(log.name, "unchanged", same.pk)
        with originals.draft(log, digest) as original, generations.draft() as generation:
            for file in log.files:
                file.position = 0
            progress.reading = log.files
            findings = _fill(generation, log.open())
            for _ in range(_TRIES):
                if placed := _place(owner, original, generation, findings, is_demo):
                    return Outcome(log.name, *placed)
        return Outcome(log.name, "skipped", reason="Other imports kept changing this session. Please try again.")
    except LogError as error:
        return Outcome(log.name, "skipped", reason=str(error))
    except DatabaseError:
        raise  # not this file's fault: the whole job is tried again
    except OSError as error:
        return Outcome(log.name, "skipped", reason=f"It could not be stored: {error.strerror}.")
    except Exception:
        logger.exception("Reading %r failed", log.name)
        return Outcome(log.name, "skipped", reason="A fault in Turnline stopped it. The server's log has the details.")


def _fill(generation: Generation, session: model.Session) -> Findings:
    pages, analyzer = PageWriter(generation), Analyzer()
    for step in session.steps:
        analyzer.see(step)
        pages.add(step)
    pages.flush()
    findings = analyzer.finish(session)
    generations.save_findings(generation, findings)
    return findings


def _place(
    owner: User, original: Original, generation: Generation, findings: Findings, is_demo: bool
) -> tuple[Result, int] | None:
    """Make a new copy part of its session. None means that another worker got in first."""
    identity = {"owner": owner, "source": findings.header.source, "source_id": findings.header.source_id}
    session = Session.objects.select_related("generation").filter(**identity).first()
    if session is None:
        try:
            with transaction.atomic():
                session = Session.objects.create(**identity, **_shown(generation), is_demo=is_demo)
                Original.objects.filter(pk=original.pk).update(session=session)
        except IntegrityError:
            return None
        return "added", session.pk

    try:
        stored = generations.load_findings(session.generation)
    except Generation.DoesNotExist:
        return None
    if not supersedes(findings, stored):
        return "older", session.pk
    # A copy of another fidelity has other keys, so its steps cannot be told from the new one's.
    if stored.header.fidelity != findings.header.fidelity or set(stored.outline.keys) <= set(findings.outline.keys):
        switched = _switch(session, generation, [original])
    else:
        switched = _rebuild(session, [*session.originals.all(), original])
    return ("updated", session.pk) if switched else None


def rebuild(session_id: int) -> None:
    """Make a session's findings anew from its originals. Raises LogError if they cannot be read."""
    for _ in range(_TRIES):
        session = Session.objects.filter(pk=session_id).first()
        if session is None or _rebuild(session, list(session.originals.all())):
            return


def _rebuild(session: Session, copies: list[Original]) -> bool:
    logs = [originals.as_log(copy) for copy in copies]
    merged, needed = merge(logs)
    with generations.draft(session.revision) as generation:
        _fill(generation, merged)
        return _switch(session, generation, [copy for copy, log in zip(copies, logs, strict=True) if log in needed])


def _switch(session: Session, generation: Generation, kept: list[Original]) -> bool:
    """Show the new generation, unless the session has changed or gone since it was read."""
    kept_ids = [original.pk for original in kept]
    with transaction.atomic():
        unchanged = Session.objects.filter(pk=session.pk, generation=session.generation_id)
        if not unchanged.update(**_shown(generation), rebuild_sent_at=None):
            return False
        dropped = list(session.originals.exclude(pk__in=kept_ids).values_list("pk", flat=True))
        Original.objects.filter(pk__in=dropped).update(session=None)
        Original.objects.filter(pk__in=kept_ids).update(session=session)
    originals.delete(Original.objects.filter(pk__in=dropped))
    generations.discard(session.generation_id)
    return True


def _shown(generation: Generation) -> dict[str, object]:
    ended_at = generation.totals.ended_at
    return {
        "generation": generation,
        "parent_source_id": generation.header.parent_id,
        "last_active_at": datetime.fromtimestamp(ended_at, UTC) if ended_at else timezone.now(),
    }


def delete_session(session: Session) -> None:
    with transaction.atomic():
        current = Session.objects.select_for_update().filter(pk=session.pk).first()
        if current is None:
            return
        dropped = list(current.originals.values_list("pk", flat=True))
        current.originals.update(session=None)
        current.delete()
    originals.delete(Original.objects.filter(pk__in=dropped))
    generations.discard(current.generation_id)
