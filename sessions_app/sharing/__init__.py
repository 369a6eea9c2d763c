"""Share links: the excerpt behind each, and the single file that stands in for one."""
