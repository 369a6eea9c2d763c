import gzip
import json
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
import zstandard

from analysis import LogError, build_report
from analysis.readers.discovery import find_logs
from analysis.readers.log import Log
from tests.samples import DEMOS, FIXTURES, shared

OLD = [DEMOS / "ready.json", *(FIXTURES / "opencode" / f"mixed.{n}.json" for n in ("undo-pending", "child1", "fork"))]
NEW = [FIXTURES / "opencode2" / f"{name}.json" for name in ("ready", "mixed")]
SESSION = "(id PRIMARY KEY, parent_id, directory, title, revert, time_created, share_url)"
SCHEMA = f"""
    CREATE TABLE session {SESSION};
    CREATE TABLE session_v2 {SESSION};
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, data);
    CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, data);
    CREATE TABLE session_part (message_id, ordinal, data, PRIMARY KEY (message_id, ordinal));
    CREATE TABLE credential (id, value);
    INSERT INTO credential VALUES ('key', '{{"type": "text", "text": "planted"}}');
"""


def load(path):
    return json.loads(path.read_bytes())


def without(record, *keys):
    return json.dumps({key: value for key, value in record.items() if key not in keys})


def insert(connection, export, table):
    info = export["info"]
    directory = info.get("directory") or info.get("location", {}).get("directory")
    revert = json.dumps(info["revert"]) if "revert" in info else None
    row = (info["id"], info.get("parentID"), directory, info["title"], revert, info["time"]["created"], "planted")
    connection.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    # Backwards, so that the order of the rows says nothing.
    for seq, message in reversed(list(enumerate(export["messages"]))):
        if "info" not in message:
            row = (message["id"], info["id"], message["type"], seq, message["time"]["created"])
            connection.execute(
                "INSERT INTO session_message VALUES (?,?,?,?,?,?)", (*row, without(message, "id", "type"))
            )
            continue
        own = message["info"]
        row = (own["id"], info["id"], own["time"]["created"], without(own, "id", "sessionID"))
        connection.execute("INSERT INTO message VALUES (?, ?, ?, ?)", row)
        for part in reversed(message["parts"]):
            row = (part["id"], own["id"], without(part, "id", "sessionID", "messageID"))
            connection.execute("INSERT INTO part VALUES (?, ?, ?)", row)


def database(path, old=(), new=(), script=""):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA synchronous = OFF;" + SCHEMA)
        for table, exports in (("session", old), ("session_v2", new)):
            for export in exports:
                insert(connection, export if isinstance(export, dict) else load(export), table)
        connection.executescript(script)
    return path


def sessions(*paths):
    return {session["source_id"]: session for session in build_report(*paths)["sessions"]}


def contents(path):
    with find_logs(path) as logs:
        return [log.files[0].path.read_bytes() for log in logs if isinstance(log, Log)]


@pytest.fixture
def live(tmp_path):
    """A copy of a running database: everything is still in the write-ahead log."""
    (folder := tmp_path / "live").mkdir()
    with closing(sqlite3.connect(tmp_path / "opencode.db")) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;" + SCHEMA)
        insert(connection, load(OLD[0]), "session")
        connection.commit()
        for file in tmp_path.glob("opencode.db*"):
            shutil.copy(file, folder)
    return folder


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstandard.compress])
def test_a_database_reads_as_its_exports(tmp_path, pack):
    (tmp_path / "upload").write_bytes(pack(database(tmp_path / "db", OLD, NEW).read_bytes()))
    assert sessions(tmp_path / "upload") == sessions(*OLD, *NEW)


def test_a_session_gives_the_same_bytes_whatever_else_the_database_holds(tmp_path):
    [alone] = contents(database(tmp_path / "one", OLD[:1]))
    indexes = "CREATE INDEX m ON message (session_id); CREATE INDEX p ON part (message_id, id);"
    assert alone in contents(database(tmp_path / "all", OLD, NEW, indexes))


def test_no_secret_is_in_the_scratch_folder_once_logs_are_found(tmp_path):
    with find_logs(database(tmp_path / "db", OLD, NEW), scratch=tmp_path / "scratch") as logs:
        files = [file for file in (tmp_path / "scratch").rglob("*") if file.is_file()]
        assert len(files) == len(logs) == 6
        assert not any(b"planted" in file.read_bytes() for file in files)


