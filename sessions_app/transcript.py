"""Writing and reading a generation's transcript pages."""

import hashlib
from collections.abc import Collection, Iterator

import msgspec
import zstandard
from django.db import transaction
from django.db.models import Q

from analysis.model import Marks, Step
from sessions_app.models import Generation, TranscriptPage
from sessions_app.search import index

PAGE_STEPS = 100
PAGE_BYTES = 4 * 2**20  # so that a few huge steps do not make one huge page
_NO_MARKS = Marks()
_ENCODER = msgspec.json.Encoder()


class PageWriter:
    def __init__(self, generation: Generation, first_step: int = 0, *, indexed: bool = False) -> None:
        self._generation = generation
        self._first_step = first_step
        self._indexed = indexed
        self._steps: list[Step] = []
        self._encoded: list[bytes] = []
        self._size = 0
        self._compressor = zstandard.ZstdCompressor(level=1)

    def add(self, step: Step) -> None:
        # Marks can change while the content does not, so they are stored with the findings.
        self._steps.append(msgspec.structs.replace(step, marks=_NO_MARKS))
        self._encoded.append(_ENCODER.encode(self._steps[-1]))
        self._size += len(self._encoded[-1])
        if len(self._steps) == PAGE_STEPS or self._size > PAGE_BYTES:
            self.flush()

    def flush(self) -> None:
        if not self._steps:
            return
        following = self._first_step + len(self._steps)
        data = self._compressor.compress(b"[" + b",".join(self._encoded) + b"]")
        digest = hashlib.sha256(data).hexdigest() if self._indexed else ""
        page = TranscriptPage(first_step=self._first_step, last_step=following - 1, digest=digest, data=data)
        if not (self._indexed and self._share(page)):
            self._save(page)
        self._first_step, self._steps, self._encoded, self._size = following, [], [], 0

    def _share(self, page: TranscriptPage) -> bool:
        """Take a stored page with the same content, and so its index entry. The lock holds off its deletion."""
        same = TranscriptPage.objects.filter(digest=page.digest, first_step=page.first_step)
        with transaction.atomic():
            if page_id := same.select_for_update().values_list("pk", flat=True).first():
                self._generation.pages.add(page_id)
        return page_id is not None

    def _save(self, page: TranscriptPage) -> None:
        entry = index.entry_for(self._steps) if self._indexed else None
        with transaction.atomic():
            page.save()
            self._generation.pages.add(page)
            if entry is not None:
                index.add(page.pk, entry)


def delete_unused_pages() -> None:
    # A page is stored together with its first generation, so one that has none is not still being written.
    unused = TranscriptPage.objects.filter(generations=None)
    for page_id in list(unused.values_list("pk", flat=True)):
        with transaction.atomic():
            page = TranscriptPage.objects.select_for_update().filter(pk=page_id).first()
            if page and not page.generations.exists():  # a writer may have taken it before we had the lock
                if page.digest:
                    index.remove(page)
                page.delete()


def read_range(generation: Generation, first: int, last: int) -> Iterator[tuple[int, Step]]:
    """Steps with their numbers, holding one page at a time."""
    pages = generation.pages.filter(last_step__gte=first, first_step__lte=last).order_by("first_step")
    page_ids = list(pages.values_list("pk", flat=True))
    if not page_ids:
        _check_stored(generation)
    for page_id in page_ids:
        if (page := TranscriptPage.objects.filter(pk=page_id).first()) is None:
            raise Generation.DoesNotExist
        for number, step in _steps(page):
            if first <= number <= last:
                yield number, step


def read_steps(generation: Generation, numbers: Collection[int]) -> dict[int, Step]:
    """A few steps, in one query that fetches only the pages that hold them."""
    holding = Q(pk=None)
    for number in numbers:
        holding |= Q(first_step__lte=number, last_step__gte=number)
    pages = generation.pages.filter(holding)
    steps = {number: step for page in pages for number, step in _steps(page) if number in numbers}
    if numbers and not steps:
        _check_stored(generation)
    return steps


def _check_stored(generation: Generation) -> None:
    """A generation that was replaced while it was being read must not pass for an empty one."""
    if not Generation.objects.filter(pk=generation.pk).exists():
        raise Generation.DoesNotExist


def _steps(page: TranscriptPage) -> Iterator[tuple[int, Step]]:
    return enumerate(page.steps(), page.first_step)
