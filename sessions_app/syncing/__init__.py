"""Finding the logs that agents keep on this computer, and importing those that changed."""
