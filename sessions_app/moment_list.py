"""The ways to filter and sort a session's moments."""

from collections.abc import Callable

from analysis.findings import BRIEF, Moment
from sessions_app.reading import Reading, notability

FILTERS: dict[str, tuple[str, Callable[[Moment], object]]] = {
    "all": ("Moments", lambda moment: True),
    "brief": ("Silent or one word", lambda moment: moment.is_input and moment.form in BRIEF),
    "patterns": ("Patterns", lambda moment: moment.pattern),
    "shifted": ("Shifted", lambda moment: moment.is_input and moment.shift.verdict == "shifted"),
    "interventions": ("Interventions", lambda moment: moment.interventions),
    "corrections": ("Corrections", lambda moment: moment.intent == "correction"),
    "harness": ("By the harness", lambda moment: moment.author == "harness"),
}
ORDERS: dict[str, tuple[str, Callable[[Moment], tuple[int, int]]]] = {
    "notable": ("Notable first", notability),
    "shift": ("By shift", lambda moment: (moment.shift.percentile is not None, moment.shift.percentile or 0)),
    "order": ("In order", lambda moment: (-moment.step, 0)),
}


def listed_moments(reading: Reading, show: str, sort: str) -> list[Moment]:
    return sorted(filter(FILTERS[show][1], reading.findings.moments), key=ORDERS[sort][1], reverse=True)
