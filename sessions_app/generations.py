"""Storing findings as rows, and reading them back."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache

import msgspec
import zstandard
from django.db.models import QuerySet

from analysis.analyzer import VERSION
from analysis.findings import Findings
from sessions_app import digests, models, transcript
from sessions_app.models import FindingRow, Generation

TABLES: dict[str, type[FindingRow]] = {
    "moments": models.MomentRow,
    "interventions": models.InterventionRow,
    "compactions": models.CompactionRow,
    "streaks": models.StreakRow,
    "turns": models.TurnRow,
    "stretches": models.StretchRow,
    "server_events": models.ServerEventRow,
    "incidents": models.IncidentRow,
    "targets": models.TargetRow,
}
_BATCH = 2000  # rows in one transaction


@contextmanager
def draft(revision: int = 0) -> Iterator[Generation]:
    """A new generation, which is deleted again unless something has switched to it when the block ends."""
    generation = Generation.objects.create(version=VERSION, revision=revision)
    try:
        yield generation
    finally:
        discard(generation.pk)


def unused() -> QuerySet[Generation]:
    return Generation.objects.filter(session=None, share=None)


def discard(generation_id: int) -> None:
    """Delete it if nothing shows it."""
    if unused().filter(pk=generation_id).delete()[0]:
        transcript.delete_unused_pages()


def save_findings(generation: Generation, findings: Findings) -> None:
    for name, table in TABLES.items():
        columns, items = _columns(table), getattr(findings, name)
        for start in range(0, len(items), _BATCH):
            rows = []
            for item in items[start : start + _BATCH]:
                details = msgspec.structs.asdict(item)
                values = {column: details.pop(column) for column in columns}
                rows.append(table(generation_id=generation.pk, details=msgspec.json.encode(details).decode(), **values))
            table._default_manager.bulk_create(rows)
    digests.save(generation, findings)
    generation.header_json = msgspec.to_builtins(findings.header)
    generation.totals_json = msgspec.to_builtins(findings.totals)
    generation.outline = zstandard.compress(msgspec.msgpack.encode(findings.outline), 1)
    generation.save(update_fields=["header_json", "totals_json", "outline"])


def load_findings(generation: Generation) -> Findings:
    """The result is shared between requests, so it must not be changed."""
    return _load(generation.pk, generation.created_at)


@lru_cache(maxsize=8)
def _load(generation_id: int, created_at: datetime) -> Findings:
    lists = {}
    for name, table in TABLES.items():
        rows = table._default_manager.filter(generation_id=generation_id).order_by("pk")
        lists[name] = [
            msgspec.json.decode(row.pop("details")) | row for row in rows.values("details", *_columns(table))
        ]
    # Fetched last: if the generation was deleted meanwhile, this raises, and no half-read findings are cached.
    generation = Generation.objects.get(pk=generation_id, created_at=created_at)
    parts = {"header": generation.header, "totals": generation.totals, "outline": generation.read_outline()}
    return msgspec.convert(parts | lists, Findings)


def _columns(table: type[FindingRow]) -> list[str]:
    return [field.name for field in table._meta.fields if field.name not in ("id", "generation", "details")]
