import json

import pytest

from analysis import LogError, build_report
from tests.exports import agent, call, export, report_of, user, write
from tests.samples import DEMOS, FIXTURES, shared


def read(path):
    return build_report(path)["sessions"][0]


def by_harness(report):
    return [message["ref"] for message in report["user_messages"] if message["author"] != "human"]


def acts(report):
    return [(act["ref"], act["kind"]) for act in report["interventions"]]


MIXED = [(2, "denial"), (4, "denial"), (7, "answer")]


@pytest.mark.parametrize(
    ("name", "harness", "interventions"),
    [
        ("opencode/mixed", [30], [*MIXED, (11, "shell"), (32, "revert")]),
        ("opencode/edge-cases", [13, 15], [(6, "denial"), (8, "abort"), (10, "abort")]),
        ("opencode/tui-keys", [], [(2, "abort"), (7, "queued"), (9, "shell"), (13, "revert")]),
        ("opencode/mixed.child1", [0], []),
        ("opencode2/mixed", [13, 36, 43, 50], [*MIXED, (12, "shell"), (53, "revert")]),
        ("opencode2/edge-cases", [15, 19, 24, 27, 30], [(7, "denial"), (9, "abort"), (12, "abort")]),
        ("opencode2/steer-and-queue", [], [(2, "queued"), (5, "queued")]),
        ("opencode2/goal", [2], [(3, "abort")]),
        ("opencode2/migrated", [19, 29], [*MIXED, (11, "shell")]),
    ],
)
def test_authors_and_interventions(name, harness, interventions):
    report = read(FIXTURES / f"{name}.json")
    assert (by_harness(report), acts(report)) == (harness, interventions)
    assert all(message["reason"] for message in report["user_messages"])
    assert report["warnings"] == []


@pytest.mark.parametrize("version", ["opencode", "opencode2"])
def test_every_recording_matches_what_its_script_did(version):
    answers = list(shared(f"samples/recorded/{version}").rglob("*.truth.json"))
    assert answers
    for path in answers:
        truth, report = json.loads(path.read_text()), read(str(path).replace(".truth", ""))
        authors = [(message["ref"], message["author"]) for message in report["user_messages"]]
        assert authors == [(record["index"], record["origin"]) for record in truth["user_records"]], path
        assert acts(report) == [(act["index"], act["kind"]) for act in truth["interventions"]], path


@pytest.mark.parametrize(("finish", "interventions"), [("other", []), ("length", []), (None, [(1, "abort")])])
def test_a_call_that_the_provider_cut_off_is_no_abort(finish, interventions):
    cut_off = call(1, 2, "edit", status="error", error="Tool execution aborted")
    assert acts(report_of(user(0, "Edit it"), agent(0, 2, "", cut_off, finish=finish), agent(2, 3))) == interventions


def test_forms_of_commands_and_attachments():
    forms = {m["ref"]: (m["form"], m["text"]) for m in read(FIXTURES / "opencode/mixed.json")["user_messages"]}
    assert forms[11] == ("command", "!ssh gpu1 systemctl restart model-server")
    assert (forms[16], forms[18], forms[28]) == (("attachment", ""), ("attachment", ""), ("command", "/audit"))


def test_a_forks_copied_history_is_listed_but_counted_once():
    fork = read(FIXTURES / "opencode/mixed.fork.json")
    assert [message["ref"] for message in fork["user_messages"] if not message["copied"]] == [16]
    totals = fork["totals"]
    assert (totals["steps"], totals["tool_calls"], totals["interventions"], totals["restarts"]) == (20, 2, 0, 0)
    assert totals["active_seconds"] == pytest.approx(12.7, abs=0.1)


def test_tokens_and_cost_add_up_to_what_the_session_states():
    stated, usage = (
        json.loads((DEMOS / "ready.json").read_text())["info"],
        read(DEMOS / "ready.json")["totals"]["usage"],
    )
    assert (usage["input"], usage["cache_read"]) == (stated["tokens"]["input"], stated["tokens"]["cache"]["read"])
    assert usage["cost"] == pytest.approx(stated["cost"])


def test_a_sanitized_export_says_so_and_has_no_one_word_messages():
    report = read(FIXTURES / "opencode/edge-cases.sanitized.json")
    assert "--sanitize" in report["warnings"][0]
    assert by_harness(report) == [13, 15]
    assert "one_word" not in {message["form"] for message in report["user_messages"]}


def test_a_cut_export_gives_its_whole_messages_and_says_what_to_do(tmp_path):
    text = (DEMOS / "ready.json").read_text()
    eleventh = json.loads(text)["messages"][11]["info"]["id"]
    (tmp_path / "cut.json").write_text(text[: text.index(eleventh)])
    report = read(tmp_path / "cut.json")
    assert report["totals"]["steps"] == 11
    assert "first 11 messages" in report["warnings"][0]
    assert "opencode export" in report["warnings"][0]


def test_the_header_may_follow_the_messages(tmp_path):
    document = export(user(0, "Look into it"), agent(0, 1), parentID="ses_parent")
    for message in document["messages"]:
        message["info"]["sessionID"] = "ses_test"
    report = read(write(tmp_path / "a.json", {"messages": document["messages"], "info": document["info"]}))
    assert (report["title"], by_harness(report)) == ("A test", [0])


def test_unknown_and_repeated_records_are_named_in_a_warning():
    first = user(0, "Hello there")
    report = report_of(first, first, {"info": {"role": "oracle"}}, agent(0, 1))
    assert report["totals"]["steps"] == 2
    assert "oracle (1)" in report["warnings"][0]
    assert "repeats" in report["warnings"][1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a log"),
        (b'{"name": "left-pad"}', "not a log"),
        (json.dumps(export()).encode(), "no messages"),
    ],
)
def test_bad_input_names_its_cause_and_what_is_accepted(tmp_path, content, cause):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(LogError, match=f"bad.json: .*{cause}.*opencode"):
        build_report(tmp_path / "bad.json")


@pytest.mark.parametrize("spelling", [float, str])
def test_numbers_may_be_spelled_another_way(tmp_path, spelling):
    document = json.loads((DEMOS / "ready.json").read_text(), parse_int=spelling)
    (tmp_path / "converted.json").write_text(json.dumps(document))
    assert read(tmp_path / "converted.json") == read(DEMOS / "ready.json")


def test_times_may_be_in_seconds(tmp_path):
    text = (DEMOS / "ready.json").read_text()
    document = json.loads(text, parse_int=lambda digits: int(digits) / 1000 if len(digits) == 13 else int(digits))
    (tmp_path / "seconds.json").write_text(json.dumps(document))
    assert read(tmp_path / "seconds.json")["totals"] == read(DEMOS / "ready.json")["totals"]
