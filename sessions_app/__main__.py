import sys

from sessions_app.cli import main

sys.exit(main())
