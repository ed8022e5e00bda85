#!/usr/bin/env python3
"""Measure the default policy on runs with outcomes, by source and by sensitivity.

RUNS is as for evaluate_tuning.py. A good run counts as stopped when the guard stops it before its
last step. The saving is the share of what failed runs spent that came after their stops.

With --thresholds it writes the good runs that each number of repeats stops, which a forecast of
described work uses.
"""

import argparse
import json
import math
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from evaluate_tuning import Run, call, load

SENSITIVITIES = (0.8, 1, 1.25, 1.5, 2)
# As in crates/cost/src/forecast/thresholds.rs.
THRESHOLDS = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50)
DEFAULT_REPEATS = 4


class Score(NamedTuple):
    good: int
    stopped: int
    saved: float

    def __str__(self) -> str:
        share = self.stopped / self.good
        return f"{self.stopped:3} of {self.good:4} good runs ({share:.2%}), {self.saved:5.1%} saved"


def ends(cli: str, runs: list[Run], sensitivity: float) -> list[tuple[Run, int]]:
    """Each run, with the last step that it takes."""
    with tempfile.NamedTemporaryFile("w") as policy:
        print(json.dumps({"sensitivity": sensitivity}), file=policy, flush=True)
        reports = call(cli, runs, "check", f"--policy={policy.name}", "--json")
    stops = [json.loads(line)["stop_step"] for line in reports.split("\n") if line]
    return [(run, stop or len(run.spent)) for run, stop in zip(runs, stops, strict=True)]


def score(cli: str, runs: list[Run], sensitivity: float) -> Score:
    ended = ends(cli, runs, sensitivity)
    good = [end < len(run.spent) for run, end in ended if run.success]
    failed = [(run.spent[end - 1], run.spent[-1]) for run, end in ended if not run.success]
    saved = sum(whole - part for part, whole in failed) / (sum(whole for _, whole in failed) or 1)
    return Score(len(good), sum(good), saved)


def pooled(scores: list[Score]) -> Score:
    """The saving is the mean over sources, so that no few long runs decide it."""
    good, stopped, saved = zip(*scores, strict=True)
    return Score(sum(good), sum(stopped), statistics.mean(saved))


def by_threshold(cli: str, sources: list[Path]) -> str:
    """A Rust expression: the good runs, and how many of them each threshold stops."""
    good, stopped = 0, [0] * len(THRESHOLDS)
    for path in sources:
        runs = [run for run in load(path) if run.success]
        good += len(runs)
        for index, repeats in enumerate(THRESHOLDS):
            # A later threshold stops only runs that an earlier one did.
            sensitivity = math.ceil(DEFAULT_REPEATS * 1e4 / repeats) / 1e4
            runs = [run for run, end in ends(cli, runs, sensitivity) if end < len(run.spent)] if runs else []
            stopped[index] += len(runs)
    return f"// Written by scripts/evaluate_detection.py --thresholds.\n({good}, {stopped})\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, metavar="RUNS")
    parser.add_argument("--cli", default="target/release/loopmeter")
    parser.add_argument("--skip", nargs="+", default=[], metavar="SOURCE")
    parser.add_argument("--thresholds", type=Path, metavar="FILE")
    args = parser.parse_args()
    paths = {path.name.split(".")[0]: path for path in sorted(args.runs.glob("*.jsonl.xz"))}
    paths = {name: path for name, path in paths.items() if name not in args.skip}
    if not paths:
        sys.exit(f"{args.runs} holds no source")
    if args.thresholds:
        args.thresholds.write_text(by_threshold(args.cli, list(paths.values())))
        return
    scores = []
    for name, path in paths.items():
        runs = list(load(path))
        scores.append({value: score(args.cli, runs, value) for value in SENSITIVITIES})
        print(f"{name:24} {scores[-1][1]}")
    for value in SENSITIVITIES:
        print(f"all, at sensitivity {value:<4} {pooled([source[value] for source in scores])}")


if __name__ == "__main__":
    main()
