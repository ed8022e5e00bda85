"""Times the command line, and prints a Markdown table for each part."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from inputs import FORMATS, LOOP_EVERY, SHAPES

LOOPMETER = os.environ.get("LOOPMETER", "target/release/loopmeter")
# With a peer, and alone.
PEER_ROUNDS = 11
ROUNDS = 3

Command = Sequence[str | Path]


class Result(NamedTuple):
    milliseconds: float
    cpu_milliseconds: float
    megabytes: float

    def cells(self) -> list[str]:
        return [
            f"{self.milliseconds:,.0f} ms",
            f"{self.cpu_milliseconds:,.0f} ms",
            f"{self.megabytes:,.0f} MB",
        ]


COLUMNS = ["Time", "CPU time", "Peak memory"]


def folder_of(name: str) -> Path:
    """Writes an input in another process, since a child's peak memory starts at its parent's."""
    return Path(subprocess.check_output([sys.executable, "bench/inputs.py", name], text=True).strip())


def run(command: Command, environment: dict[str, str]) -> Result:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as child:
        _, status, usage = os.wait4(child.pid, 0)
    elapsed = time.perf_counter() - start
    # 1 means that a run would be stopped.
    assert os.waitstatus_to_exitcode(status) in (0, 1), command
    return Result(elapsed * 1e3, (usage.ru_utime + usage.ru_stime) * 1e3, usage.ru_maxrss * 1024 / 1e6)


def medians(commands: list[Command], rounds: int, environment: dict[str, str]) -> list[Result]:
    """Takes the commands in turn, so that other work on the machine affects them alike."""
    results = [[run(command, environment) for command in commands] for _ in range(rounds)]
    return [Result(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*results, strict=True)]


def measure(*arguments: str | Path, rounds: int = ROUNDS) -> Result:
    return medians([[LOOPMETER, *arguments]], rounds, {})[0]


def json_lines(*arguments: str | Path) -> list[dict[str, int | None]]:
    output = subprocess.run([LOOPMETER, *arguments, "--json"], stdout=subprocess.PIPE, check=False).stdout
    return [json.loads(line) for line in output.splitlines()]


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def heading(first: str, *others: str) -> None:
    print()
    row(first, *others)
    print("|---|" + "--:|" * len(others))


def beside_ccusage(logs: Path | None) -> None:
    """`spend` beside ccusage's own binary, which its Node launcher only starts."""
    ccusage = next(Path("bench/node_modules/@ccusage").glob("*/bin/ccusage"))
    ccusage.chmod(0o755)
    generated = folder_of("claude-code")
    stopped = [report["stop_step"] is not None for report in json_lines("check", generated)]
    assert stopped == [number % LOOP_EVERY == 0 for number in range(100)], "the planted loops are not found"
    heading("Claude Code logs", "Command", *COLUMNS, "Against Loopmeter")
    for name, folder in [("Generated", generated)] + [("Real", logs)] * (logs is not None):
        assert folder
        with tempfile.TemporaryDirectory() as home:
            copy = shutil.copytree(folder, Path(home, "projects", "logs"))
            ours: Command = [LOOPMETER, "spend", "--json", copy]
            theirs: Command = [ccusage, "claude", "daily", "--offline", "--json"]
            results = medians([ours, theirs], PEER_ROUNDS, {"HOME": home, "CLAUDE_CONFIG_DIR": home})
        for command, result in zip(("`loopmeter spend`", "`ccusage claude daily`"), results, strict=True):
            ratio = result.milliseconds / results[0].milliseconds
            row(f"{name}, {megabytes(folder):.0f} MB", command, *result.cells(), f"{ratio:.1f} times")


def formats(logs: Path | None) -> None:
    heading("`check --json` on", "Size", "Rate", *COLUMNS)
    folders = {name: folder_of(name) for name in FORMATS | SHAPES} | ({"real logs": logs} if logs else {})
    for name, folder in folders.items():
        size, result = megabytes(folder), measure("check", "--json", folder)
        row(name, f"{size:.0f} MB", f"{size / result.milliseconds * 1e3:.0f} MB/s", *result.cells())


def commands(_logs: Path | None) -> None:
    heading("Command", "Input", *COLUMNS)
    with tempfile.TemporaryDirectory() as scratch:
        for name, arguments in (
            ("claude-code", ["check"]),
            ("claude-code", ["spend"]),
            ("claude-code", ["review"]),
            ("claude-code", ["incident"]),
            ("claude-code", ["cost"]),
            ("small-runs", ["tune", "--out", f"{scratch}/policy.json"]),
        ):
            row(f"`{arguments[0]}`", name, *measure(*arguments, folder_of(name)).cells())
        graph = Path(scratch, "graph.txt")
        graph.write_text("".join(f"agent{number} -> agent{(number + 1) % 500}\n" for number in range(500)))
        row("`graph`", "a ring of 500 agents", *measure("graph", graph).cells())
    row("`price`", "one request", *measure("price", "gpt-4o", "--input", "1000").cells())


def watch_once(lines: list[str]) -> tuple[float, float]:
    """The milliseconds until it has read the first half of a log, and from the second half to its exit."""
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as log:
        print(*lines[: len(lines) // 2], sep="\n", file=log, flush=True)
        start = time.perf_counter()
        command = [LOOPMETER, "watch", "--exit-on-stop", log.name]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env={}) as child:
            assert child.stderr
            assert child.stderr.readline().startswith(b"Watching")
            ready = time.perf_counter()
            print(*lines[len(lines) // 2 :], sep="\n", file=log, flush=True)
            assert child.wait() == 1
        return (ready - start) * 1e3, (time.perf_counter() - ready) * 1e3


def watch(_logs: Path | None) -> None:
    heading("`watch` on a Claude Code log", "Time")
    lines = (folder_of("claude-code") / "00000.jsonl").read_text().splitlines()
    times = zip(*(watch_once(lines) for _ in range(ROUNDS)), strict=True)
    for label, each in zip(("Until it is watching", "From a new loop to its stop"), times, strict=True):
        row(label, f"{statistics.median(each):,.0f} ms")


def memory(_logs: Path | None) -> None:
    heading("Command", "Input", *COLUMNS)
    for command, name in (("check", "million-steps"), ("check", "gigabyte"), ("review", "gigabyte")):
        row(f"`{command}`", name, *measure(command, folder_of(name), rounds=1).cells())


PARTS: dict[str, Callable[[Path | None], None]] = {
    "ccusage": beside_ccusage,
    "formats": formats,
    "commands": commands,
    "watch": watch,
    "memory": memory,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("logs", type=Path, nargs="?", help="a folder of real Claude Code logs")
    options = parser.parse_args()
    PARTS[options.part](options.logs)
