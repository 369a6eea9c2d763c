"""Decides which server each sighting is about, and names the servers."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from analysis.server.model import DONE, EventKind, Target
from analysis.server.shell.command import host_name
from analysis.server.sighting import Mention, Sighting

RECENT = 24  # servers of a host that a pattern is tried against
NEARBY = 40  # steps within which a new port is taken to belong to the server just started
MOST_ALIASES = 20

_WILDCARD = re.compile(r"\.[*+?]|[*^$]|\\[bs][+*]?|\s+")
_FREE_NAME = re.compile(r"(?:(port) ?|(process|pid) |:)?(\d+)", re.IGNORECASE)
_WITH_PID = re.compile(r"(.+)\[(\d+)\]")


@dataclass(eq=False)
class Server:
    """A target while it is being pieced together."""

    host: str
    name: str = ""
    port: str = ""
    usual_port: str = ""
    pattern: str = ""
    line: str = ""
    group: bool = False
    aliases: dict[str, None] = field(default_factory=dict)
    started: int | None = None  # the step of its last start
    last_kind: EventKind | None = None
    last_step: int = 0
    merged_into: "Server | None" = None

    @property
    def root(self) -> "Server":
        server = self
        while server.merged_into:
            server = server.merged_into
        return server

    @property
    def running(self) -> bool:
        return self.last_kind in ("start", "restart", "ready", "unready")


class Host:
    """The servers of one machine. Sightings must come in time order, since ports and process ids change hands."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.by_alias: dict[str, Server] = {}
        self.recent: deque[Server] = deque(maxlen=RECENT)  # the latest first
        self.last_started: Server | None = None

    def resolve(self, sighting: Sighting) -> Server | None:
        """The sighting's server, which is new if need be. Marks the event as inferred where it is."""
        mention, event = sighting.mention, sighting.event
        starts = event.kind in ("start", "restart")
        server = self._launched(mention, event.step) if starts else self._known(mention)
        guess = None if starts or (server and server.name) else self._guess(sighting, server)
        if not _is_event(sighting, guess or server):
            return None
        if guess:
            event.inferred = True
            server = _merge(server, guess)
        server = server or Server(self.name)
        self._learn(server, mention, named=starts or not event.inferred)
        server.last_kind, server.last_step = event.kind, event.step
        if starts:
            server.started, self.last_started = event.step, server
        if server in self.recent:
            self.recent.remove(server)
        self.recent.appendleft(server)
        return server

    def also_ended(self, mention: Mention, server: Server) -> list[Server]:
        """Other running servers that the same pattern kills."""
        others = [other for other in self._matching(mention.pattern) if other is not server and other.running]
        for other in others:
            other.last_kind = "kill"
        return others

    def _alias(self, alias: str) -> Server | None:
        server = self.by_alias.get(alias.lower())
        return server.root if server else None

    def _matching(self, pattern: str) -> list[Server]:
        servers = dict.fromkeys(server.root for server in self.recent) if pattern else {}
        return [server for server in servers if _matches(pattern, f"{server.line} {server.name}")]

    def _known(self, mention: Mention) -> Server | None:
        for alias in _aliases(mention, with_name=False):
            if server := self._alias(alias):
                return server
        matching = self._matching(mention.pattern)
        if server := next((server for server in matching if server.running), None):
            return server
        if mention.name and (server := self._alias(mention.name)):
            return server
        if mention.usual_name and (server := self._alias(mention.usual_name)):
            return server
        for server in self.recent:
            if mention.port and mention.port == server.usual_port and not server.root.port:
                return server.root
        return matching[0] if matching else None

    def _launched(self, mention: Mention, step: int) -> Server | None:
        server = self._alias(mention.name) if mention.name else self._known(mention)
        port = mention.port or ("" if server and server.port else mention.usual_port)
        holder = self._alias(f"port {port}")
        if holder and holder.name == mention.name:
            server = holder
        elif server and server.running and server.port and mention.port not in ("", server.port):
            server = None  # a second copy, on another port
        if holder and not holder.name:
            server = _merge(holder, server or holder)
        # What was just killed by its port, id or a pattern is most likely what now starts again.
        for other in list(self.recent):
            if other.started is not None or other.merged_into or other.running or other is server:
                continue
            same_port = not (mention.port and other.port) and not (server and server.port and other.port)
            unnamed = not other.name and step - other.last_step <= 2 and same_port and other is self.recent[0]
            if unnamed or (other.pattern and _matches(other.pattern, mention.line or mention.name)):
                other.name = ""
                server = _merge(other, server or other)
        return server

    def _guess(self, sighting: Sighting, unnamed: Server | None) -> Server | None:
        """The last started server, for an observation that names none, or only a port that nothing else has."""
        mention, event = sighting.mention, sighting.event
        last = self.last_started.root if self.last_started else None
        if last is None or last is unnamed or last.started is None or mention.only_alias:
            return None
        nearby = event.step - last.started <= NEARBY
        if mention.port:
            if unnamed and (unnamed.last_kind == "ready" or unnamed.last_step > last.started):
                return None
            return last if nearby and last.running and not last.port and not mention.name else None
        if unnamed or event.kind in DONE:
            return last if not unnamed and mention == Mention(host=mention.host) and last.running else None
        if mention.name:  # the kernel names a victim by its program, which may be "python"
            return last if mention.pid and _runs(last, mention.name) else None
        if mention.log or mention.terminal:  # not if its output is known to go elsewhere
            elsewhere = any(alias.startswith(("log ", "terminal ")) for alias in last.aliases)
            return last if nearby and not elsewhere else None
        return last

    def _learn(self, server: Server, mention: Mention, *, named: bool) -> None:
        if named and not server.name:
            server.name = mention.name or mention.usual_name
        if server.name == mention.name:
            server.group = mention.group
        server.port = mention.port or server.port
        server.usual_port = mention.usual_port or server.usual_port
        server.pattern = mention.pattern or server.pattern
        server.line = mention.line or server.line
        for alias in _aliases(mention, with_name=server.name == mention.name or not mention.pid):
            if not alias.startswith("log ") or mention.line or not server.started:
                self.by_alias[alias.lower()] = server
                server.aliases[alias] = None


