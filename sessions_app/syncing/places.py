"""Where each tool keeps its logs. Nothing outside these patterns is opened, and no tool's settings are read."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sessions_app.syncing import listing
from sessions_app.syncing.listing import Listed

# The part of a file's name that the files of one session share.
_CODEX_THREAD = re.compile(r"rollout-.*?([0-9a-f]{8}-[0-9a-f-]{27})")
_GEMINI_SESSION = re.compile(r"session-.*-(\w{8})\.json")


@dataclass(frozen=True)
class Place:
    source: str
    path: Path
    lister: Callable[[Path], list[Listed]]  # raises LogError if the place cannot be read


def places() -> Iterator[Place]:
    """They need not exist."""
    home = Path.home()
    opencode = _folder("XDG_DATA_HOME", home / ".local/share") / "opencode"
    if chosen := os.environ.get("OPENCODE_DB"):
        databases = [opencode / chosen]  # as in opencode, it may be absolute
    else:
        databases = [opencode / "opencode.db", *sorted(opencode.glob("opencode-*.db"))]
    for database in databases:
        yield Place("opencode", database, listing.in_database)
    yield Place("opencode", opencode / "storage", listing.in_storage_tree)

    claude = _folder("CLAUDE_CONFIG_DIR", home / ".claude") / "projects"
    yield _files("claude-code", claude, "*/*.jsonl", "*/*/subagents/**/agent-*.jsonl")
    folders, endings = ("sessions", "archived_sessions"), ("jsonl", "jsonl.zst")
    rollouts = [f"{folder}/**/rollout-*.{ending}" for folder in folders for ending in endings]
    yield _files("codex", _folder("CODEX_HOME", home / ".codex"), *rollouts, session=_CODEX_THREAD)
    chats = [f"*/chats/{name}.{ending}" for name in ("session-*", "*/*") for ending in ("json", "jsonl")]
    yield _files("gemini", _folder("GEMINI_CLI_HOME", home) / ".gemini/tmp", *chats, session=_GEMINI_SESSION)
    pi = _folder("PI_CODING_AGENT_DIR", home / ".pi/agent") / "sessions"
    yield _files("pi", _folder("PI_CODING_AGENT_SESSION_DIR", pi), "*.jsonl", "*/*.jsonl")
    yield _files("copilot", _folder("COPILOT_HOME", home / ".copilot") / "session-state", "*.jsonl", "*/events.jsonl")


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _files(source: str, folder: Path, *patterns: str, session: re.Pattern[str] | None = None) -> Place:
    return Place(source, folder, partial(listing.in_folder, patterns=patterns, session=session))
