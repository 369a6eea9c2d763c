"""Turns a session's sightings into its events, incidents and targets."""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from analysis.server.clock import Clock
from analysis.server.incidents import group_incidents, is_same_line
from analysis.server.model import DEATHS, ServerEvent, ServerHistory, Target
from analysis.server.naming import FreeNames, name_targets
from analysis.server.sighting import Sighting
from analysis.server.state import trace_state
from analysis.server.targets import Host, Server


def build_history(
    seen: Sequence[Sighting],
    extra: Sequence[ServerEvent],
    dismissed: Callable[[ServerEvent], bool] | None,
    clock: Clock,
) -> ServerHistory:
    """Works on copies, so that it can be asked again with other corrections."""
    mentions = FreeNames(sighting.mention for sighting in seen).read(event.target for event in extra) if extra else {}
    sightings = [replace(sighting, event=replace(sighting.event)) for sighting in seen]
    sightings += [Sighting(event=replace(event), mention=mentions[event.target]) for event in extra]
    sightings.sort(key=lambda sighting: clock.order(sighting.event.step, sighting.event.at))
    _mark_echoes(sightings)

    # Names are settled before anything is dismissed, so that dismissing an event renames nothing.
    resolved = _resolve(sightings)
    targets = name_targets(dict.fromkeys(servers[0].root for _, servers in resolved))
    events: list[ServerEvent] = []
    by_target: dict[Server, list[Sighting]] = defaultdict(list)
    for sighting, servers in resolved:
        sighting.event.target = targets[servers[0].root].name
        if not (dismissed and dismissed(sighting.event)):
            events.append(sighting.event)
            for server in dict.fromkeys(server.root for server in servers):
                by_target[server].append(sighting)
    for server, own in by_target.items():
        trace_state(targets[server], own, clock)
    return _in_step_order(events, [targets[server] for server in by_target])


def _mark_echoes(sightings: Sequence[Sighting]) -> None:
    """A death that an attached log has already placed does not happen again when the agent reads of it."""
    recent: deque[ServerEvent] = deque(maxlen=20)
    for sighting in sightings:
        if sighting.event.kind in DEATHS:
            sighting.superseded |= any(is_same_line(logged, sighting.event) for logged in recent)
            recent.append(sighting.event)


def _resolve(sightings: Sequence[Sighting]) -> list[tuple[Sighting, list[Server]]]:
    """Each sighting that is an event, with its server and then any others whose state it changes."""
    hosts = {name: Host(name) for name in {sighting.mention.host for sighting in sightings}}
    resolved = [(sighting, hosts[sighting.mention.host].resolve(sighting)) for sighting in sightings]
    return [(sighting, servers) for sighting, servers in resolved if servers]


def _in_step_order(by_time: list[ServerEvent], targets: list[Target]) -> ServerHistory:
    by_step = sorted(range(len(by_time)), key=lambda position: by_time[position].step)
    events = [by_time[position] for position in by_step]
    incidents = group_incidents(events, sorted(range(len(events)), key=by_step.__getitem__))
    business: dict[str, int] = defaultdict(int)
    for incident in incidents:
        business[incident.target] += 1
    targets.sort(key=lambda target: -business[target.name])
    return ServerHistory(events=events, incidents=incidents, targets=targets)
