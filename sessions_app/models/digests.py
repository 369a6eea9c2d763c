"""What the pages across sessions need of each generation, so that they never load its findings."""

from django.db import models

from sessions_app.models.findings import Generation


class Digest(models.Model):
    generation = models.OneToOneField(Generation, models.CASCADE, primary_key=True)
    project = models.CharField(max_length=200)
    model = models.CharField(max_length=100)  # the one that wrote most steps
    started_at = models.FloatField(null=True)
    steps = models.PositiveIntegerField()
    active_seconds = models.FloatField(null=True)
    longest_streak_seconds = models.FloatField(null=True)
    interventions = models.PositiveIntegerField()
    deaths = models.PositiveIntegerField()
    server_events = models.PositiveIntegerField()
    has = models.TextField()  # of `digests.HAS`, each between spaces
    strip = models.JSONField()
    sums = models.BinaryField()  # a `digests.Sums`, as MessagePack


class NotableMoment(models.Model):
    """A silent or one-word message, a go-ahead, or an intervention. Copied history has none."""

    generation = models.ForeignKey(Generation, models.CASCADE, related_name="+")
    step = models.PositiveIntegerField()
    at = models.FloatField(null=True)
    gist = models.CharField(max_length=100)
    word = models.CharField(max_length=100)  # `digests.SILENCE` for none; empty for a longer message
    author = models.CharField(max_length=10)
    pattern = models.CharField(max_length=30)
    interventions = models.CharField(max_length=60)  # each between spaces
    verdict = models.CharField(max_length=10)
    percentile = models.PositiveSmallIntegerField(null=True)
    ran_seconds = models.FloatField(null=True)  # the streak that followed
    idle_seconds = models.FloatField(null=True)  # how long the agent had waited, if this is a bare go-ahead


class IncidentTarget(models.Model):
    """A server that something happened to."""

    generation = models.ForeignKey(Generation, models.CASCADE, related_name="+")
    name = models.TextField()
