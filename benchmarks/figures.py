"""Printing medians, and holding them against their targets."""

from collections.abc import Sequence
from statistics import median


def spread(values: Sequence[float], unit: str) -> str:
    digits = 2 if median(values) < 10 else 1 if median(values) < 100 else 0
    return f"{median(values):,.{digits}f} {unit} ({min(values):,.{digits}f}–{max(values):,.{digits}f})"


def show(title: str, values: Sequence[float], unit: str, under: float | None = None) -> None:
    verdict = "" if under is None else f"  target under {under:g}: {'met' if median(values) < under else 'MISSED'}"
    print(f"  {title:34} {spread(values, unit)}{verdict}", flush=True)


def compare(title: str, ours: Sequence[float], theirs: Sequence[float], unit: str, most: float | None = None) -> None:
    ratio = median(ours) / median(theirs)
    verdict = "" if most is None else f"  target {most:g}×: {'met' if ratio <= most else 'MISSED'}"
    print(f"  {title:34} {spread(ours, unit):28} {spread(theirs, unit):28} {ratio:.2f}×{verdict}", flush=True)
