from typing import Any

from sessions_app import accounts
from sessions_app.management import base


class Command(base.Command):
    help = "Print a new API token for the owner."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(accounts.new_token(self.owner, "Command line"))
