"""The plain format, for every other source: JSON messages or a text transcript."""
