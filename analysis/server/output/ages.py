"""How old a line of a server's log is."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

RECENT = 60 * 60  # seconds within which a line is news
_WESTMOST = 12 * 60 * 60  # how far a local time can be behind UTC

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TIME = r"(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)"
_STAMPS = (
    re.compile(
        rf"(?P<year>20\d\d)[-/](?P<month>\d\d)[-/](?P<day>\d\d)[T ]{_TIME}(?:[.,]\d+)?"
        r"(?: ?(?P<zone>Z\b|UTC|[+-]\d\d:?\d\d))?"
    ),
    re.compile(rf"(?P<month>{'|'.join(_MONTHS)}) +(?P<day>\d\d?) {_TIME}(?: (?P<year>20\d\d)\b)?"),
    re.compile(rf"[A-Z] (?P<month>\d\d)-(?P<day>\d\d) {_TIME}"),  # INFO 03-14 09:26:53
)


class Age(NamedTuple):
    seconds: float  # reading a time that has no zone as UTC
    zoned: bool

    @property
    def is_old(self) -> bool:
        """Old in every zone that the line could have been written in."""
        return self.seconds > RECENT + (0 if self.zoned else _WESTMOST)


def age_of(line: str, now: float) -> Age | None:
    """None for a line that does not begin with a date."""
    match = next((match for stamp in _STAMPS if (match := stamp.search(line, 0, 80))), None)
    if match is None:
        return None
    parts = match.groupdict("")
    month = _MONTHS.index(parts["month"]) + 1 if parts["month"] in _MONTHS else int(parts["month"])
    day, hour, minute, second = (int(parts[name]) for name in ("day", "hour", "minute", "second"))
    try:
        latest = datetime.fromtimestamp(now + 2 * _WESTMOST, UTC)
        year = int(parts.get("year") or latest.year - ((month, day) > (latest.month, latest.day)))
        at = datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
    zone = parts.get("zone", "")
    if zone[:1] in ("+", "-"):
        at -= int(zone[:3]) * 3600 + int(zone[0] + zone[-2:]) * 60
    return Age(now - at, bool(zone))
