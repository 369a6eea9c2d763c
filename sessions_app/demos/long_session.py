"""A long, invented opencode session. It is seeded, so it is the same every time."""

import random
from typing import Any

Json = dict[str, Any]
_SESSION = "ses_demo_long_session"
_START = 1_793_696_400  # a November morning
_LAUNCH = "ssh gpu1 'nohup python -m sglang.launch_server --port 30000 --{flag} > /var/log/sglang.log 2>&1 &'"
_HEALTH = "curl -s -o /dev/null -w '%{http_code}' http://gpu1:30000/health"
_ABORTED = "\n\n<shell_metadata>\nUser aborted the command\n</shell_metadata>"
# What is asked for, the file that it concerns, its launch flag, and its words.
_TOPICS = (
    ("Turn on speculative decoding", "draft_head.py", "speculative-steps 3", "draft acceptance verify tree topk"),
    ("Find out why long prompts are slow", "prefill.py", "chunked-prefill 4096", "prefill chunk attention window mask"),
    ("Cut the memory that the cache takes", "kv_cache.py", "kv-dtype fp8", "cache eviction radix pages quantise"),
    ("Make the scheduler fair under load", "scheduler.py", "schedule-policy fcfs", "queue priority starvation batch"),
    ("Add request metrics to the router", "router.py", "enable-metrics", "histogram prometheus labels latency route"),
    ("Get JSON mode to respect the schema", "grammar.py", "grammar-backend xgrammar", "schema grammar tokens regex"),
    ("Speed up loading the weights", "loader.py", "load-format sharded", "safetensors shards mmap checkpoint disk"),
)


