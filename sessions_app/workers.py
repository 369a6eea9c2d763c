"""Whether any worker is running. Workers touch a file in the data folder, which both stacks share."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

_BEAT_SECONDS = 3


def _sign_of_life() -> Path:
    return Path(settings.DATA_DIR) / "worker.alive"


def start_beating(**_: object) -> None:
    def beat() -> None:
        while True:
            with suppress(OSError):
                _sign_of_life().touch()
            time.sleep(_BEAT_SECONDS)

    threading.Thread(target=beat, daemon=True).start()


def any_is_running() -> bool:
    try:
        return time.time() - _sign_of_life().stat().st_mtime < 5 * _BEAT_SECONDS
    except OSError:
        return False
