"""What a shell command line would run. Nothing here ever runs it."""

from analysis.server.shell.command import Command
from analysis.server.shell.script import commands_of

__all__ = ["Command", "commands_of"]
