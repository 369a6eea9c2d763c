"""A small file system that really fills up. It holds the data folder, and so SQLite's database too."""

import errno
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests import services
from tests.faults.harness import assert_in_order, assert_stored, breakable, holding, log, long_log
from tests.stacks import Laptop, Team


@pytest.fixture(scope="module", params=[Laptop, Team])
def stack(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    disk = folder / "data"
    disk.mkdir()
    mount = [services.program("mount"), "-t", "tmpfs", "-o", "size=96m", "tmpfs", disk]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        services.lacking("the right to mount a file system")
    try:
        (disk / "tmp").mkdir()
        with breakable(request.param, folder, TMPDIR=str(disk / "tmp")) as stack:
            yield stack
            assert_in_order(stack)
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@contextmanager
def full(stack):
    ballast = stack.data / "ballast"
    with ballast.open("wb", buffering=0) as file, pytest.raises(OSError) as raised:
        while True:
            file.write(bytes(2**16))
    assert raised.value.errno == errno.ENOSPC
    try:
        yield
    finally:
        ballast.unlink()


@pytest.mark.parametrize("make", [log, long_log])
def test_an_upload_with_no_room_is_refused_with_the_reason(stack, tmp_path, make):
    path = make(tmp_path, make.__name__.replace("_", ""))
    before = stack.api("sessions", stack.token)
    with full(stack):
        status, answer = stack.ask("uploads", stack.token, path)
        assert status == 507
        assert "disk is full" in answer["detail"] or "No space left" in answer["detail"]
        assert stack.api("sessions", stack.token) == before
    assert_stored(stack, stack.result(stack.upload(path)), path)


def test_a_disk_that_fills_in_mid_import_ends_it_and_harms_nothing(stack, tmp_path):
    earlier = log(tmp_path, "earlier")
    stored = stack.result(stack.upload(earlier))
    first, second = log(tmp_path, "first", turns=400, words=4000), long_log(tmp_path, "second")
    with ExitStack() as until_it_ends:
        with holding(stack) as held:
            upload = stack.upload(first, second)
            held()
            until_it_ends.enter_context(full(stack))
        result = stack.result(upload)
    # SQLite has no room for the first one's pages. With PostgreSQL, only the second one's original needs any.
    if stack.name == "laptop":
        assert (result["status"], "disk is full" in result["error"]) == ("failed", True)
    else:
        assert [(file["result"], "No space left" in file["reason"]) for file in result["files"]] == [
            ("added", False),
            ("skipped", True),
        ]
    assert_stored(stack, stored, earlier)
    assert_in_order(stack)
    assert_stored(stack, stack.result(stack.upload(second)), second)


def test_commands_say_that_the_disk_is_full(stack, tmp_path):
    path = long_log(tmp_path, "command")
    with full(stack):
        runs = [stack.run("import", path, check=False), stack.run("backup", stack.data / "backup.zip", check=False)]
    for run in runs:
        assert (run.returncode, len(run.stderr.splitlines())) == (1, 1), run.stderr
        assert "disk is full" in run.stderr or "No space left" in run.stderr
    assert not list(stack.data.glob("*backup*")) + list(stack.data.glob("*.part"))
