import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sessions_app.settings")

app = Celery("turnline", include=["sessions_app.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
