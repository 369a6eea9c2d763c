"""Search, across sessions and within one."""
