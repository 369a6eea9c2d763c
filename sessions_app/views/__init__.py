"""Pages. They check access, read stored findings and render; they never parse or analyse."""
