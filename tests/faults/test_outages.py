"""Redis and PostgreSQL going away under the team stack."""

import signal

import pytest

from tests.faults.harness import assert_in_order, assert_stored, breakable, holding, log, long_log
from tests.services import wait_for
from tests.stacks import Team


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with breakable(Team, tmp_path_factory.mktemp("stack")) as stack:
        yield stack


@pytest.fixture
def team(running):
    yield running
    running.wait_until_healthy()
    assert [process.popen.poll() for process in (running.web, *running.workers)] == [None] * 3
    assert_in_order(running)


def test_redis_down_during_an_upload(team, tmp_path):
    under_way, later = long_log(tmp_path, "underway"), log(tmp_path, "later")
    with holding(team) as held:
        first = team.upload(under_way)
        held()
        team.broker.stop(signal.SIGKILL)
    assert_stored(team, team.result(first), under_way)

    second = team.upload(later)
    assert (second["status"], team.health()["broker"], team.health()["status"]) == ("queued", "unreachable", "degraded")
    team.broker.start()
    assert_stored(team, team.result(second), later)


def test_redis_restarted_empty(team, tmp_path):
    """The sweep is held off until the tasks are gone, so only it can bring them back."""
    [session] = team.result(team.upload(log(tmp_path, "host")))["sessions"]
    for worker in team.workers:
        worker.stop()
    path, server_log = log(tmp_path, "forgotten"), tmp_path / "server.log"
    server_log.write_text("2027-01-15T08:00:01Z INFO: Application startup complete.\n")
    upload = team.upload(path)
    team.api(f"sessions/{session}/server-logs", team.token, server_log)
    team.web.popen.send_signal(signal.SIGSTOP)
    team.broker.stop(signal.SIGKILL)
    team.broker.start()
    team.web.popen.send_signal(signal.SIGCONT)
    for worker in team.workers:
        worker.start()
    assert_stored(team, team.result(upload), path)
    wait_for(lambda: team.api(f"sessions/{session}", team.token)["server_events"], "the server log's events")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGQUIT], ids=["shut down", "crashed"])
def test_postgresql_restarted_in_mid_import(team, tmp_path, how):
    path, browser = long_log(tmp_path, f"restart{how.value}"), team.browser()
    with holding(team) as held:
        upload = team.upload(path)
        held()
        team.database.stop(how)
    assert (team.fetch("/healthz")[0], team.health()["database"]) == (503, "unreachable")
    for status, text in [team.fetch("/", opener=browser), team.ask("uploads", team.token, log(tmp_path, "refused"))]:
        assert (status, "The database cannot be reached" in str(text)) == (503, True)
    team.database.start()
    wait_for(lambda: team.health()["database"] == "ok", "the database")
    assert_stored(team, team.result(upload), path)
    assert team.fetch("/", opener=browser)[0] == 200
