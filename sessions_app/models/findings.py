"""What is derived from originals, and can be rebuilt from them."""

from functools import cached_property

import msgspec
import zstandard
from django.db import models

from analysis.findings import Header, Outline, Totals
from analysis.model import Step


class Generation(models.Model):
    """One reading of a session. It is written in small transactions, then switched to, and never changed."""

    version = models.PositiveIntegerField()  # of the analysis
    revision = models.PositiveIntegerField(default=0)  # the session's, when this was begun
    created_at = models.DateTimeField(auto_now_add=True)
    header_json = models.JSONField(default=dict)
    totals_json = models.JSONField(default=dict)
    outline = models.BinaryField(default=b"")

    @cached_property
    def header(self) -> Header:
        return msgspec.convert(self.header_json, Header)

    @cached_property
    def totals(self) -> Totals:
        return msgspec.convert(self.totals_json, Totals)

    def read_outline(self) -> Outline:
        return msgspec.msgpack.decode(zstandard.decompress(self.outline), type=Outline)


class TranscriptPage(models.Model):
    """About 100 steps of source content, as zstd-compressed JSON. Generations share a page that is the same in both."""

    generations = models.ManyToManyField(Generation, related_name="pages")
    first_step = models.PositiveIntegerField()
    last_step = models.PositiveIntegerField()
    digest = models.CharField(max_length=64, blank=True, db_index=True)  # blank if it is not in the search index
    data = models.BinaryField()

    def steps(self) -> list[Step]:
        return msgspec.json.decode(zstandard.decompress(self.data), type=list[Step])


class FindingRow(models.Model):
    """One struct of `analysis.findings`. The fields worth querying are columns, and the rest is `details`."""

    generation = models.ForeignKey(Generation, models.CASCADE, related_name="+")
    details = models.TextField()

    class Meta:
        abstract = True


class MomentRow(FindingRow):
    step = models.PositiveIntegerField()
    at = models.FloatField(null=True)
    author = models.CharField(max_length=10, null=True)
    form = models.CharField(max_length=12, null=True)
    intent = models.CharField(max_length=12, null=True)
    pattern = models.CharField(max_length=30, null=True)
    copied = models.BooleanField()


class InterventionRow(FindingRow):
    step = models.PositiveIntegerField()
    kind = models.CharField(max_length=10)
    copied = models.BooleanField()


class CompactionRow(FindingRow):
    step = models.PositiveIntegerField()


class StreakRow(FindingRow):
    first_step = models.PositiveIntegerField()
    seconds = models.FloatField(null=True)
    tool_calls = models.PositiveIntegerField()
    ended_by = models.CharField(max_length=12)


class TurnRow(FindingRow):
    step = models.PositiveIntegerField()
    at = models.FloatField(null=True)
    seconds = models.FloatField(null=True)
    reply_seconds = models.FloatField(null=True)


class StretchRow(FindingRow):
    mark = models.CharField(max_length=10)


class ServerEventRow(FindingRow):
    step = models.PositiveIntegerField()
    kind = models.CharField(max_length=10)


class IncidentRow(FindingRow):
    step = models.PositiveIntegerField()
    kind = models.CharField(max_length=10)
    target = models.TextField()


class TargetRow(FindingRow):
    name = models.TextField()