class _Script:
    def __init__(self) -> None:
        self.random = random.Random(7)
        self.now = float(_START)
        self.messages: list[Json] = []
        self.task, self.file, self.flag, self.words = _TOPICS[0]

    def add(self, info: Json, parts: list[Json]) -> None:
        self.messages.append({"info": {"id": f"msg_demo{len(self.messages):06}", **info}, "parts": parts})

    def say(self, text: str, *, after: float | None = None, **part: Any) -> None:
        """A negative `after` sends the message while the last step was still running."""
        wait = self.random.lognormvariate(3.9, 0.7) if after is None else after
        self.add(
            {"role": "user", "time": {"created": int((self.now + wait) * 1000)}},
            [{"type": "text", "text": text} | part],
        )
        self.now += max(wait, 0)

    def reply(self, text: str, parts: list[Json] | None = None, seconds: float = 0, **info: Any) -> None:
        began = self.now
        self.now += self.random.uniform(3, 11) + seconds
        for part in parts or []:
            part["state"]["time"] = {"start": int((self.now - seconds) * 1000), "end": int(self.now * 1000)}
        time = {"created": int(began * 1000), "completed": int(self.now * 1000)}
        header = {"role": "assistant", "modelID": "scripted", "time": time, "finish": "tool-calls" if parts else "stop"}
        self.add(header | info, [{"type": "text", "text": text}, *(parts or [])])

    def call(self, text: str, tool: str, arguments: Json, output: str, seconds: float = 0.3, **info: Any) -> None:
        state = {"status": "completed", "input": arguments, "output": output}
        part = {"type": "tool", "tool": tool, "callID": f"call_{len(self.messages)}", "state": state}
        self.reply(text, [part], seconds, **info)

    def shell(self, text: str, command: str, output: str = "", seconds: float = 2, **info: Any) -> None:
        self.call(text, "bash", {"command": command}, output, seconds, **info)

    def work(self, rounds: int, *, resumed: bool = False) -> None:
        """Reading gives way to editing, and editing to testing."""
        path = f"src/{self.file}"
        for done in range(rounds):
            a, b = self.random.sample(self.words.split(), 2)
            stage, size = done / rounds + self.random.uniform(-0.25, 0.25), self.random.randrange(2, 64)
            stage = (stage + 0.8) % 1 if resumed else stage
            if done % 11 == 10:
                self.call(
                    "Noting the result.", "read", {"filePath": f"docs/{self.random.choice(_TOPICS)[1][:-3]}.md"}, ""
                )
            elif stage < 0.2:
                self.call(
                    f"Looking for where `{a}` is set.", "grep", {"pattern": f"{a}_{b}"}, f"{path}:{size}: {a}_{b}"
                )
            elif stage < 0.4:
                self.call(f"Reading how {a} affects {b}.", "read", {"filePath": path}, f"{size}: {a} = {b} * 2")
            elif stage < 0.65:
                edit = {"filePath": path, "oldString": f"{a}_{b} = {size}", "newString": f"{a}_{b} = {size * 2}"}
                self.call(f"Raising the {a} limit for {b}.", "edit", edit, "Edit applied successfully.")
            else:
                command = f"pytest -q tests/test_{self.file} -k {a}"
                self.shell(f"Testing {a} against {b}.", command, f"{size} passed", self.random.uniform(4, 30))

    def launch(self) -> None:
        self.shell("Stopping the old process.", "ssh gpu1 pkill -f sglang.launch_server")
        self.shell("Launching with the new flag.", _LAUNCH.format(flag=self.flag))

    def come_up(self) -> None:
        for _ in range(self.random.randrange(1, 3)):
            self.shell("Waiting for the weights to load.", f"sleep 60; {_HEALTH}", "000", 60)
        self.shell("Checking again.", f"sleep 60; {_HEALTH}", "200", 60)
        self.shell("It is up. Measuring.", "python bench/bench.py", f"{self.random.randrange(90, 170)} tok/s", 45)

    def early_ready(self) -> None:
        self.shell("Stopping the old process.", "ssh gpu1 pkill -f sglang.launch_server")
        killed = "bash: line 1: 54525 Killed  nohup python -m sglang.launch_server --port 30000"
        self.shell("Launching, and watching it load.", _LAUNCH.format(flag=self.flag)[:-1] + " sleep 90'", killed, 90)
        self.say("Ready", after=-6)
        oom = "Out of memory: Killed process 54525 (python) total-vm:412093312kB"
        self.shell("Not yet: it died while loading. Checking the kernel log.", "ssh gpu1 'dmesg | tail -n 3'", oom)
        self.shell("What holds the memory?", "ssh gpu1 'du -sh /dev/shm'", "114G /dev/shm")
        self.shell("Stale segments. Removing them.", "ssh gpu1 'rm /dev/shm/stale_*'")
        self.shell("Memory is free now.", "ssh gpu1 'free -g'", "Mem: 251 4 247")
        self.shell("Launching again.", _LAUNCH.format(flag=self.flag))
        self.come_up()

    def aborted_poll(self) -> None:
        self.launch()
        aborted = {"error": {"name": "MessageAbortedError"}}
        self.shell(
            "Polling until it answers.", f"until {_HEALTH}; do sleep 30; done", "000\n000" + _ABORTED, 75, **aborted
        )
        self.say("", after=9)
        self.come_up()

    def wait_for_load(self) -> None:
        self.launch()
        self.reply("It is loading, which takes a few minutes.")
        self.say(self.random.choice(["ok", "go", " "]))
        self.come_up()

    def stall(self) -> None:
        self.reply("")
        self.say("continue")
        self.work(14, resumed=True)

    def compact(self) -> None:
        self.say("", after=0.1, type="compaction", auto=True)
        self.reply(f"## Goal\n{self.task}.\n\n## Progress\nWorking in `{self.file}`.", summary=True)
        self.say("Continue if you have next steps, or stop and ask for clarification.", after=0.1, synthetic=True)
        self.work(30)
        self.launch()
        self.come_up()
        self.work(45)

    def correct(self) -> None:
        self.reply(f"I changed the default in `{self.file}`.")
        self.say("No, keep the default and put it behind a flag.")
        self.work(10, resumed=True)

    def follow_up(self) -> None:
        self.reply(f"The {self.words.split()[0]} tests pass.")
        self.say(self.random.choice(["Good. Check the other limits too.", "Try larger values as well.", "continue"]))
        self.work(self.random.randrange(8, 30), resumed=True)

    def move_on(self) -> None:
        self.task, self.file, self.flag, self.words = self.random.choice([t for t in _TOPICS if t[1] != self.file])
        self.reply(f"That is done. Next on the list: {self.task.lower()}. Shall I?")
        self.say(self.random.choice(["yes", "go", "ok"]))
        self.work(18)


def long_session() -> Json:
    script = _Script()
    twists = [script.wait_for_load, script.move_on, script.compact, script.aborted_poll, script.correct]
    twists += [script.stall, script.early_ready, script.move_on]
    for number in range(16):
        script.task, script.file, script.flag, script.words = _TOPICS[number % len(_TOPICS)]
        script.say(f"{script.task}, and check it on gpu1.", after={6: 2 * 3600, 11: 13 * 3600}.get(number))
        script.work(8 + int(script.random.expovariate(1 / 24)))
        script.follow_up()
        twists[number % len(twists)]()
        script.reply(f"Done. The change is in `{script.file}`, and its tests pass.")
    info = {"id": _SESSION, "title": "Tuning a model server over two days", "directory": "/home/dev/serving"}
    return {"info": info, "messages": script.messages}
