from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from sessions_app import accounts
from sessions_app.addresses import DEFAULT_PORT, local_url
from sessions_app.management import base


class Command(base.Command):
    help = "Print a single-use sign-in link for the owner."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, help=f"the server's port, if not {DEFAULT_PORT}")

    def handle(self, *args: Any, port: int | None, **options: Any) -> None:
        address = local_url(port=port) if port else settings.PUBLIC_URL or local_url()
        self.stdout.write(address + accounts.new_sign_in_path(self.owner))
