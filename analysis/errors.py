class LogError(Exception):
    """A file cannot be read, or a request makes no sense. The message is one line, for the person."""


class LimitError(LogError):
    """An input is over one of the limits in `analysis.limits`."""
