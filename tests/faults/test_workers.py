"""Workers that die, repeat themselves or get in each other's way, on both stacks."""

import signal

import pytest

from tests.faults.harness import assert_in_order, assert_stored, breakable, holding, log, long_log
from tests.services import kill, processes, wait_for
from tests.stacks import Laptop, Team


@pytest.fixture(scope="module", params=[Laptop, Team])
def running(request, tmp_path_factory):
    with breakable(request.param, tmp_path_factory.mktemp("stack")) as stack:
        yield stack


@pytest.fixture
def stack(running):
    running.wait_until_healthy()
    yield running
    assert_in_order(running)


def listed(stack):
    return {session["source_id"] for session in stack.api("sessions", stack.token)["items"]}


@pytest.mark.parametrize("victim", ["job", "worker"])
def test_a_worker_killed_in_mid_import(stack, tmp_path, victim):
    path = long_log(tmp_path, f"killed-{victim}")
    with holding(stack) as held:
        upload = stack.upload(path)
        [job] = held()
        worker = processes()[job][0]
        kill(job if victim == "job" else worker)
        wait_for(lambda: job not in processes(), "the job's process to end")
        assert f"ses_killed-{victim}" not in listed(stack)
        assert stack.api(f"search?q=killed{victim}0x0", stack.token)["items"] == []
    assert_stored(stack, stack.result(upload), path)
    for process in getattr(stack, "workers", []):  # as Compose would
        if process.popen.poll() is not None:
            process.start()


def test_serve_killed_in_mid_import_leaves_nothing_in_the_way(stack, tmp_path):
    path = long_log(tmp_path, "serve")
    with holding(stack) as held:
        upload = stack.upload(path)
        [job] = held()
        group = processes()[job][1]
        stack.web.stop(signal.SIGKILL)
        if stack.name == "laptop":
            wait_for(lambda: all(found != group for _, found in processes().values()), "its worker to end")
    stack.web.start()
    assert_stored(stack, stack.result(upload), path)


def test_a_task_delivered_twice(stack, tmp_path):
    path = log(tmp_path, "twice")
    with holding(stack) as held:
        upload = stack.upload(path)
        held()
        send = f"from sessions_app import dispatch; dispatch.send('import_upload', {upload['id']})"
        stack.run("shell", "-c", send)
        # A later task has been taken, so the repeat has been too.
        (tmp_path / "empty.txt").touch()
        assert stack.result(stack.upload(tmp_path / "empty.txt"))["status"] == "failed"
    result = stack.result(upload)
    stack.run("shell", "-c", send)
    assert stack.result(stack.upload(tmp_path / "empty.txt"))["status"] == "failed"
    assert stack.sql(f"SELECT attempts FROM sessions_app_upload WHERE id = {upload['id']}") == [(1,)]
    assert (stack.result(upload), result["files"][0]["result"]) == (result, "added")
    assert_stored(stack, result, path)


@pytest.mark.parametrize("other_turns", [8, 5])
def test_two_workers_given_the_same_session(stack, tmp_path, other_turns):
    (tmp_path / "other").mkdir()
    name = f"same{other_turns}"
    fullest, other = log(tmp_path, name, turns=8), log(tmp_path / "other", name, turns=other_turns)
    with holding(stack) as held:
        uploads = [stack.upload(fullest), stack.upload(other)]
        held(2)
    results = [stack.result(upload) for upload in uploads]
    assert [result["files"][0]["result"] for result in results].count("added") == 1
    for result in results:
        assert_stored(stack, result, fullest)


def test_a_session_deleted_while_it_is_imported_again(stack, tmp_path):
    [first] = stack.result(stack.upload(log(tmp_path, "deleted", turns=120)))["sessions"]
    grown = log(tmp_path, "deleted", turns=130)  # it shares its first pages with the stored one
    with holding(stack) as held:
        upload = stack.upload(grown)
        held()
        stack.api(f"sessions/{first}", stack.token, method="DELETE")
    assert_stored(stack, stack.result(upload), grown)
    assert stack.ask(f"sessions/{first}", stack.token)[0] == 404
    assert [hit["step"] for hit in stack.api("search?q=deleted0x0", stack.token)["items"]] == [1]


def test_files_that_kill_the_worker_every_time_fail_and_block_nothing(stack, tmp_path):
    [session] = stack.result(stack.upload(log(tmp_path, "host")))["sessions"]
    (tmp_path / "deadly.log").write_text("2027-01-15T08:00:01Z Application startup complete\n")
    stack.api(f"sessions/{session}/server-logs", stack.token, tmp_path / "deadly.log")
    neighbours = [log(tmp_path, "before"), log(tmp_path, "later")]
    doomed = [stack.upload(log(tmp_path, "deadly")), stack.upload(log(tmp_path, "untouchable"))]
    mixed = stack.upload(neighbours[0], log(tmp_path, "deadly-too"), neighbours[1])
    bystander = log(tmp_path, "bystander")

    assert_stored(stack, stack.result(stack.upload(bystander)), bystander)
    for result in map(stack.result, doomed):
        assert (result["status"], "interrupted 3 times" in result["error"]) == ("failed", True)
    for path in neighbours:
        assert_stored(stack, stack.result(mixed), path)
    assert [file["file"] for file in stack.result(mixed)["files"] if not file["session"]] == ["deadly-too.json"]
    rebuilt = "SELECT 1 FROM sessions_app_session WHERE revision > 0 AND rebuild_sent_at IS NULL"
    wait_for(lambda: stack.sql(rebuilt), "the rebuild")
    [attached] = stack.api(f"sessions/{session}/server-logs", stack.token)["items"]
    assert (attached["status"], "interrupted" in attached["error"]) == ("failed", True)
