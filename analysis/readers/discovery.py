"""Finds the logs in whatever a person supplies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from analysis.errors import LogError
from analysis.readers.files import LogFile
from analysis.readers.log import Log, Skipped
from analysis.readers.registry import ACCEPTED, detect


@contextmanager
def find_logs(path: Path, name: str = "", scratch: Path | None = None) -> Iterator[list[Log | Skipped]]:
    """The logs in a file or folder, and the files that hold none. The logs can be opened until the block ends.

    `name` is what the person calls `path`. Anything unpacked goes to a temporary folder under `scratch`.
    Raises LogError when `path` as a whole cannot be read.
    """
    name = name or path.name
    if path.is_dir():
        files = [
            LogFile(file, f"{name}/{file.relative_to(path)}") for file in sorted(path.rglob("*")) if file.is_file()
        ]
    else:
        files = [LogFile(path, name)]
    yield [_identify(file) for file in files]


def _identify(file: LogFile) -> Log | Skipped:
    try:
        if not file.head:
            return Skipped(file.name, f"The file is empty. {ACCEPTED}")
        reader = detect(file)
    except LogError as error:
        return Skipped(file.name, str(error))
    return Log(reader, [file]) if reader else Skipped(file.name, f"This is not a log that Turnline knows. {ACCEPTED}")
