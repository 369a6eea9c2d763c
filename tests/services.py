"""Real, throwaway servers on loopback: PostgreSQL, Redis and Turnline itself."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

# The tools' own variables would lead `sync` to real logs.
_NOT_INHERITED = ("TURNLINE_", "DJANGO_", "XDG_", "OPENCODE_", "CLAUDE_", "CODEX_", "GEMINI_", "COPILOT_", "PI_")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.1)
    pytest.fail(f"gave up waiting for {what}")


def program(*names, also_in=()):
    path = os.pathsep.join([*map(str, also_in), os.environ["PATH"]])
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    stop = pytest.fail if os.environ.get("TURNLINE_TEST_REQUIRE_PROGRAMS") else pytest.skip
    return stop(f"{names[0]} is not installed")


@contextmanager
def running(command, stop_with=signal.SIGTERM, **options):
    with subprocess.Popen(command, **{"stdout": subprocess.DEVNULL, **options}) as process:
        try:
            yield process
        finally:
            process.send_signal(stop_with)
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


def postgres_url(port):
    return f"postgres://turnline@127.0.0.1:{port}/postgres"


@contextmanager
def postgres(port):
    folder = Path(program("initdb", also_in=sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))).parent
    with tempfile.TemporaryDirectory() as data:
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if user:
            shutil.chown(data, user)
        options = {"user": user, "cwd": data, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        create = [folder / "initdb", "-D", data, "-U", "turnline", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(create, check=True, **options)
        serve = [folder / "postgres", "-D", data, "-p", str(port), "-h", "127.0.0.1", "-k", data, "-F"]
        with running(serve, signal.SIGINT, **options):
            ready = [folder / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "turnline"]
            wait_for(lambda: subprocess.run(ready, check=False).returncode == 0, "PostgreSQL")
            yield postgres_url(port)


@contextmanager
def redis(folder):
    port = free_port()
    with running([program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""], cwd=folder):
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() or True, "Redis")
        yield f"redis://127.0.0.1:{port}/0"


class Turnline:
    """The real command, with a home and a data folder of its own."""

    def __init__(self, folder, **environment):
        self.folder, self.data = folder, folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
        own = {"HOME": str(folder), "TURNLINE_DATA_DIR": str(self.data), "DATABASE_URL": "", "CELERY_BROKER_URL": ""}
        self.options = {"env": inherited | own | environment, "cwd": folder, "text": True}

    def command(self, *arguments):
        return [sys.executable, "-m", "sessions_app", *map(str, arguments)]

    def run(self, *arguments, check=True):
        done = subprocess.run(self.command(*arguments), capture_output=True, check=False, **self.options)
        assert done.returncode == 0 or not check, done.stderr
        return done

    @contextmanager
    def serving(self, *arguments):
        command = self.command("serve", "--no-browser", "--port", self.port, *arguments)
        with running(command, signal.SIGINT, stdout=subprocess.PIPE, **self.options) as process:
            self.link = next((line.strip() for line in process.stdout if line.startswith("http")), None)
            assert self.link, "serve printed no sign-in link"
            yield process

    def api(self, path, token, file=None):
        request = urllib.request.Request(f"{self.url}/api/v1/{path}", headers={"Authorization": f"Bearer {token}"})
        if file:
            opening = f'--cut\r\nContent-Disposition: form-data; name="file"; filename="{file.name}"\r\n\r\n'
            request.data = opening.encode() + file.read_bytes() + b"\r\n--cut--\r\n"
            request.add_header("Content-Type", "multipart/form-data; boundary=cut")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    def finished(self, upload, token):
        def state():
            now = self.api(f"uploads/{upload['id']}", token)
            return now if now["status"] in ("done", "failed") else None

        return wait_for(state, "the upload")
