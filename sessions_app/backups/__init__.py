"""One file that holds everything stored, whichever database it came from."""