@pytest.mark.parametrize(
    "disguise",
    [
        "CREATE VIEW part AS SELECT c.id, m.id AS message_id, c.value AS data FROM credential c, message m;",
        "CREATE TABLE part (id, message_id, secret, data AS (secret));"
        "INSERT INTO part SELECT c.id, m.id, c.value FROM credential c, message m;",
    ],
    ids=["view", "generated column"],
)
def test_only_real_tables_and_columns_are_read(tmp_path, disguise):
    [content] = contents(database(tmp_path / "db", OLD[:1], script="DROP TABLE part;" + disguise))
    assert b"planted" not in content


def test_the_write_ahead_log_is_read_and_the_folder_left_as_it_was(live):
    before = {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in live.iterdir()}
    assert sessions(live) == sessions(live / "opencode.db") == sessions(OLD[0])
    assert [entry["file"] for entry in build_report(live)["skipped"]] == ["live/opencode.db-shm"]
    assert {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in live.iterdir()} == before


def test_a_write_ahead_log_is_paired_after_renaming_and_compressing(live):
    (live / "opencode.db").rename(live / "opencode (1).db")
    (live / "opencode.db-wal.gz").write_bytes(gzip.compress((live / "opencode.db-wal").read_bytes()))
    (live / "opencode.db-wal").unlink()
    assert sessions(live) == sessions(OLD[0])


def test_each_file_alone_says_what_is_missing(live, tmp_path):
    (live / "opencode.db-wal").rename(live / "other.db-wal")
    with pytest.raises(LogError, match=r"holds no sessions.*Add opencode\.db-wal"):
        build_report(live)
    with pytest.raises(LogError, match=r"together with its opencode\.db"):
        build_report(live / "other.db-wal")
    with pytest.raises(LogError, match="holds no data"):
        build_report(live / "opencode.db-shm")
    [note] = build_report(tmp_path / "opencode.db")["skipped"]
    assert note["file"] == "opencode.db-wal"
    assert "newest messages may be missing" in note["reason"]


def test_empty_and_foreign_databases(tmp_path):
    with pytest.raises(LogError, match=r"holds no sessions\.$"):
        build_report(database(tmp_path / "empty"))
    with pytest.raises(LogError, match="not opencode's"):
        build_report(database(tmp_path / "other", script="DROP TABLE message; DROP TABLE session_message;"))


def test_an_empty_session_is_skipped_by_title(tmp_path):
    empty = {"info": {"id": "ses_0", "title": "New session", "time": {"created": 1}}, "messages": []}
    report = build_report(database(tmp_path / "db", [empty, OLD[0]]))
    assert report["skipped"] == [{"file": "db/New session", "reason": "The session has no messages."}]


def said(text, at):
    return {"id": f"msg_{text}", "type": "user", "text": text, "time": {"created": at}}


def migrated(old, *later):
    copies = [said("copy", message["info"]["time"]["created"]) | {"id": message["info"]["id"]} for message in old]
    notice = {"id": "msg_notice", "type": "system", "time": copies[-1]["time"]}
    return [*copies, notice, *later]


def test_a_migrated_session_comes_from_the_old_tables(tmp_path):
    old = load(OLD[1])
    new = {"info": old["info"], "messages": migrated(old["messages"])}
    assert build_report(database(tmp_path / "db", [old], [new])) == build_report(OLD[1])


def test_a_session_continued_in_both_versions_loses_nothing(tmp_path):
    old = load(OLD[0])
    at = old["messages"][-1]["info"]["time"]["created"] + 60_000
    new = {"info": old["info"], "messages": migrated(old["messages"], said("second", at))}
    info = {"id": "msg_first", "role": "user", "time": {"created": at + 1000}}
    old["messages"].append({"info": info, "parts": [{"id": "prt_1", "type": "text", "text": "first"}]})
    [session] = build_report(database(tmp_path / "db", [old], [new]))["sessions"]
    assert [message["text"] for message in session["user_messages"]][-3:] == ["copy", "second", "first"]


def test_content_kept_in_session_part(tmp_path):
    script = """
        INSERT INTO session_part SELECT m.id, c.key, c.value FROM session_message m, json_each(m.data, '$.content') c;
        UPDATE session_message SET data = json_set(data, '$.content', json('[]')) WHERE type = 'assistant';
    """
    assert sessions(database(tmp_path / "db", new=NEW, script=script)) == sessions(*NEW)


