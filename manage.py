#!/usr/bin/env python3
import sys

from sessions_app.cli import main

if __name__ == "__main__":
    sys.exit(main())
