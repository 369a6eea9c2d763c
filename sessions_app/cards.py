"""Says in plain words what happened at a step. It states what the log shows, and never a motive or a cause."""

from dataclasses import dataclass

from analysis.findings import Moment, ServerContext, Shift, Side, Streak
from analysis.server.model import ServerEvent
from sessions_app.phrases import clipped, counted, duration, gist, label, listed, origin_of
from sessions_app.reading import Reading

_INTENTS = {
    "go_ahead": "told the agent to go on",
    "stop": "told the agent to stop",
    "correction": "corrected the agent, judging from the wording,",
    "answer": "gave an answer",
    "question": "asked a question",
    "instruction": "gave an instruction",
}
_STANDINGS = {
    "working": "while the agent was still working",
    "finished": "after the agent had finished",
    "question": "after the agent had asked a question",
    "empty_reply": "after the agent had stopped on an empty reply",
    "error": "after the agent had stopped on an error",
    "abort": "after an abort",
    "denial": "after refusing a tool call",
    "message": "before the agent had replied to the message before",
}
_ACTS = {
    "abort": "aborted the agent here",
    "denial": "refused the agent's request",
    "answer": "answered the agent's question",
}
_HAPPENED = {
    "start": "was started",
    "stop": "was stopped",
    "restart": "was restarted",
    "kill": "was killed on purpose",
    "killed": "was seen killed",
    "oom": "was seen to have run out of memory",
    "crash": "was seen to have crashed",
    "unready": "was seen not ready",
    "ready": "was seen ready",
}
_ALONGSIDE = {
    "start": "a server start",
    "stop": "a server stop",
    "restart": "a restart",
    "kill": "a kill",
    "killed": "a process seen killed",
    "oom": "an out-of-memory death",
    "crash": "a crash",
    "abort": "an abort",
    "compaction": "a compaction",
}
_ACTIVITIES = {
    "explore": "exploring",
    "edit": "editing",
    "verify": "verifying",
    "operate": "operating",
    "other": "other work",
}
_ENDINGS = {
    "finished": "it finished",
    "question": "it asked a question",
    "abort": "it was aborted",
    "queued": "a message came in",
    "denial": "a request was refused",
    "error": "it stopped on an error",
    "end_of_log": "the log ends",
}


@dataclass(frozen=True)
class Statement:
    text: str
    step: int | None = None  # that shows it
    aside: bool = False  # a caveat, set smaller
    quoted: str = ""  # a line from the log


@dataclass(frozen=True)
class Card:
    step: int
    headline: str
    sections: dict[str, list[Statement]]


def card_for(reading: Reading, step: int) -> Card:
    moment = reading.moments.get(step)
    sections = _moment_sections(reading, moment) if moment else {}
    sections["Server events here"] = [_event(event) for event in reading.events.get(step, [])[:12]]
    if streak := reading.streak_at(step):
        sections["This streak"] = _streak(reading, streak)
    headline = _headline(reading, moment) if moment else _plain_headline(reading, step)
    return Card(step, headline, {title: statements for title, statements in sections.items() if statements})


def _plain_headline(reading: Reading, step: int) -> str:
    if event := reading.telling_event(step):
        return f"{_subject(event.target)} {_HAPPENED[event.kind]}."
    return "The agent was working alone here." if reading.streak_at(step) else "This step lies between two streaks."


def _subject(target: str) -> str:
    return f"The server ({clipped(target, 60)})" if target else "A server"


def _headline(reading: Reading, moment: Moment) -> str:
    who = reading.person + (" or the harness" if moment.author == "unknown" else "")
    if moment.author is None:
        return f"{who} {_ACTS.get(moment.interventions[0], 'stepped in')}."
    if moment.author == "harness":
        if moment.compaction:
            empty = "This empty message" if moment.form == "silent" else "This"
            return f"Nobody spoke here. {empty} is the harness compacting the conversation."
        if moment.interventions and moment.interventions[0] in _ACTS:
            return f"{who} {_ACTS[moment.interventions[0]]}. The harness wrote this record of it."
        return "Nobody typed this message. The harness wrote it."

    did, server = f"{who} {_deed(moment)}", moment.server
    if moment.pattern == "premature_go_ahead" and server:
        return f"{did} while the server was still starting. {_sequel(server)}"
    if moment.pattern == "go_ahead_while_waiting":
        return f"{did} while the server was still starting, and the agent carried on."
    if moment.pattern == "nudge_after_stall":
        return f"{did} {_STANDINGS[moment.standing]}, and it went on."
    if moment.standing == "start":
        return f"{did.removesuffix(',')}."
    return f"{did} {_STANDINGS[moment.standing]}."


def _deed(moment: Moment) -> str:
    if moment.form == "silent":
        return "sent an empty message"
    if moment.form == "attachment":
        return "sent an attachment with no words"
    if moment.form == "command":
        return f"ran {gist(moment, 50)}" if moment.text else "ran a command"
    if moment.form == "one_word" or (moment.intent == "go_ahead" and moment.text):
        return f"said {gist(moment, 40)}" if moment.text else "sent one word"
    return _INTENTS.get(moment.intent or "", "sent a message")


