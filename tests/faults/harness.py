"""A stack that can be broken, and the check that nothing was lost by it."""

import json
from contextlib import contextmanager
from pathlib import Path

from analysis import build_report
from tests.exports import agent, export, user, write
from tests.services import wait_for

# The database itself notes each time that an upload is given an ending.
_ENDED = "AFTER UPDATE OF status ON sessions_app_upload FOR EACH ROW WHEN (new.status IN ('done', 'failed'))"
_NOTE = "INSERT INTO endings VALUES (new.id);"
_TRIGGERS = {
    "laptop": [f"CREATE TRIGGER ended {_ENDED} BEGIN {_NOTE} END"],
    "team": [
        f"CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {_NOTE} RETURN new; END $$",
        f"CREATE TRIGGER ended {_ENDED} EXECUTE FUNCTION note()",
    ],
}


@contextmanager
def breakable(kind, folder, **options):
    hooks = folder / "hooks"
    hooks.mkdir()
    environment = {"PYTHONPATH": str(Path(__file__).parent / "hooks"), "TURNLINE_TEST_HOOKS": str(hooks)}
    with kind(folder, TURNLINE_JOB_SILENCE_SECONDS="3", **environment, **options).running() as stack:
        for statement in ["CREATE TABLE endings (upload bigint)", *_TRIGGERS[stack.name]]:
            stack.sql(statement)
        stack.hooks = hooks
        yield stack


@contextmanager
def holding(stack):
    """Imports stop once they have stored some pages. Gives a function that waits for that, and names the processes."""

    def held(count=1):
        wait_for(lambda: len(list(stack.hooks.glob("held.*"))) >= count, "the import to be half-way")
        return [int(path.suffix[1:]) for path in stack.hooks.glob("held.*")]

    (stack.hooks / "hold").touch()
    try:
        yield held
    finally:
        for path in stack.hooks.iterdir():
            path.unlink()


def log(folder, name, turns=3, words=5, source_id=None):
    """With many words, it needs several transactions."""
    messages = []
    for turn in range(turns):
        text = " ".join(f"{name.replace('-', '')}{turn}x{word}" for word in range(words))
        messages += [user(10 * turn, f"Task {turn}"), agent(10 * turn + 1, 10 * turn + 5, text)]
    return write(folder / f"{name}.json", export(*messages, id=f"ses_{source_id or name}"))


def long_log(folder, name):
    return log(folder, name, turns=300, words=1200)


def assert_stored(stack, result, path):
    """The session is all there: its report, its last words in the index, and its original."""
    assert result["status"] == "done", result
    [expected] = build_report(path)["sessions"]
    stored = [s for s in stack.api("sessions", stack.token)["items"] if s["source_id"] == expected["source_id"]]
    assert len(stored) == 1 and stored[0]["id"] in result["sessions"]
    report = stack.api(f"sessions/{stored[0]['id']}", stack.token)
    assert {key: report[key] for key in expected} == expected
    last_word = json.loads(path.read_text())["messages"][-1]["parts"][0]["text"].split()[-1]
    hits = stack.api(f"search?q={last_word}&session={report['id']}", stack.token)["items"]
    assert [hit["step"] for hit in hits] == [expected["totals"]["steps"] - 1]


def assert_in_order(stack):
    """Every upload has ended exactly once, and nothing is left of any attempt."""
    uploads = stack.sql("SELECT id FROM sessions_app_upload ORDER BY id")
    assert stack.sql("SELECT upload FROM endings ORDER BY upload") == uploads
    shown = dict(stack.sql("SELECT generation_id, id FROM sessions_app_session"))
    made = stack.sql("SELECT id FROM sessions_app_generation WHERE upload_id IS NOT NULL")
    assert [generation for (generation,) in made if generation not in shown] == []
    linked = "SELECT transcriptpage_id FROM sessions_app_transcriptpage_generations"
    assert stack.sql(f"SELECT id FROM sessions_app_transcriptpage WHERE id NOT IN ({linked})") == []
    originals = stack.sql("SELECT folder, session_id FROM sessions_app_original")
    assert {session for _, session in originals} == set(shown.values())
    files = stack.data / "files"
    assert sorted(files.glob("originals/*")) == sorted(files / folder for folder, _ in originals)
    assert not list(files.glob("uploads/*"))
