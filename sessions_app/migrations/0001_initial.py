import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Generation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("revision", models.PositiveIntegerField(default=0)),
                ("upload_id", models.BigIntegerField(db_index=True, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("header_json", models.JSONField(default=dict)),
                ("totals_json", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=100)),
                ("used_at", models.DateTimeField(null=True)),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Digest",
            fields=[
                (
                    "generation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="sessions_app.generation",
                    ),
                ),
                ("project", models.CharField(max_length=200)),
                ("model", models.CharField(max_length=100)),
                ("started_at", models.FloatField(null=True)),
                ("steps", models.PositiveIntegerField()),
                ("active_seconds", models.FloatField(null=True)),
                ("longest_streak_seconds", models.FloatField(null=True)),
                ("interventions", models.PositiveIntegerField()),
                ("deaths", models.PositiveIntegerField()),
                ("server_events", models.PositiveIntegerField()),
                ("has", models.TextField()),
                ("strip", models.JSONField()),
                ("sums", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="PackedFindings",
            fields=[
                (
                    "generation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="sessions_app.generation",
                    ),
                ),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="IncidentTarget",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                (
                    "generation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="sessions_app.generation"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=100)),
                ("expires_at", models.DateTimeField()),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="NotableMoment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.PositiveIntegerField()),
                ("at", models.FloatField(null=True)),
                ("gist", models.CharField(max_length=100)),
                ("word", models.CharField(max_length=100)),
                ("author", models.CharField(max_length=10)),
                ("pattern", models.CharField(max_length=30)),
                ("interventions", models.CharField(max_length=60)),
                ("verdict", models.CharField(max_length=10)),
                ("percentile", models.PositiveSmallIntegerField(null=True)),
                ("ran_seconds", models.FloatField(null=True)),
                ("idle_seconds", models.FloatField(null=True)),
                (
                    "generation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="sessions_app.generation"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.CharField(max_length=30)),
                ("source_id", models.CharField(max_length=200)),
                ("parent_source_id", models.CharField(blank=True, db_index=True, max_length=200)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("rebuild_sent_at", models.DateTimeField(null=True)),
                ("rebuild_beat_at", models.DateTimeField(null=True)),
                ("rebuild_attempts", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("is_demo", models.BooleanField(default=False)),
                ("open_to_team", models.BooleanField(default=False)),
                ("last_active_at", models.DateTimeField()),
                (
                    "generation",
                    models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to="sessions_app.generation"),
                ),
                ("owner", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "ordering": ["-last_active_at", "-id"],
            },
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("reader", models.CharField(max_length=40)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("folder", models.CharField(max_length=100)),
                ("names", models.JSONField()),
                ("upload_id", models.BigIntegerField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "session",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="originals",
                        to="sessions_app.session",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_key", models.CharField(blank=True, max_length=200)),
                ("last_key", models.CharField(blank=True, max_length=200)),
                ("quote", models.TextField(blank=True)),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("edited_at", models.DateTimeField(null=True)),
                ("author", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="notes", to="sessions_app.session"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("author", "Author"),
                            ("intent", "Intent"),
                            ("dismissed_event", "Dismissed Event"),
                            ("added_event", "Added Event"),
                        ],
                        max_length=20,
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("value", models.TextField()),
                ("target", models.CharField(blank=True, max_length=200)),
                ("evidence", models.CharField(blank=True, max_length=240)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrections",
                        to="sessions_app.session",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="AttachedLog",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("folder", models.CharField(max_length=100)),
                ("zone", models.CharField(blank=True, max_length=64)),
                ("boot_time", models.DateTimeField(null=True)),
                ("offset_seconds", models.FloatField(default=0)),
                ("day_first", models.BooleanField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("attached", "Attached"),
                            ("needs_detail", "Needs Detail"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=15,
                    ),
                ),
                ("need", models.CharField(blank=True, max_length=15)),
                ("error", models.TextField(blank=True)),
                ("format", models.CharField(blank=True, max_length=100)),
                ("events", models.PositiveIntegerField(default=0)),
                ("assumptions", models.JSONField(default=list)),
                ("warnings", models.JSONField(default=list)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attached_logs",
                        to="sessions_app.session",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Share",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(max_length=64, null=True, unique=True)),
                ("first_key", models.CharField(max_length=200)),
                ("last_key", models.CharField(max_length=200)),
                ("first_step", models.PositiveIntegerField()),
                ("last_step", models.PositiveIntegerField()),
                ("title", models.CharField(blank=True, max_length=200)),
                ("timeline_only", models.BooleanField(default=False)),
                ("tool_output", models.BooleanField(default=True)),
                ("reasoning", models.BooleanField(default=False)),
                ("redact", models.BooleanField(default=True)),
                ("terms", models.JSONField(default=list)),
                ("note_ids", models.JSONField(default=list)),
                ("opening", models.JSONField(default=dict)),
                ("expires_at", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("views", models.PositiveIntegerField(default=0)),
                ("notes", models.JSONField(default=list)),
                ("found", models.JSONField(default=list)),
                ("sent_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                (
                    "generation",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to="sessions_app.generation"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="shares", to="sessions_app.session"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="SignInLink",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SyncedPath",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("path", models.TextField()),
                ("stamp", models.CharField(max_length=64)),
                ("attempts", models.PositiveIntegerField(default=0)),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(db_index=True, max_length=50)),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="tags", to="sessions_app.session"
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="TranscriptPage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_step", models.PositiveIntegerField()),
                ("last_step", models.PositiveIntegerField()),
                ("digest", models.CharField(blank=True, db_index=True, max_length=64)),
                ("data", models.BinaryField()),
                ("generations", models.ManyToManyField(related_name="pages", to="sessions_app.generation")),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("folder", models.CharField(max_length=100)),
                ("is_demo", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[("queued", "Queued"), ("running", "Running"), ("done", "Done"), ("failed", "Failed")],
                        db_index=True,
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("reading", models.TextField(blank=True)),
                ("strikes", models.JSONField(default=list)),
                ("progress", models.FloatField(default=0)),
                ("error", models.TextField(blank=True)),
                ("outcomes", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("heartbeat", models.DateTimeField(default=django.utils.timezone.now)),
                ("owner", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(fields=("owner", "source", "source_id"), name="one_session_per_id"),
        ),
        migrations.AddConstraint(
            model_name="syncedpath",
            constraint=models.UniqueConstraint(fields=("owner", "path"), name="one_stamp_per_path"),
        ),
        migrations.AddConstraint(
            model_name="tag",
            constraint=models.UniqueConstraint(fields=("session", "name"), name="one_tag_per_name"),
        ),
    ]