def _moment_sections(reading: Reading, moment: Moment) -> dict[str, list[Statement]]:
    author = []
    if moment.author:
        who = {"human": reading.person, "harness": "The harness", "unknown": "Unknown"}[moment.author]
        author.append(Statement(f"{who}. {moment.reason}"))
    if moment.is_input and moment.form == "silent":
        author.append(
            Statement("An empty message can mean “go on”, or nothing. The log cannot tell which.", aside=True)
        )
    if "revert" in moment.interventions:
        author.append(Statement("It was later undone, with the work that followed it."))
    if moment.copied:
        author.append(Statement("It is copied history, and is not counted again.", aside=True))
    stalled = moment.standing in ("abort", "denial", "error", "empty_reply")
    after = _side(moment.after)
    if moment.author != "harness" and (streak := reading.streak_after(moment.step)):
        after.append(Statement(f"It ran alone {_length(streak)}, until {_ENDINGS[streak.ended_by]}.", streak.last_step))
    sections = {
        "The agent had asked": [Statement(clipped(moment.asked, 240), moment.standing_step)] if moment.asked else [],
        "The reply": [Statement(gist(moment, 240))] if moment.author is None and moment.text else [],
        "Before": _side(moment.before)
        + ([Statement(f"It stopped on: {label(moment.standing)}.", moment.standing_step)] if stalled else []),
        "After": after,
        "Shift": _shift(moment.shift) if moment.before or moment.shift.percentile is not None else [],
        "Server": _server(moment.server),
    }
    # Who wrote it comes first wherever it is the point.
    plain = moment.author == "human" and moment.form != "silent"
    return sections | {"Who wrote it": author} if plain else {"Who wrote it": author} | sections


def _side(side: Side | None) -> list[Statement]:
    if side is None:
        return []
    text = listed([_ACTIVITIES[activity] for activity in side.activities[:2]]).capitalize()
    text += f" on {listed(side.hosts)}" if side.hosts else ""
    text += f", in {listed(side.files)}" if side.files else ""
    text += f". Key words: {', '.join(side.words)}." if side.words else "."
    return [Statement(text, side.first_step)]


def _server(server: ServerContext | None) -> list[Statement]:
    if server is None:
        return []
    name = clipped(server.target, 60)
    state = f"The state of {name} was not known." if server.state == "unknown" else f"{name} was {server.state}."
    return [
        Statement(state, server.since_step),
        *([Statement(_sequel(server), server.next_step)] * bool(server.next_kind)),
    ]


def _sequel(server: ServerContext) -> str:
    if server.next_kind is None:
        return ""
    when = "afterwards" if server.next_seconds is None else f"{duration(server.next_seconds)} later"
    return f"It {_HAPPENED[server.next_kind]} {when}."


def _shift(shift: Shift) -> list[Statement]:
    if shift.verdict == "stopped":
        return [Statement("No tool call followed, so there is no change of work to measure.")]
    if shift.percentile is None:
        return [Statement("There is too little work on one side to compare.")]
    verdict = "The work shifted" if shift.verdict == "shifted" else "The work continued"
    statements = [
        Statement(f"{verdict}: it changed more than at {shift.percentile}% of the points where nobody spoke.")
    ]
    if shift.alongside:
        others = listed([_ALONGSIDE[kind] for kind in shift.alongside])
        may = ", which may explain it" if shift.verdict == "shifted" else ""
        statements.append(Statement(f"The same window holds {others}{may}."))
    caveats = [
        "One such point in ten passes the line for a shift, and work often changes when a turn ends anyway, so this "
        "shows no cause." * (shift.verdict == "shifted"),
        "This session has too few such points, so a built-in reference is used." * (shift.reference == "built_in"),
    ]
    return statements + ([Statement(" ".join(caveats).strip(), aside=True)] if any(caveats) else [])


def _event(event: ServerEvent) -> Statement:
    notes = [origin_of(event), "the target is inferred" if event.inferred else ""]
    note = f" ({'; '.join(filter(None, notes))})" if any(notes) else ""
    return Statement(f"{clipped(event.target, 60) or 'A server'} {_HAPPENED[event.kind]}{note}.", quoted=event.evidence)


def _length(streak: Streak) -> str:
    calls = counted(streak.tool_calls, "tool call")
    return f"for {calls}" if streak.seconds is None else f"for {duration(streak.seconds)} and {calls}"


def _streak(reading: Reading, streak: Streak) -> list[Statement]:
    statements = [
        Statement(f"The agent ran alone {_length(streak)}.", streak.first_step),
        Statement(f"It went on until {_ENDINGS[streak.ended_by]}.", streak.last_step),
    ]
    chain = [other for other in reading.findings.streaks if other.chain == streak.chain]
    if len(chain) > 1:
        text = f"It is one of {len(chain):,} streaks joined only by silence or go-aheads."
        statements.append(Statement(text, chain[0].first_step))
    return statements
