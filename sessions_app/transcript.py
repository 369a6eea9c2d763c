"""Writing and reading a generation's transcript pages."""

from collections.abc import Collection, Iterator

import msgspec
import zstandard
from django.db.models import Q

from analysis.model import Marks, Step
from sessions_app.models import Generation, TranscriptPage

PAGE_STEPS = 100
PAGE_BYTES = 4 * 2**20  # so that a few huge steps do not make one huge page
_NO_MARKS = Marks()
_ENCODER = msgspec.json.Encoder()
_DECODER = msgspec.json.Decoder(list[Step])


class PageWriter:
    def __init__(self, generation: Generation, first_step: int = 0) -> None:
        self._generation = generation
        self._first_step = first_step
        self._steps: list[bytes] = []
        self._size = 0
        self._compressor = zstandard.ZstdCompressor(level=1)

    def add(self, step: Step) -> None:
        # Marks can change while the content does not, so they are stored with the findings.
        self._steps.append(_ENCODER.encode(msgspec.structs.replace(step, marks=_NO_MARKS)))
        self._size += len(self._steps[-1])
        if len(self._steps) == PAGE_STEPS or self._size > PAGE_BYTES:
            self.flush()

    def flush(self) -> None:
        if not self._steps:
            return
        following = self._first_step + len(self._steps)
        data = self._compressor.compress(b"[" + b",".join(self._steps) + b"]")
        TranscriptPage.objects.create(
            generation=self._generation, first_step=self._first_step, last_step=following - 1, data=data
        )
        self._first_step, self._steps, self._size = following, [], 0


def read_range(generation: Generation, first: int, last: int) -> Iterator[tuple[int, Step]]:
    """Steps with their numbers, holding one page at a time."""
    pages = generation.pages.filter(last_step__gte=first, first_step__lte=last).order_by("first_step")
    for page_id in list(pages.values_list("pk", flat=True)):
        for number, step in _steps(generation.pages.get(pk=page_id)):
            if first <= number <= last:
                yield number, step


def read_steps(generation: Generation, numbers: Collection[int]) -> dict[int, Step]:
    """A few steps, in one query that fetches only the pages that hold them."""
    holding = Q(pk=None)
    for number in numbers:
        holding |= Q(first_step__lte=number, last_step__gte=number)
    pages = generation.pages.filter(holding)
    return {number: step for page in pages for number, step in _steps(page) if number in numbers}


def _steps(page: TranscriptPage) -> Iterator[tuple[int, Step]]:
    return enumerate(_DECODER.decode(zstandard.decompress(page.data)), page.first_step)
