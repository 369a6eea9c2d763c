"""Groups the events that are one happening."""

from collections.abc import Iterable, Sequence

from analysis.server.model import DEATHS, DONE, EventKind, Incident, ServerEvent

# How close two events must be, by time or, without times, by step.
RESTART = (10 * 60, 12)  # from a stop to the start that makes it a restart
ECHO = (2 * 60, 3)  # from a thing done to its repeat, its effect, or another log's record of it

_ENDED = ("stop", "kill")
_STARTED = ("start", "restart")
_CAUSES: tuple[EventKind, ...] = ("killed", "crash", "oom")  # each says more than the one before


def group_incidents(events: Sequence[ServerEvent], order: Iterable[int]) -> list[Incident]:
    """`order` holds the events' positions in time order."""
    incidents: list[Incident] = []
    latest: dict[str, Incident] = {}  # each target's last incident
    changes: dict[str, Incident] = {}  # and its last that was more than a failed check
    for position in order:
        event = events[position]
        incident = (latest if event.kind in ("ready", "unready") else changes).get(event.target)
        kind = _joined(incident, events[incident.events[-1]], event) if incident else None
        if incident and kind:
            incident.kind = kind
            incident.events.append(position)
        else:
            incident = Incident(step=event.step, at=event.at, kind=event.kind, target=event.target, events=[position])
            incidents.append(incident)
        latest[event.target] = incident
        if event.kind != "unready":
            changes[event.target] = incident
    return incidents


def _joined(incident: Incident, last: ServerEvent, event: ServerEvent) -> EventKind | None:
    """The incident's kind once the event has joined it, or None if the event is a new happening."""
    if event.kind in ("ready", "unready"):
        return incident.kind if incident.kind == event.kind else None
    if incident.kind in DEATHS and event.kind in DEATHS:  # nothing brought it back in between
        same = last.origin != event.origin or last.kind != event.kind or event.origin == "session"
        return max(incident.kind, event.kind, key=_CAUSES.index) if same or _within(ECHO, last, event) else None
    if incident.kind in _ENDED and event.kind in _STARTED:
        return "restart" if _within(RESTART, last, event) else None
    if not _within(ECHO, last, event):
        return None
    if incident.kind in _ENDED and event.kind in (*_ENDED, "killed"):
        return "kill" if event.kind == "kill" else incident.kind
    if incident.kind in _STARTED and event.kind in DONE and last.origin != event.origin:
        # Another log's record of the same act: a journal shows a restart as a stop and a start.
        return incident.kind if incident.kind == "restart" or event.kind == "start" else None
    if incident.kind == "restart" and last.kind in _ENDED and event.kind in DONE:
        return "restart"
    if incident.kind == "restart" and event.kind == "restart" and last.kind == "start" and event.origin != "session":
        return "restart"  # Docker ends a restart's records by naming it
    return None


def _within(bounds: tuple[int, int], first: ServerEvent, second: ServerEvent) -> bool:
    if first.at is None or second.at is None:
        return second.step - first.step <= bounds[1]
    return second.at - first.at <= bounds[0]
