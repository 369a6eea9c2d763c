import os

from celery import Celery
from celery.signals import worker_ready

from sessions_app import workers

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sessions_app.settings")

app = Celery("turnline", include=["sessions_app.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
worker_ready.connect(workers.start_beating)
