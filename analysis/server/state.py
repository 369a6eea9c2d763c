"""A target's state over time."""

from bisect import bisect_left
from collections.abc import Sequence

from analysis.server.clock import Clock
from analysis.server.model import Span, State, Target
from analysis.server.sighting import Sighting

# A start that nobody checks on does not stay "starting" for ever.
PATIENCE_SECONDS = 30 * 60
PATIENCE_STEPS = 50  # in a log without times


def state_at(target: Target, step: int, at: float | None) -> State:
    """The state at a time or, where either side has none, at a step."""

    def is_later(span: Span) -> bool:
        return span.step > step if at is None or span.at is None else span.at > at

    position = bisect_left(target.spans, True, key=is_later)
    return target.spans[position - 1].state if position else "unknown"


def trace_state(target: Target, sightings: Sequence[Sighting], clock: Clock) -> None:
    """Fill in a target's spans, times to ready and time down, from its sightings in time order."""
    trace = _Trace(target)
    for sighting in sightings:
        event = sighting.event
        if sighting.superseded:
            continue
        trace.lapse_before(event.step, event.at)
        state = _next_state(trace.state, sighting)
        if event.kind in ("start", "restart"):
            trace.started = event.at
        elif state == "up" and trace.started is not None and event.at is not None:
            target.ready_seconds.append(max(0.0, event.at - trace.started))
        if state in ("up", "down"):
            trace.started = None
        trace.enter(Span(step=event.step, at=event.at, state=state))
        if event.kind not in ("ready", "unready") or (trace.lapse and trace.lapse.state == "unknown"):
            trace.lapse = sighting.ends
        if state == "starting" and trace.lapse is None:
            trace.lapse = _out_of_patience(event.step, event.at, clock)
    if trace.lapse:
        trace.enter(trace.lapse)
    ends = [*(span.at for span in target.spans[1:]), clock.end]
    target.down_seconds = sum(
        max(0.0, end - span.at)
        for span, end in zip(target.spans, ends, strict=False)
        if span.state == "down" and span.at is not None and end is not None
    )


class _Trace:
    def __init__(self, target: Target) -> None:
        self.spans = target.spans
        self.state: State = "unknown"
        self.started: float | None = None  # the start that has not yet been seen ready
        self.lapse: Span | None = None  # what follows, unless something is seen first

    def enter(self, span: Span) -> None:
        if span.state != self.state:
            self.spans.append(span)
            self.state = span.state

    def lapse_before(self, step: int, at: float | None) -> None:
        lapse = self.lapse
        if lapse and (lapse.step < step if at is None or lapse.at is None else lapse.at < at):
            self.enter(lapse)
            self.lapse = self.started = None


def _next_state(state: State, sighting: Sighting) -> State:
    kind, suggests = sighting.event.kind, sighting.event.suggests
    if kind == "unready":  # a closed port is normal while a server loads, and no news once it is down
        return state if state == "starting" or (state == "down" and suggests != "starting") else suggests or "unknown"
    if suggests:
        return suggests
    return "up" if kind == "ready" else "starting" if kind in ("start", "restart") else "down"


def _out_of_patience(step: int, at: float | None, clock: Clock) -> Span | None:
    if at is None:
        return Span(step=step + PATIENCE_STEPS, state="unknown") if step + PATIENCE_STEPS < clock.steps else None
    at += PATIENCE_SECONDS
    if clock.end is None or at >= clock.end:
        return None
    return Span(step=max(step, clock.step_after(at)), at=at, state="unknown")
