"""Watches a session's steps for server events."""

from collections.abc import Callable, Sequence

from analysis.model import Step
from analysis.server.actions import actions_of
from analysis.server.clock import Clock
from analysis.server.history import build_history
from analysis.server.model import ServerEvent, ServerHistory
from analysis.server.shell import commands_of
from analysis.server.sighting import Sighting


class ServerWatcher:
    """Give it every step in order, then ask for the history."""

    def __init__(self) -> None:
        self._clock = Clock()
        self._sightings: list[Sighting] = []

    def see(self, number: int, step: Step) -> None:
        self._clock.note(number, step.at)
        for call in step.calls:
            if call.kind != "shell" or not call.ran or call.continues:
                continue
            for command in commands_of(call.subject):
                for action in actions_of(command):
                    if not action.if_serves:
                        event = ServerEvent(
                            step=number,
                            ref=step.ref if call.ref is None else call.ref,
                            file=step.file,
                            call_id=call.id,
                            at=step.at if call.started is None else call.started,
                            kind=action.kind,
                            evidence=command.text.partition("\n")[0][:200],
                        )
                        self._sightings.append(Sighting(event=event, mention=action.mention, if_known=action.if_known))

    def history(
        self,
        *,
        end: float | None,
        extra: Sequence[ServerEvent] = (),
        dismissed: Callable[[ServerEvent], bool] | None = None,
    ) -> ServerHistory:
        """`end` is the session's last time. `extra` holds events from elsewhere, under free target names."""
        self._clock.end = end
        return build_history(self._sightings, extra, dismissed, self._clock)
