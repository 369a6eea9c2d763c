"""What a command's output shows of a server."""
