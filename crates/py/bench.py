"""Times a step from Python, with unwedge beside it, on the steps that the Rust benchmark wrote."""

import json
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

import psutil
import unwedge
from unwedge.adapters.generic import turn_from_command

from loopmeter import Guard, Step

# unwedge keeps every turn, and slows as they add up, so it gets short runs.
UNWEDGE_RUN = 100
UNWEDGE_RUNS = 20


def time_loopmeter(policy: str, steps: list[Step], rounds: int) -> None:
    guard = Guard(json.loads(policy))
    times, memory = [], []
    for _ in range(rounds):
        start = perf_counter()
        for step in steps:
            guard.before_model()
            guard.after_step(step)
        times.append((perf_counter() - start) * 1e6 / len(steps))
        memory.append(psutil.Process().memory_info().rss / 1e6)
    print(
        f"Python   {median(times):7.1f} µs a step; {memory[4]:.1f} MB after {5 * len(steps)} steps, "
        f"{memory[-1]:.1f} MB after {guard.metrics().steps}"
    )


def time_unwedge(steps: list[Step]) -> None:
    calls = [call for step in steps[: UNWEDGE_RUN * UNWEDGE_RUNS] for call in step["calls"] or ()]
    texts = [(f"{call['name']} {call['arguments']}", str(call["result"])) for call in calls]
    whole, deciding = [], []
    for run in range(UNWEDGE_RUNS):
        guard = unwedge.Guard("Read the code.", provider=None)
        start = perf_counter()
        turns = [
            turn_from_command(index, *text)
            for index, text in enumerate(texts[run * UNWEDGE_RUN : (run + 1) * UNWEDGE_RUN], 1)
        ]
        read = perf_counter()
        for turn in turns:
            guard.on_turn(turn)
        whole.append((perf_counter() - start) * 1e6 / UNWEDGE_RUN)
        deciding.append((perf_counter() - read) * 1e6 / UNWEDGE_RUN)
    print(f"unwedge  {median(whole):7.1f} µs a step, {median(deciding):.1f} of them in Guard.on_turn")


if __name__ == "__main__":
    work = json.loads(Path(sys.argv[1]).read_bytes())
    time_loopmeter(work["policy"], work["steps"], work["rounds"])
    time_unwedge(work["steps"])
