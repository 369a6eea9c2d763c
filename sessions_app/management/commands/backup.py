import shutil
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.utils import timezone

from sessions_app import data_folder
from sessions_app.backups import layout, writing
from sessions_app.management import base


class Command(base.Command):
    help = "Write everything that is stored to one file. Turnline can go on running meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a file, a folder to put one in, or - for standard output")

    def handle(self, *args: Any, file: str, **options: Any) -> None:
        if file == "-":
            written, where, report = _to_standard_output(), "standard output", self.stderr
        else:
            path = Path(file)
            path = path / f"turnline-{timezone.now():%Y%m%d-%H%M%S}.zip" if path.is_dir() else path
            written, where, report = _to_file(path), str(path), self.stdout
        for folder in sorted(written.lost):
            self.stderr.write(f"The files in {folder} are missing from the data folder, and so from the backup.")
        report.write(f"Backed up {written.manifest.summary()} to {where}.", style_func=str)


def _to_standard_output() -> writing.Written:
    if sys.stdout.isatty():
        raise CommandError("Send the backup to a file or a program, not to the terminal.")
    with tempfile.TemporaryFile(dir=settings.SCRATCH_DIR) as draft:
        written = writing.write(draft)
        draft.seek(0)
        shutil.copyfileobj(draft, sys.stdout.buffer)
    sys.stdout.buffer.flush()
    return written


def _to_file(path: Path) -> writing.Written:
    """An earlier backup is replaced only by a whole one."""
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or layout.is_backup(path))):
        raise CommandError(f"{path} exists and is not a Turnline backup, so it is left alone.")
    try:
        with tempfile.TemporaryDirectory(prefix=".turnline-", dir=path.parent) as folder:
            draft = Path(folder) / "backup"
            with data_folder.durable_file(draft) as out:
                written = writing.write(out)
            draft.replace(path)
    except OSError as error:
        raise CommandError(f"The backup could not be written to {path}: {error.strerror}.") from error
    return written
