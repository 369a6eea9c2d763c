"""Small sessions of shell calls, one call a step and a minute apart."""

from datetime import UTC, datetime

from analysis.model import Step, ToolCall
from analysis.server.watcher import ServerWatcher

START = datetime(2026, 3, 14, 9, 0, tzinfo=UTC).timestamp()


def call(command, output="", exit_code=0, **fields):
    return ToolCall(id="", name="bash", kind="shell", subject=command, output=output, exit_code=exit_code, **fields)


def watch(*calls, timed=True):
    """Each call is a command, a tuple of `call`'s arguments, or a ToolCall. Call N has the id "cN" and takes 10 s."""
    watcher = ServerWatcher()
    for number, each in enumerate(calls):
        made = call(each) if isinstance(each, str) else call(*each) if isinstance(each, tuple) else each
        made.id = f"c{number}"
        at = START + 60 * number if timed else None
        if timed and made.started is None:
            made.started, made.ended = at, at + 10
        watcher.see(number, Step(key=str(number), role="agent", ref=number, at=made.started, calls=[made]))
    return watcher


def history(*calls, timed=True, end=None, **options):
    return watch(*calls, timed=timed).history(end=end or (START + 60 * len(calls) if timed else None), **options)


def told(*calls):
    """The events as "kind target", joined by commas."""
    return ", ".join(f"{event.kind} {event.target}" for event in history(*calls).events)
