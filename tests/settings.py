"""The product's own settings, pointed at a scratch folder."""

import atexit
import os
import shutil
import tempfile

from tests.services import free_port, postgres_url

for name in [name for name in os.environ if name.startswith("TURNLINE_") and not name.startswith("TURNLINE_TEST_")]:
    del os.environ[name]
_folder = tempfile.mkdtemp(prefix="turnline-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
# conftest.py starts the server that this address names.
_database = postgres_url(free_port()) if os.environ.get("TURNLINE_TEST_DATABASE") == "postgresql" else ""
os.environ.update(TURNLINE_DATA_DIR=_folder, DATABASE_URL=_database, CELERY_BROKER_URL="")

from sessions_app.settings import *  # noqa: E402, F403
from sessions_app.settings import STORAGES  # noqa: E402

STORAGES["staticfiles"] = {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
