import os
import signal
import threading
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from sessions_app import accounts, data_folder


class Command(BaseCommand):
    """A command that works on a fresh data folder: it migrates and creates the owner first."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }
    owner: User

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self._prepare()
            return super().execute(*args, **options)
        except CommandError as error:
            if not self._called_from_command_line:  # type: ignore[attr-defined]
                raise
            self.stderr.write(f"turnline: {error}")  # Django would put the class's name in front
            raise SystemExit(1) from error

    def _prepare(self) -> None:
        try:
            with data_folder.locked(settings.DATA_DIR):
                executor = MigrationExecutor(connection)
                if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
                self.owner = accounts.owner()
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {str(error).splitlines()[0]}") from error


def end_with_parent() -> None:
    """`serve` holds the other end of standard input, which closes however it dies. It gave us our own group."""

    def wait() -> None:
        while os.read(0, 1):
            pass
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
