"""Bounds on input. Each is read from the environment, since reports run without Django's settings."""

import os
from dataclasses import dataclass

from analysis.errors import LimitError


@dataclass(frozen=True)
class Limit:
    setting: str
    default: int
    unit: str

    @property
    def value(self) -> int:
        given = os.environ.get(self.setting, "").strip()
        if not given:
            return self.default
        if not given.isdecimal() or int(given) < 1:
            raise LimitError(f"{self.setting} must be a whole number above 0, not {given!r}.")
        return int(given)

    def __str__(self) -> str:
        if self.unit == "bytes":
            for name, size in (("GB", 2**30), ("MB", 2**20), ("KB", 2**10)):
                if self.value % size == 0:
                    return f"{self.value // size} {name}"
        return f"{self.value:,} {self.unit}"

    def error(self, what: str) -> LimitError:
        return LimitError(f"{what} is over the limit of {self} ({self.setting}).")

    def check(self, amount: int, what: str) -> None:
        if amount > self.value:
            raise self.error(what)


UPLOAD = Limit("TURNLINE_MAX_UPLOAD_BYTES", 2 * 2**30, "bytes")
UNPACKED = Limit("TURNLINE_MAX_UNPACKED_BYTES", 8 * 2**30, "bytes")
FILES = Limit("TURNLINE_MAX_FILES", 500_000, "files")
RECORD = Limit("TURNLINE_MAX_RECORD_BYTES", 64 * 2**20, "bytes")
DEPTH = Limit("TURNLINE_MAX_JSON_DEPTH", 200, "levels")
NOTE = Limit("TURNLINE_MAX_NOTE_CHARACTERS", 20_000, "characters")

ALL = (UPLOAD, UNPACKED, FILES, RECORD, DEPTH, NOTE)
