"""opencode 1.x and OpenCode 2."""
