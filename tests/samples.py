"""Where the tests find logs."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"  # scripted recordings of the real tools
DEMOS = ROOT / "sessions_app" / "demos" / "recordings"  # the five moments, likewise
SHARED = ROOT.parent / "shared"


def shared(relative):
    """A file in the sample collection beside the checkout, which is not part of the project."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"the sample collection has no {relative}")
    return path
