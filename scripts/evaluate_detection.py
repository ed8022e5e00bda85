#!/usr/bin/env python3
"""Measure the default policy on runs with outcomes, by source and by sensitivity.

RUNS is as for evaluate_tuning.py. A good run counts as stopped when the guard stops it before its
last step. The saving is the share of what failed runs spent that came after their stops.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from evaluate_tuning import Run, call, load

SENSITIVITIES = (0.8, 1, 1.25, 1.5, 2)


class Score(NamedTuple):
    good: int
    stopped: int
    saved: float

    def __str__(self) -> str:
        return f"{self.stopped:3} of {self.good:4} good runs ({self.stopped / self.good:.2%}), {self.saved:5.1%} saved"


def score(cli: str, runs: list[Run], sensitivity: float) -> Score:
    with tempfile.NamedTemporaryFile("w") as policy:
        print(json.dumps({"sensitivity": sensitivity}), file=policy, flush=True)
        reports = call(cli, runs, "check", f"--policy={policy.name}", "--json")
    stops = [json.loads(line)["stop_step"] for line in reports.split("\n") if line]
    ends = [(run, stop or len(run.spent)) for run, stop in zip(runs, stops, strict=True)]
    good = [end < len(run.spent) for run, end in ends if run.success]
    failed = [(run.spent[end - 1], run.spent[-1]) for run, end in ends if not run.success]
    saved = sum(whole - part for part, whole in failed) / (sum(whole for _, whole in failed) or 1)
    return Score(len(good), sum(good), saved)


def pooled(scores: list[Score]) -> Score:
    """The saving is the mean over sources, so that no few long runs decide it."""
    good, stopped, saved = zip(*scores, strict=True)
    return Score(sum(good), sum(stopped), statistics.mean(saved))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, metavar="RUNS")
    parser.add_argument("--cli", default="target/release/loopmeter")
    parser.add_argument("--skip", nargs="+", default=[], metavar="SOURCE")
    args = parser.parse_args()
    paths = {path.name.split(".")[0]: path for path in sorted(args.runs.glob("*.jsonl.xz"))}
    scores = []
    for name, path in paths.items():
        if name not in args.skip:
            runs = list(load(path))
            scores.append({value: score(args.cli, runs, value) for value in SENSITIVITIES})
            print(f"{name:24} {scores[-1][1]}")
    if not scores:
        sys.exit(f"{args.runs} holds no source")
    for value in SENSITIVITIES:
        print(f"all, at sensitivity {value:<4} {pooled([source[value] for source in scores])}")


if __name__ == "__main__":
    main()
