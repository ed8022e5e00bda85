"""Times `loopmeter hook` beside unwedge's hook, on Claude Code sessions of three sizes."""

import json
import random
import shutil
import statistics
import string
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

MEGABYTES = (1, 10, 100)
CALLS = 300

rng = random.Random(1)
WORDS = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(50_000)]


def text(lines: int) -> str:
    return "\n".join(" ".join(rng.choices(WORDS, k=10)) for _ in range(lines))


def step(number: int) -> tuple[str, dict[str, object]]:
    """A healthy step's lines in the log, and its call as an event gives it."""
    call_id, arguments, result = f"toolu_{number}", {"command": f"cat {rng.choice(WORDS)}.py"}, text(45)
    usage = {"input_tokens": 5, "cache_read_input_tokens": 50_000, "output_tokens": 100}
    calls = [{"type": "tool_use", "id": call_id, "name": "Bash", "input": arguments}]
    reply = {"id": f"msg_{number}", "model": "claude-sonnet-4-5", "usage": usage, "content": calls}
    results = [{"type": "tool_result", "tool_use_id": call_id, "content": result}]
    head = {"sessionId": "bench", "timestamp": datetime.now(UTC).isoformat()}
    lines = [
        {**head, "type": "assistant", "message": reply},
        # Claude Code logs each result twice.
        {**head, "type": "user", "message": {"content": results}, "toolUseResult": {"stdout": result}},
    ]
    call: dict[str, object] = {
        "tool_use_id": call_id,
        "tool_name": "Bash",
        "tool_input": arguments,
        "tool_response": result,
    }
    return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines), call


def milliseconds(command: list[str], event: dict[str, object], home: str) -> float:
    given, environment = json.dumps(event).encode(), {"HOME": home, "TMPDIR": home}
    start = time.perf_counter()
    done = subprocess.run(command, input=given, env=environment, capture_output=True, check=True)
    elapsed = time.perf_counter() - start
    assert not done.stdout, done.stdout
    return elapsed * 1e3


def measure(loopmeter: str, unwedge: str, megabytes: int, home: str) -> None:
    path, number = Path(home, "bench.jsonl"), 0
    common: dict[str, object] = {"session_id": "bench", "transcript_path": str(path), "cwd": home}
    own, peer = [loopmeter, "hook", "run", "claude-code"], [unwedge, "hook"]
    times: dict[str, list[float]] = {"loopmeter": [], "unwedge": []}
    with path.open("w") as log:
        while log.tell() < megabytes * 1e6:
            log.write(step(number := number + 1)[0])
        log.flush()
        first = milliseconds(own, {**common, "hook_event_name": "UserPromptSubmit"}, home)
        for _ in range(CALLS):
            lines, call = step(number := number + 1)
            batch = {**common, "hook_event_name": "PostToolBatch", "tool_calls": [call]}
            times["loopmeter"].append(milliseconds(own, batch, home))
            times["unwedge"].append(
                milliseconds(peer, {**common, **call, "hook_event_name": "PostToolUse"}, home)
            )
            log.write(lines)
            log.flush()
    print(f"{megabytes} MB: the first call takes {first:.1f} ms")
    for name, each in times.items():
        median, high = statistics.median(each), statistics.quantiles(each, n=100)[-1]
        print(f"  {name}: median {median:.1f} ms, 99th percentile {high:.1f}, slowest {max(each):.1f}")


if __name__ == "__main__":
    for size in MEGABYTES:
        with tempfile.TemporaryDirectory() as folder:
            measure(sys.argv[1], shutil.which("unwedge") or sys.exit("unwedge is missing"), size, folder)
