"""Every format that Turnline reads. The first reader that recognises a file gets it."""

from analysis.readers.claude_code import reader as claude_code
from analysis.readers.codex import reader as codex
from analysis.readers.files import LogFile
from analysis.readers.log import Reader
from analysis.readers.opencode import export as opencode_export

READERS: tuple[Reader, ...] = (opencode_export.READER, claude_code.READER, codex.READER)
ACCEPTED = (
    "Turnline reads logs of opencode (opencode export ID > session.json), Claude Code, Codex, Gemini CLI, pi and "
    "Copilot CLI, ATIF trajectories, JSON messages with a role and content, and [user]/[assistant] transcripts."
)
SOURCE_NAMES = {
    "opencode": "opencode",
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "pi": "pi",
    "copilot": "Copilot CLI",
    "atif": "ATIF",
    "plain": "Plain transcript",
}


def detect(file: LogFile) -> Reader | None:
    return next((reader for reader in READERS if reader.recognises(file)), None)


def by_name(name: str) -> Reader:
    return next(reader for reader in READERS if reader.name == name)
