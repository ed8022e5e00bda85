#!/usr/bin/env python3
"""Show what differs between two builds of `loopmeter` on every run of a corpus.

`./dev compare` builds both and calls this. It prints a line for each run whose stop, findings or
waste changed, and then the totals. Exits 1 when any run changed.
"""

import argparse
import json
import subprocess
import sys
from typing import NamedTuple

OUTCOMES = {True: "good", False: "failed", None: "unlabelled"}


class Result(NamedTuple):
    success: bool | None
    steps: int
    stop: int | None
    loops: tuple[str, ...]
    wasted_steps: int

    def __str__(self) -> str:
        stop = f"stop at {self.stop} of {self.steps}" if self.stop else "no stop"
        return ", ".join([stop, *self.loops, f"{self.wasted_steps} wasted"])


def check(cli: str, paths: list[str]) -> dict[str, Result]:
    done = subprocess.run([cli, "check", "--json", *paths], stdout=subprocess.PIPE, check=False)
    results: dict[str, Result] = {}
    for report in map(json.loads, done.stdout.splitlines()):
        loops = [finding for finding in report["findings"] if finding["code"] != "budget"]
        name = report["id"]
        while name in results:
            name += "'"
        results[name] = Result(
            report["success"],
            report["steps"],
            report["stop_step"],
            tuple(f"{loop['code']} {loop['first_step']}-{loop['last_step']}" for loop in loops),
            sum(loop["wasted_steps"] for loop in loops),
        )
    if not results:
        sys.exit(f"{cli} read no runs")
    return results


def totals(results: dict[str, Result]) -> str:
    stopped = [result for result in results.values() if result.stop]
    good = sum(result.success is True for result in stopped)
    wasted = sum(result.wasted_steps for result in results.values())
    return f"{len(stopped)} of {len(results)} runs stopped, {good} of them good; {wasted} steps wasted"


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", help="the earlier build")
    parser.add_argument("after", help="the later build")
    parser.add_argument("paths", nargs="+", metavar="PATH")
    args = parser.parse_args()
    before, after = check(args.before, args.paths), check(args.after, args.paths)
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    for name in changed:
        outcome = OUTCOMES[(after.get(name) or before[name]).success]
        print(f"{name!r} ({outcome}): {before.get(name, 'not read')} -> {after.get(name, 'not read')}")
    print(f"before: {totals(before)}\nafter:  {totals(after)}\n{len(changed)} changed")
    return bool(changed)


if __name__ == "__main__":
    sys.exit(main())
