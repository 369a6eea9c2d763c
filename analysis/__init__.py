"""Logs in, findings out. No Django, no database, no HTML.

The names in `__all__` are the public API; the modules behind them are not.
"""

from analysis.errors import LogError
from analysis.report import SCHEMA, build_report

__all__ = ["SCHEMA", "LogError", "build_report"]
