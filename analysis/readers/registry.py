"""Every format that Turnline reads. The first reader that recognises a file gets it."""

from analysis.readers.files import LogFile
from analysis.readers.log import Reader
from analysis.readers.opencode import export as opencode_export

READERS: tuple[Reader, ...] = (opencode_export.READER,)
ACCEPTED = "Turnline reads opencode's JSON export (opencode export ID > session.json)."
SOURCE_NAMES = {"opencode": "opencode"}


def detect(file: LogFile) -> Reader | None:
    return next((reader for reader in READERS if reader.recognises(file)), None)


def by_name(name: str) -> Reader:
    return next(reader for reader in READERS if reader.name == name)
