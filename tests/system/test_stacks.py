"""Whole stacks, as real processes."""

import json
import os
import signal
import subprocess
import sys
import urllib.error
import urllib.request

import pytest

from tests import services
from tests.samples import DEMOS, ROOT
from tests.services import Turnline, wait_for


def processes():
    """Each live process's parent and group."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,pgid=,stat="], capture_output=True, text=True, check=True)
    rows = [line.split() for line in listing.stdout.splitlines()]
    return {int(pid): (int(parent), int(group)) for pid, parent, group, state in rows if not state.startswith("Z")}


def worker_of(serve):
    return next((pid for pid, (parent, _) in processes().items() if parent == serve.pid), None)


def upload(turnline, name="ready.json"):
    token = turnline.run("token").stdout.strip()
    return turnline.finished(turnline.api("uploads", token, DEMOS / name), token)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_serve_works_and_takes_its_worker_with_it(tmp_path, ending):
    turnline = Turnline(tmp_path)
    with turnline.serving() as serve:
        assert upload(turnline)["status"] == "done"
        worker = worker_of(serve)
        assert worker
        wait_for((turnline.data / "worker.alive").exists, "the worker's sign of life")
        serve.send_signal(ending)
        assert serve.wait(30) == (0 if ending == signal.SIGINT else -signal.SIGKILL)
        wait_for(lambda: all(group != worker for _, group in processes().values()), "the worker to end")


def test_a_dead_worker_is_started_again_and_a_taken_port_is_explained(tmp_path):
    turnline = Turnline(tmp_path)
    with turnline.serving() as serve:
        os.kill(wait_for(lambda: worker_of(serve), "the worker"), signal.SIGKILL)
        assert upload(turnline)["status"] == "done"
        second = turnline.run("serve", "--no-browser", "--port", turnline.port, check=False)
        assert (second.returncode, "--port" in second.stderr, "Traceback" in second.stderr) == (1, True, False)


def test_a_huge_upload_is_refused_from_its_length_alone(tmp_path):
    turnline = Turnline(tmp_path)
    with turnline.serving("--no-worker"), pytest.raises(urllib.error.HTTPError) as refusal:
        request = urllib.request.Request(f"{turnline.url}/api/v1/uploads", b"", {"Content-Length": str(3 * 2**30)})
        urllib.request.urlopen(request)
    assert refusal.value.status == 413
    assert "2 GB (TURNLINE_MAX_UPLOAD_BYTES)" in json.load(refusal.value)["detail"]


def test_an_upload_goes_through_redis_to_a_separate_worker(tmp_path):
    with services.postgres(services.free_port()) as database, services.redis(tmp_path) as broker:
        turnline = Turnline(tmp_path, DATABASE_URL=database, CELERY_BROKER_URL=broker)
        with turnline.serving("--no-worker"):
            token = turnline.run("token").stdout.strip()
            accepted = turnline.api("uploads", token, DEMOS / "ready.json")
            assert turnline.api(f"uploads/{accepted['id']}", token)["status"] == "queued"
            with services.running(turnline.command("worker"), **turnline.options):
                [session] = turnline.finished(accepted, token)["sessions"]
            assert turnline.api(f"sessions/{session}", token)["totals"]["steps"] == 17
    assert not (turnline.data / "turnline.sqlite3").exists()
    assert not list((turnline.data / "broker").iterdir())


def test_the_compose_file_is_valid_and_publishes_only_the_web_port():
    command = [services.program("docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], "POSTGRES_PASSWORD": "p@ss/word"}
    stack = json.loads(subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, check=True).stdout)
    assert {name: "ports" in service for name, service in stack["services"].items()} == {
        "web": True,
        "worker": False,
        "postgres": False,
        "redis": False,
    }


def test_a_wheel_serves_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", tmp_path / "site"]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True, capture_output=True)
    turnline = Turnline(tmp_path, PYTHONPATH=str(tmp_path / "site"))
    where = "from sessions_app import demos, settings; print(settings.ASSETS, demos.file_of('ready'))"
    assert turnline.run("shell", "-v0", "-c", where).stdout.startswith(str(tmp_path / "site"))
    with turnline.serving():
        library = urllib.request.build_opener(urllib.request.HTTPCookieProcessor()).open(turnline.link).read().decode()
        style = library.partition('stylesheet" href="')[2].partition('"')[0]
        served = urllib.request.urlopen(
            urllib.request.Request(turnline.url + style, headers={"Accept-Encoding": "gzip"})
        )
        assert (served.headers["Content-Encoding"], "immutable" in served.headers["Cache-Control"]) == ("gzip", True)
        assert upload(turnline)["status"] == "done"