def test_a_session_driven_through_the_api_routes(tmp_path):
    state = {"status": "completed", "input": {"command": "make"}, "structured": {"exit": 137}}
    reply = {"id": "msg_2", "type": "assistant", "time": {"created": 2}}
    reply["content"] = [{"type": "tool", "id": "call", "name": "bash", "state": state}]
    export = {"info": load(OLD[0])["info"], "messages": [said("build", 1), reply]}
    with find_logs(database(tmp_path / "db", [export])) as [log]:
        prompt, answer = log.open().steps
    assert (prompt.text, answer.calls[0].exit_code) == ("build", 137)


def test_damaged_rows_are_warned_of_and_move_no_ref(tmp_path):
    messages = load(OLD[0])["messages"]
    script = f"""
        UPDATE message SET data = '{{"role"' WHERE id = '{messages[1]["info"]["id"]}';
        UPDATE part SET data = x'ff00' WHERE id = '{messages[2]["parts"][0]["id"]}';
    """
    [session] = sessions(database(tmp_path / "db", OLD[:1], script=script)).values()
    [whole] = sessions(OLD[0]).values()
    assert "damaged database row (2)" in session["warnings"][0]
    assert [m["ref"] for m in session["user_messages"]] == [m["ref"] for m in whole["user_messages"]]


def test_damage_anywhere_gives_logs_or_a_clear_error(tmp_path):
    rng, whole = random.Random(1), database(tmp_path / "db", OLD[2:3], NEW[:1]).read_bytes()
    outcomes = set()
    for _ in range(150):
        data = bytearray(whole[: rng.choice([len(whole), len(whole), rng.randrange(100, len(whole))])])
        for _ in range(40):
            data[rng.randrange(16, len(data))] = rng.randrange(256)
        (tmp_path / "db").write_bytes(data)
        try:
            with find_logs(tmp_path / "db") as logs:
                outcomes.add(len(logs) > 0)
        except LogError as error:
            outcomes.add(str(error))
    assert {True, "The database is damaged or cut short."} <= outcomes
    assert False not in outcomes


RECORDED = ["opencode", "opencode/extra", "opencode/v1.2.27", "opencode/v1.19.5"]
RECORDED += ["opencode2", "opencode2/extra", "opencode2/v2.1.2"]
NOT_FINAL = (".truth.", ".undo-pending.", ".while-running.", ".sanitized.", "v2-api.")


def final_exports(folder):
    return sessions(*(file for file in folder.glob("*.json") if not any(mark in file.name for mark in NOT_FINAL)))


@pytest.mark.parametrize("name", RECORDED)
def test_a_recorded_database_reads_as_the_exports_beside_it(name):
    folder = shared(f"samples/recorded/{name}")
    stored, exported = sessions(folder / "opencode.db"), final_exports(folder)
    both = stored.keys() & exported.keys()
    # Some exports of these two come from another database.
    assert len(both) == {"opencode2/extra": 2, "opencode2/v2.1.2": 3}.get(name, len(exported))
    assert {key: stored[key] for key in both} == {key: exported[key] for key in both}


def test_the_recorded_migration_gives_each_session_once_as_1x_exported_it():
    report = build_report(shared("samples/recorded/opencode2/migrated/opencode.db"))
    assert len(report["sessions"]) == 9
    assert {s["source_id"]: s for s in report["sessions"]} == final_exports(shared("samples/recorded/opencode"))


@pytest.mark.parametrize(("name", "steps"), [("opencode", 36), ("opencode2", 6)])
def test_the_recorded_live_copies(name, steps):
    found = sessions(shared(f"samples/recorded/{name}/extra/live-copy"))
    assert sum(session["totals"]["steps"] for session in found.values()) == steps


def test_the_recorded_api_session():
    found = sessions(shared("samples/recorded/opencode/extra/opencode.db"))["ses_d54801b8bffeqJf41iedFlMFAx"]
    assert [(act["kind"], act["ref"]) for act in found["interventions"]] == [("queued", 2)]
    assert [message["text"] for message in found["user_messages"]] == ["Restart the model server.", "Ready"]
