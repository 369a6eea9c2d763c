from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.db import connections

from sessions_app.celery import app
from sessions_app.management import base


class Command(base.Command):
    help = "Run a Celery worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--concurrency", type=int, default=2, help="jobs at once (default: 2)")
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, concurrency: int, supervised: bool, **options: Any) -> None:
        connections.close_all()  # the worker forks, and a connection must not be shared
        if supervised:
            base.end_with_parent()
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--concurrency={concurrency}", "--loglevel=WARNING", *alone])
