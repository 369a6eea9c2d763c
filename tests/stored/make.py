"""Stores some of everything with this version: `python -m tests.stored.make NUMBER`.

Run it once for each release that changes what is stored, with the next number. Never change an earlier folder.
The tokens in expected.json open only the data beside them.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.stacks import Laptop
from tests.stored import contents


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main(number):
    folder = Path(__file__).parent / f"version-{number}"
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        with Laptop(Path(scratch)).running() as laptop:
            keys = contents.fill(laptop)
            expected = {"keys": keys, "seen": contents.seen(laptop, keys)}
        (folder / "expected.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n")
        laptop.run("backup", folder / "backup.zip")
        laptop.sql("PRAGMA wal_checkpoint(TRUNCATE)")
        with tarfile.open(folder / "data.tar.xz", "w:xz") as archive:
            for name in ("turnline.sqlite3", "files"):
                archive.add(laptop.data / name, name, filter=anonymous)


if __name__ == "__main__":
    main(int(sys.argv[1]))
