"""SQLite has one write lock, and a long import must keep letting go of it."""

import json
import time
from datetime import UTC, datetime

from tests.exports import START
from tests.samples import DEMOS
from tests.stacks import Laptop

RECORDS = 130_000


def write_long_log(path):
    with path.open("w") as out:
        for number in range(RECORDS):
            role, call = "assistant" if number % 2 else "user", f"call{(number - 1) // 2}"
            if number % 40 == 0:
                content = f"Next, look at part {number}."
            elif number % 40 == 39:
                content = [{"type": "text", "text": "That is done."}]
            elif role == "assistant":
                content = [{"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": f"part{number}.py"}}]
            else:
                content = [{"type": "tool_result", "tool_use_id": call, "content": f"line {number} of many\n" * 20}]
            at = datetime.fromtimestamp(START + number, UTC).isoformat()
            record = {"type": role, "uuid": f"u{number}", "parentUuid": f"u{number - 1}", "sessionId": "long"}
            out.write(
                json.dumps(record | {"timestamp": at, "message": {"id": f"m{number}", "content": content}}) + "\n"
            )
    return path


def test_pages_load_and_notes_save_during_a_long_import(tmp_path):
    with Laptop(tmp_path).running() as laptop:
        [session] = laptop.result(laptop.upload(DEMOS / "ready.json"))["sessions"]
        browser, upload = laptop.browser(), laptop.upload(write_long_log(tmp_path / "long.jsonl"))
        stages, notes = set(), 0
        while (state := laptop.api(f"uploads/{upload['id']}", laptop.token))["status"] in ("queued", "running"):
            for page in ("/", f"/sessions/{session}/", "/search/?q=server"):
                assert laptop.fetch(page, opener=browser)[0] == 200
            laptop.api(f"sessions/{session}/notes", laptop.token, body={"text": "Meanwhile", "step": 1})
            notes += 1
            # Counted in the import's own terms, not in seconds: how many pages it had stored when a note got in.
            stages.update(laptop.sql("SELECT count(*) FROM sessions_app_transcriptpage"))
            time.sleep(0.1)  # leaves the processor to the import
        assert len(stages) > 4
        assert laptop.api(f"sessions/{session}/notes", laptop.token)["count"] == notes
        totals = laptop.api(f"sessions/{state['sessions'][0]}", laptop.token)["totals"]
        assert totals["steps"] == RECORDS // 2 + RECORDS // 40
