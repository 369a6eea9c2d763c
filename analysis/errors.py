class LogError(Exception):
    """A file cannot be read. The message is one line for the person who supplied it."""


class LimitError(LogError):
    """An input is over one of the limits in `analysis.limits`."""
