"""How much the agent's work changed across a point, ranked among the points where nobody spoke."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, filterfalse

from analysis.facts import CallFacts, StepFacts
from analysis.findings import Shift, Side
from analysis.shift_reference import REFERENCE
from analysis.words import OPAQUE

WINDOW = 4
FEWEST_CALLS = 2
FEWEST_QUIET_POINTS = 20
MOST_QUIET_POINTS = 500  # evenly spaced; more would not move a percentile
SHIFTED_FROM = 90
WORDS_SHOWN = 4

# What a term weighs. docs/shifts.md says how these were chosen; after a change, derive the reference again.
PROSE, ARGUMENTS, OUTPUT = 2.0, 1.0, 0.3
FADING = 0.7  # for each call further from the point
WORDINESS = 0.3  # a text of n terms is divided by about n to this power
RARITY = 1.25  # the power of the inverse document frequency
USED_ONCE = 0.5  # such a term can match nothing, and would only hide those that do

Vector = dict[str, float]


@dataclass
class Window:
    before: Sequence[CallFacts]
    after: Sequence[CallFacts]


class Work:
    """The tool calls of a session, in order, and the points where a person spoke between them."""

    def __init__(self, steps: Sequence[StepFacts]) -> None:
        self._steps = steps
        self.calls = [call for step in steps for call in step.calls]
        self._call_steps = [call.step for call in self.calls]
        self._inputs = [step.number for step in steps if step.is_input or step.answered or step.denied]
        frequency = Counter(chain.from_iterable(call.words.terms for call in self.calls))
        rarity = {count: _rarity(count, len(self.calls)) for count in set(frequency.values())}
        self._rarity = {term: rarity[count] for term, count in frequency.items()}

    def window(self, step: int) -> Window:
        """The calls up to and including a step, and those after it until a person next speaks."""
        last = step
        while last + 1 < len(self._steps) and self._steps[last + 1].message:
            last += 1  # messages sent together are answered together
        following = bisect_right(self._inputs, last)
        until = self._inputs[following] if following < len(self._inputs) else len(self._steps)
        middle = bisect_right(self._call_steps, step)
        end = min(middle + WINDOW, bisect_right(self._call_steps, until))
        return Window(self.calls[max(0, middle - WINDOW) : middle], self.calls[middle:end])

    def quiet_windows(self) -> list[Window]:
        """Full windows between two steps, with no human input anywhere inside."""
        at = self._call_steps
        middles = [
            middle
            for middle in range(WINDOW, len(at) - WINDOW + 1)
            if at[middle - 1] != at[middle]
            and bisect_left(self._inputs, at[middle - WINDOW]) == bisect_left(self._inputs, at[middle + WINDOW - 1])
        ]
        spaced = middles[:: math.ceil(len(middles) / MOST_QUIET_POINTS) or 1]
        return [Window(self.calls[m - WINDOW : m], self.calls[m : m + WINDOW]) for m in spaced]

    @cached_property
    def quiet_distances(self) -> list[float]:
        distances = (self.distance(window) for window in self.quiet_windows())
        return sorted(distance for distance in distances if distance is not None)

    def distance(self, window: Window) -> float | None:
        return _cosine_distance(*self._vectors(window))

    def compare(self, window: Window) -> tuple[Shift, Side | None, Side | None]:
        before, after = self._vectors(window)
        shift = self._shift(window, _cosine_distance(before, after))
        return shift, _side(window.before, before, after), _side(window.after, after, before)

    def _shift(self, window: Window, distance: float | None) -> Shift:
        if not window.after:
            return Shift(verdict="stopped")
        if distance is None or min(len(window.before), len(window.after)) < FEWEST_CALLS:
            return Shift(verdict="unclear")
        own = len(self.quiet_distances) >= FEWEST_QUIET_POINTS
        reference = self.quiet_distances if own else REFERENCE
        # Ties count half, so that a distance which most quiet points share is not a shift.
        rank = (bisect_left(reference, distance) + bisect_right(reference, distance)) / 2
        percentile = min(99, int(100 * rank / len(reference)))
        return Shift(
            verdict="shifted" if percentile >= SHIFTED_FROM else "continued",
            percentile=percentile,
            reference="session" if own else "built_in",
        )

    def _vectors(self, window: Window) -> tuple[Vector, Vector]:
        return self._vector(window.before[::-1]), self._vector(window.after)

    def _vector(self, nearest_first: Sequence[CallFacts]) -> Vector:
        vector: Vector = {}
        so_far, rarity = vector.get, self._rarity
        for place, call in enumerate(nearest_first):
            terms, prose_end, arguments_end = call.words
            texts = terms[:prose_end], terms[prose_end:arguments_end], terms[arguments_end:]
            for text, worth in zip(texts, (PROSE, ARGUMENTS, OUTPUT), strict=True):
                weight = worth * FADING**place / (len(text) + 5) ** WORDINESS
                for term in text:
                    vector[term] = so_far(term, 0.0) + weight * rarity[term]
        return vector


def _rarity(count: int, calls: int) -> float:
    """Of a term that `count` of a session's calls hold."""
    return math.pow(math.log((1 + calls) / count), RARITY) * (USED_ONCE if count == 1 else 1)


def _cosine_distance(a: Vector, b: Vector) -> float | None:
    norms = math.hypot(*a.values()) * math.hypot(*b.values())
    return round(1 - math.fsum(a[word] * b[word] for word in a.keys() & b.keys()) / norms, 6) if norms else None


def _side(calls: Sequence[CallFacts], own: Vector, other: Vector) -> Side | None:
    if not calls:
        return None
    return Side(
        first_step=calls[0].step,
        last_step=calls[-1].step,
        activities=[activity for activity, _ in Counter(call.activity for call in calls).most_common()],
        words=_distinctive(calls, own, other),
        files=list(dict.fromkeys(call.file for call in calls if call.file))[:3],
        hosts=list(dict.fromkeys(host for call in calls for host in call.hosts))[:3],
    )


def _distinctive(calls: Sequence[CallFacts], own: Vector, other: Vector) -> list[str]:
    """The weightiest words that the agent wrote on this side only. A name is not shown beside a part of it."""
    written = dict.fromkeys(filterfalse(other.__contains__, chain.from_iterable(call.words.written for call in calls)))
    shown: list[str] = []
    for word in sorted(written, key=own.__getitem__, reverse=True):
        if not word.startswith(OPAQUE) and not any(word in earlier or earlier in word for earlier in shown):
            shown.append(word)
            if len(shown) == WORDS_SHOWN:
                break
    return shown
