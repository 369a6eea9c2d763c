"""A server event before its target is known."""

from msgspec import Struct

from analysis.server.model import ServerEvent, Span


class Mention(Struct, frozen=True, kw_only=True):
    """What a command or a line of output says about which server it means."""

    host: str = ""
    name: str = ""  # a unit, container or program
    port: str = ""
    usual_port: str = ""  # where this kind of server listens unless told otherwise
    pid: str = ""
    pattern: str = ""  # as given to `pkill`
    line: str = ""  # the command that launched it, which a pattern may match
    log: str = ""  # the file that takes its output
    terminal: str = ""  # its tmux or screen session
    group: bool = False  # it stands for several, as a Compose project does


class Sighting(Struct, kw_only=True):
    event: ServerEvent
    mention: Mention
    ends: Span | None = None  # of a server run in the foreground, which goes when its call does
    superseded: bool = False  # its call went on to start or stop the server, so it says nothing of the state
    if_known: bool = False  # an event only if its target is already known to be a server
