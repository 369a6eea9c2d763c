"""The one way in, for the web form, the API and the command line: files to stored sessions."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from analysis import model
from analysis.additions import Additions, own_events
from analysis.analyzer import VERSION, Analyzer
from analysis.copies import is_same_session, merge, supersedes
from analysis.errors import LogError
from analysis.findings import Findings
from analysis.readers.discovery import find_logs, require_conversation
from analysis.readers.files import LogFile
from analysis.readers.log import MADE_UP, Log, Skipped
from sessions_app import attached_logs, corrections, generations, originals
from sessions_app.models import Generation, Original, ServerEventRow, Session
from sessions_app.outdating import outdate, outdated_sessions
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
    retry: bool = False  # it was skipped through no fault of its own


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
    try:
        with find_logs(path, scratch=settings.SCRATCH_DIR, bare=bare) as found:
            chosen = len(found) == 1 and (bare or path.is_file())
            outcomes = import_logs(owner, found, chosen=chosen, is_demo=is_demo, progress=progress)
    except LogError as error:
        outcomes = [Outcome("The upload" if bare else path.name, "skipped", reason=str(error))]
    update_parents(owner)
    return outcomes


def import_logs(
    owner: User,
    found: Sequence[Log | Skipped],
    *,
    chosen: bool = False,
    is_demo: bool = False,
    progress: Progress | None = None,
) -> list[Outcome]:
    """A log with no conversation is skipped, unless it was `chosen` alone. Call `update_parents` afterwards."""
    progress, outcomes = progress or Progress(), []
    logs = [log for log in found if isinstance(log, Log)]
    progress.sizes = [sum(map(_size, log.files)) for log in logs]
    for log in logs:
        outcomes.append(_import_log(owner, log, chosen, is_demo, progress))
        progress.done, progress.reading = len(outcomes), ()
    return outcomes + [Outcome(f.name, "skipped", reason=f.reason) for f in found if isinstance(f, Skipped)]


def update_parents(owner: User) -> None:
    """Parents take in their subagents' server events once, when all are stored."""
    waiting = outdated_sessions().filter(owner=owner, rebuild_sent_at=None, generation__version=VERSION)
    for session_id in list(waiting.values_list("pk", flat=True)):
        with suppress(LogError):  # the sweep tries again, and reports it
            rebuild(session_id)


def _size(file: LogFile) -> int:
    try:
        return file.path.stat().st_size
    except OSError:  # its tool has just removed it, and reading it will say so
        return 0


def _import_log(owner: User, log: Log, chosen: bool, is_demo: bool, progress: Progress) -> Outcome:
    try:
        digest = originals.digest_of(log)
        if same := Session.objects.filter(owner=owner, originals__digest=digest).first():
            return Outcome(log.name, "unchanged", same.pk)
        with originals.draft(log, digest) as original, generations.draft() as generation:
            for file in log.files:
                file.position = 0
            progress.reading = log.files
            findings = _fill(generation, log.open() if chosen else require_conversation(log.open()))
            for _ in range(_TRIES):
                if placed := _place(owner, original, generation, findings, is_demo):
                    return Outcome(log.name, *placed)
        reason = "Other imports kept changing this session. Please try again."
        return Outcome(log.name, "skipped", reason=reason, retry=True)
    except LogError as error:
        return Outcome(log.name, "skipped", reason=str(error))
    except DatabaseError:
        raise  # not this file's fault: the whole job is tried again
    except OSError as error:
        return Outcome(log.name, "skipped", reason=f"It could not be stored: {error.strerror}.", retry=True)
    except Exception:
        logger.exception("Reading %r failed", log.name)
        return Outcome(log.name, "skipped", reason="A fault in Turnline stopped it. The server's log has the details.")


