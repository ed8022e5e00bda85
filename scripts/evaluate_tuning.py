#!/usr/bin/env python3
"""Measure `loopmeter tune` on runs that it has not seen, beside plain caps.

RUNS holds one `SOURCE.jsonl.xz` for each agent, with a line of `id`, `task`, `success` and OpenAI
Chat `messages` for each run. Each split halves a source's tasks, tunes on either half and tests on
the other. Exits 0 when the targets hold.
"""

import argparse
import itertools
import json
import lzma
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LIMIT = 0.05
MIN_GOOD_RUNS = 60
MIN_LEAD_OVER_STEP_CAP = 1.3
# A successful run with this many equal calls and results in a row deserves its stop.
BLATANT_REPEATS = 5

Message = dict[str, Any]


@dataclass
class Run:
    task: str
    success: bool
    line: str  # all that the command sees
    spent: list[float]  # after each step


@dataclass
class Score:
    good_stopped: list[float] = field(default_factory=list)
    saved: float = 0
    failed_spend: float = 0

    def add(self, runs: list[Run], stops: list[int | None]) -> None:
        pairs = [(run, stop or len(run.spent)) for run, stop in zip(runs, stops, strict=True)]
        stopped = [stop is not None for run, stop in zip(runs, stops, strict=True) if run.success]
        self.good_stopped.append(statistics.mean(stopped))
        failed = [(run, stop) for run, stop in pairs if not run.success]
        self.saved += sum(run.spent[-1] - run.spent[stop - 1] for run, stop in failed)
        self.failed_spend += sum(run.spent[-1] for run, _ in failed)


def spending(messages: list[Message]) -> Iterator[float]:
    """One yardstick for every run: 4 characters a token, $3 in and $15 out, no cache."""
    context = 0
    for message in messages:
        texts = [message.get("content") or ""]
        for call in message.get("tool_calls") or []:
            texts += call["function"]["name"], call["function"]["arguments"]
        size = sum(map(len, texts))
        if message["role"] == "assistant":
            yield (3 * context + 15 * size) / 4e6
        context += size


def is_blatant(messages: list[Message]) -> bool:
    steps: list[list[object]] = []
    for index, message in enumerate(messages):
        if message["role"] == "assistant":
            steps.append([call["function"] for call in message.get("tool_calls") or []] or [index])
        elif steps:
            steps[-1].append(message.get("content") if message["role"] == "tool" else index)
    return any(len(list(same)) >= BLATANT_REPEATS for _, same in itertools.groupby(steps))


def load(path: Path) -> Iterator[Run]:
    with lzma.open(path) as lines:
        for number, record in enumerate(map(json.loads, lines)):
            success, messages = record["success"], record["messages"]
            spent = list(itertools.accumulate(spending(messages)))
            if spent and success is not None and not (success and is_blatant(messages)):
                line = json.dumps({"id": str(number), "success": success, "messages": messages})
                yield Run(str(record["task"]), success, line, spent)


def call(cli: str, runs: list[Run], *args: str) -> str:
    text = "\n".join(run.line for run in runs)
    done = subprocess.run([cli, *args], input=text, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        sys.exit(done.stderr)
    return done.stdout


def tuned_stops(cli: str, seen: list[Run], unseen: list[Run]) -> list[int | None]:
    with tempfile.TemporaryDirectory() as folder:
        policy = Path(folder, "policy.json")
        policy.write_text("{}")  # stays in force where there are too few runs to tune on
        call(cli, seen, "tune", f"--max-good-stopped={LIMIT}", f"--out={policy}")
        reports = call(cli, unseen, "check", f"--policy={policy}", "--json")
    return [json.loads(line)["stop_step"] for line in reports.split("\n") if line]


def capped_stops(use: Callable[[Run], list[float]], seen: list[Run], unseen: list[Run]) -> list[int | None]:
    """Stops under one split-conformal cap on a whole run."""
    needs = sorted((use(run)[-1] for run in seen if run.success), reverse=True)
    allowance = LIMIT * (len(needs) + 1)
    if allowance < 1:
        return [None] * len(unseen)
    cap = needs[int(allowance) - 1]
    return [next((k for k, used in enumerate(use(run), 1) if used > cap), None) for run in unseen]


CAPS: dict[str, Callable[[Run], list[float]]] = {
    "step cap": lambda run: list(map(float, range(1, len(run.spent) + 1))),
    "dollar cap": lambda run: run.spent,
}


def halves(runs: list[Run], splits: int) -> Iterator[tuple[list[Run], list[Run]]]:
    tasks = sorted({run.task for run in runs})
    for seed in range(splits):
        chosen = set(random.Random(seed).sample(tasks, len(tasks) // 2))
        one = [run for run in runs if run.task in chosen]
        other = [run for run in runs if run.task not in chosen]
        yield from ((one, other), (other, one))


def evaluate(cli: str, runs: list[Run], splits: int) -> dict[str, Score]:
    scores: dict[str, Score] = defaultdict(Score)
    pairs = list(halves(runs, splits))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        tuned = pool.map(lambda pair: tuned_stops(cli, *pair), pairs)
        for (seen, unseen), stops in zip(pairs, tuned, strict=True):
            scores["loopmeter"].add(unseen, stops)
            for name, use in CAPS.items():
                scores[name].add(unseen, capped_stops(use, seen, unseen))
    return scores


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, metavar="RUNS")
    parser.add_argument("--cli", default="target/release/loopmeter")
    parser.add_argument("--splits", type=int, default=50)
    parser.add_argument("--skip", nargs="+", default=[], metavar="SOURCE")
    args = parser.parse_args()
    results = []
    for path in sorted(args.runs.glob("*.jsonl.xz")):
        source = path.name.split(".")[0]
        runs = [] if source in args.skip else list(load(path))
        if sum(run.success for run in runs) >= MIN_GOOD_RUNS:
            results.append(evaluate(args.cli, runs, args.splits))
            for name, score in results[-1].items():
                stopped = statistics.mean(score.good_stopped)
                saving = score.saved / score.failed_spend
                print(f"{source:18} {name:10} good stopped {stopped:5.1%}  saved {saving:5.1%}")
    if not results:
        sys.exit(f"no source in {args.runs} has {MIN_GOOD_RUNS} good runs")
    saved = {name: sum(scores[name].saved for scores in results) for name in results[0]}
    spend = sum(scores["loopmeter"].failed_spend for scores in results)
    for name, dollars in saved.items():
        lead = saved["loopmeter"] / dollars
        print(f"{'pooled':18} {name:10} saved {dollars / spend:5.1%}; loopmeter {lead:.2f}x")
    means = [statistics.mean(scores["loopmeter"].good_stopped) for scores in results]
    print(f"good runs stopped: {statistics.mean(means):.1%} on average, {max(means):.1%} at worst")
    to_beat = max(MIN_LEAD_OVER_STEP_CAP * saved["step cap"], saved["dollar cap"])
    return max(means) <= LIMIT and saved["loopmeter"] >= to_beat


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
