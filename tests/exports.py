"""Builds small opencode exports whose right answers can be worked out by hand."""

import json
import tempfile
from pathlib import Path

from analysis import build_report

START = 1_800_000_000
LAUNCH = "nohup python -m sglang.launch_server --port 30000 > server.log 2>&1 &"
HEALTH = "curl -s -o /dev/null -w '%{http_code}' localhost:30000/health"


def ms(seconds):
    return round((START + seconds) * 1000)


def user(at, text, **part):
    return {"info": {"role": "user", "time": {"created": ms(at)}}, "parts": [{"type": "text", "text": text} | part]}


def agent(at, until, text="Working.", *calls, **info):
    header = {"role": "assistant", "time": {"created": ms(at), "completed": ms(until)}}
    header["finish"] = "tool-calls" if calls else "stop"
    return {"info": header | info, "parts": [{"type": "text", "text": text}, *calls]}


def aborted(at, until):
    return agent(at, until, error={"name": "MessageAbortedError"})


def call(at, until, tool="read", arguments=None, **state):
    state = {"status": "completed", "input": arguments or {"filePath": "a.py"}, "output": ""} | state
    state["time"] = {"start": ms(at), "end": ms(until)}
    return {"type": "tool", "tool": tool, "callID": f"call_{at}", "state": state}


def shell(at, until, command, output=""):
    return agent(at, until, "Running it.", call(at, until, "bash", {"command": command}, output=output))


def export(*messages, **info):
    for number, message in enumerate(messages):
        message["info"].setdefault("id", f"msg_{number:06}")
    return {"info": {"id": "ses_test", "title": "A test"} | info, "messages": list(messages)}


def write(path, document):
    path.write_text(json.dumps(document))
    return path


def report_of(*messages, **info):
    with tempfile.TemporaryDirectory() as folder:
        return build_report(write(Path(folder) / "session.json", export(*messages, **info)))["sessions"][0]