def _fill(generation: Generation, log: model.Session, session: Session | None = None) -> Findings:
    pages, analyzer = PageWriter(generation, indexed=True), Analyzer()
    for step in log.steps:
        analyzer.see(step)
        pages.add(step)
    pages.flush()
    findings = analyzer.finish(log, _additions(session, analyzer.span) if session else None)
    generations.save_findings(generation, findings)
    return findings


def _additions(session: Session, span: tuple[float, float] | None) -> Additions:
    additions = Additions(logged=attached_logs.read_all(session, span))
    corrections.apply(session, additions)
    for subagent in _subagents_with_events(session).select_related("generation"):
        additions.subagents[subagent.source_id] = own_events(generations.load_findings(subagent.generation))
    return additions


def _subagents_with_events(session: Session) -> QuerySet[Session]:
    return session.subagents().filter(Exists(ServerEventRow.objects.filter(generation=OuterRef("generation"))))


def _place(
    owner: User, original: Original, generation: Generation, findings: Findings, is_demo: bool
) -> tuple[Result, int] | None:
    """Make a new copy part of its session. None means that another worker got in first."""
    try:
        source_id, session = _identify(owner, findings)
    except Generation.DoesNotExist:
        return None
    if session is None:
        identity = {"owner": owner, "source": findings.header.source, "source_id": source_id}
        try:
            with transaction.atomic():
                session = Session.objects.create(**identity, **_shown(generation), is_demo=is_demo)
                Original.objects.filter(pk=original.pk).update(session=session)
        except IntegrityError:
            return None
        if _subagents_with_events(session).exists():
            outdate(Session.objects.filter(pk=session.pk), send=False)
        if own_events(findings):
            outdate(session.parents(), send=False)
        return "added", session.pk

    stored = generations.load_findings(session.generation)
    if not supersedes(findings, stored):
        return "older", session.pk
    # A copy of another fidelity has other keys, so its steps cannot be told from the new one's.
    if stored.header.fidelity == findings.header.fidelity and not set(stored.outline.keys) <= set(
        findings.outline.keys
    ):
        switched = _rebuild(session, [*session.originals.all(), original])
    elif session.revision:  # it has additions, which the first reading could not know of
        switched = _rebuild(session, [original])
    else:
        switched = _switch(session, generation, findings, [original])
    return ("updated", session.pk) if switched else None


def _identify(owner: User, findings: Findings) -> tuple[str, Session | None]:
    """The stored session that this is a copy of, or else an id that is free."""
    header = findings.header
    stored = Session.objects.filter(owner=owner, source=header.source).select_related("generation")
    if not header.source_id.startswith(MADE_UP):
        return header.source_id, stored.filter(source_id=header.source_id).first()
    alike = list(stored.filter(source_id__startswith=header.source_id))
    for session in alike:
        if is_same_session(findings, generations.load_findings(session.generation)):
            return session.source_id, session
    taken = {session.source_id for session in alike}
    ids = chain([header.source_id], (f"{header.source_id}~{number}" for number in count(2)))
    return next(source_id for source_id in ids if source_id not in taken), None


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
        findings = _fill(generation, merged, session)
        kept = [copy for copy, log in zip(copies, logs, strict=True) if log in needed]
        return _switch(session, generation, findings, kept)


def _switch(session: Session, generation: Generation, findings: Findings, kept: list[Original]) -> bool:
    """Show the new generation, unless the session has changed or gone since it was read."""
    kept_ids = [original.pk for original in kept]
    with transaction.atomic():
        unchanged = Session.objects.filter(pk=session.pk, generation=session.generation_id)
        if not unchanged.update(**_shown(generation), rebuild_sent_at=None):
            return False
        dropped = list(session.originals.exclude(pk__in=kept_ids).values_list("pk", flat=True))
        Original.objects.filter(pk__in=dropped).update(session=None)
        Original.objects.filter(pk__in=kept_ids).update(session=session)
    if session.parent_source_id and own_events(findings) != own_events(generations.load_findings(session.generation)):
        outdate(session.parents(), send=False)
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