class Directory:
    """The servers of every host."""

    def __init__(self, sightings: Iterable[Sighting]) -> None:
        self.hosts: dict[str, Host] = {}
        self.places: dict[str, set[str]] = defaultdict(set)  # the hosts on which each alias is known
        for sighting in sightings:
            self.hosts.setdefault(sighting.mention.host, Host(sighting.mention.host))
            for alias in _aliases(sighting.mention, with_name=True):
                self.places[alias.lower()].add(sighting.mention.host)

    def host(self, name: str) -> Host:
        if name not in self.hosts:
            self.hosts[name] = Host(name)
        return self.hosts[name]

    def mention_of(self, free_name: str) -> Mention:
        """Read a name such as "model-server on gpu1", "port 3000" or "python[4211]", from outside the session."""
        name, on, host = f" {free_name.strip()}".rpartition(" on ")
        if not on or " " in host:
            name, host = free_name, ""
        name, host = name.strip().removesuffix(".service"), host_name(host)
        port = pid = ""
        if number := _FREE_NAME.fullmatch(name):
            name, (port, pid) = "", (("", number[3]) if number[2] else (number[3], ""))
        elif process := _WITH_PID.fullmatch(name):
            name, pid = process[1], process[2]
        elif copy := re.fullmatch(r"(.+):(\d+)", name):
            name, port = copy[1], copy[2]
        aliases = _aliases(Mention(name=name, port=port, pid=pid), with_name=True)
        return Mention(host=self._place(host, aliases), name=name, port=port, pid=pid)

    def _place(self, host: str, aliases: Sequence[str]) -> str:
        """A machine's own name for itself often differs from the one by which the agent reached it."""
        if host and host in self.hosts:
            return host
        for known in self.hosts:
            if host and not host[0].isdigit() and known.partition(".")[0] == host.partition(".")[0]:
                return known
        for alias in aliases:
            places = self.places.get(alias.lower(), set())
            if len(places) == 1:
                return next(iter(places))
        if not host and len(self.hosts) == 1 and all(alias.startswith("process ") for alias in aliases[:1]):
            return next(iter(self.hosts))
        return host


def name_targets(servers: Iterable[Server]) -> dict[Server, Target]:
    """A target for each server, under a name that no other has."""
    targets: dict[Server, Target] = {}
    taken: dict[tuple[str, str], int] = defaultdict(int)
    for server in servers:
        label = server.name or (f"port {server.port}" if server.port else next(iter(server.aliases), "server"))
        label = label.removeprefix("log ").removeprefix("terminal ")
        if taken[server.host, label] and server.name and server.port:
            label = f"{label}:{server.port}"
        taken[server.host, label] += 1
        if taken[server.host, label] > 1:
            label = f"{label} ({taken[server.host, label]})"
        aliases = sorted(server.aliases, key=lambda alias: alias.startswith("process "))[:MOST_ALIASES]
        name = f"{label} on {server.host}" if server.host else label
        targets[server] = Target(name=name, host=server.host, aliases=aliases)
    return targets


def _is_event(sighting: Sighting, server: Server | None) -> bool:
    if server is None:
        return not sighting.must_be_known and sighting.need in ("nothing", "alive", "not stopped")
    match sighting.need:
        case "starting":
            return server.started is not None and server.last_kind in ("start", "restart", "unready")
        case "not up":
            return server.last_kind != "ready"
        case "alive":
            return server.running
        case "not stopped":
            return server.last_kind not in ("stop", "kill")
    return True


def _aliases(mention: Mention, *, with_name: bool) -> list[str]:
    """From the most telling to the least."""
    labelled = (("process", mention.pid), ("port", mention.port), ("log", mention.log), ("terminal", mention.terminal))
    aliases = [f"{label} {value}" for label, value in labelled if value]
    return [*aliases, mention.name] if with_name and mention.name else aliases


def _merge(server: Server | None, into: Server) -> Server:
    if server and server is not into:
        server.merged_into = into
        into.aliases.update(server.aliases)
        into.port = into.port or server.port
    return into


def _matches(pattern: str, line: str) -> bool:
    """Whether a `pkill` pattern fits, judged by its literal pieces: a log's own regex is never run."""
    line = line.lower()
    for choice in pattern.lower().split("|")[:8]:
        pieces = [re.sub(r"[\\\[\]()]", "", piece) for piece in _WILDCARD.split(choice)]
        if any(pieces) and all(piece in line for piece in pieces):
            return True
    return False


def _runs(server: Server, program: str) -> bool:
    return program.lower().startswith(("python", "node", "java", "pt_main")) or _matches(program, server.line)
