"""Keeping a log's files, compressed, and opening them again."""

import hashlib
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import zstandard
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet

from analysis.readers.files import LogFile
from analysis.readers.log import Log
from analysis.readers.registry import by_name
from sessions_app.models import Original


def digest_of(log: Log) -> str:
    digest = hashlib.sha256()
    for file in log.files:
        for chunk in file.chunks():
            digest.update(chunk)
        digest.update(b"\0")
    return digest.hexdigest()


@contextmanager
def draft(log: Log, digest: str) -> Iterator[Original]:
    """The log as a stored original, which is deleted again unless it has a session when the block ends."""
    original = Original.objects.create(
        reader=log.reader.name,
        digest=digest,
        folder=f"originals/{uuid.uuid4().hex}",
        names=[file.name for file in log.files],
    )
    try:
        for number, file in enumerate(log.files):
            store_compressed(file, f"{original.folder}/{number}.zst")
        yield original
    finally:
        delete(Original.objects.filter(pk=original.pk, session=None))


def store_compressed(file: LogFile, name: str) -> None:
    with tempfile.TemporaryFile(dir=settings.SCRATCH_DIR) as packed:
        with zstandard.ZstdCompressor(level=1, write_checksum=True).stream_writer(packed, closefd=False) as writer:
            for chunk in file.chunks():
                writer.write(chunk)
        default_storage.save(name, File(packed))


def as_log(original: Original) -> Log:
    folder = Path(default_storage.path(original.folder))
    files = [LogFile(folder / f"{number}.zst", name) for number, name in enumerate(original.names)]
    return Log(by_name(original.reader), files)


def delete(originals: QuerySet[Original]) -> None:
    for original in originals:
        delete_folder(original.folder)
        original.delete()


def delete_folder(name: str) -> None:
    shutil.rmtree(default_storage.path(name), ignore_errors=True)
