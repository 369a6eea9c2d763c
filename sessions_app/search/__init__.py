"""Search, across sessions and within one."""

from sessions_app.search.finding import Results, across, within
from sessions_app.search.hits import Hit

__all__ = ["Hit", "Results", "across", "within"]
