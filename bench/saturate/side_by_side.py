"""Runs graft and egglog in turn on each workload, and prints the best of each beside the other."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

TURNS = 5


@dataclass
class Run:
    nodes: list[int]
    seconds: float
    megabytes: float
    extraction: float = 0


def measure(*command: str) -> Run:
    counts, *figures = subprocess.check_output(command, text=True).splitlines()
    return Run([int(count) for count in counts.split()], *map(float, figures))


def best(runs: list[Run]) -> Run:
    if any(run.nodes != runs[0].nodes for run in runs):
        raise SystemExit("two runs of one program made different counts of nodes")
    return min(runs, key=lambda run: run.seconds)


def compare(program: str, workload: str) -> tuple[int, float, float]:
    """Returns the nodes at the end, and egglog's time and memory over ours."""
    peer = str(Path(__file__).with_name("egglog_side.py"))
    turns = [(measure(program, workload), measure(sys.executable, peer, workload)) for _ in range(TURNS)]
    ours, theirs = (best(list(runs)) for runs in zip(*turns, strict=True))
    for name, run in (("graft", ours), ("egglog", theirs)):
        print(f"{workload}, {name}: {run.seconds:.3f} s, {run.megabytes:.0f} MB, nodes", *run.nodes)
    if ours.nodes != theirs.nodes:
        raise SystemExit(f"{workload}: the counts of nodes differ")
    speed, memory = theirs.seconds / ours.seconds, theirs.megabytes / ours.megabytes
    print(f"{workload}: speed {speed:.2f}, memory {memory:.2f}; graft then extracts in {ours.extraction:.3f} s")
    return ours.nodes[-1], speed, memory


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # One core for both.
    compare(sys.argv[1], "sum")
    nodes, speed, memory = compare(sys.argv[1], "math")
    print(f"nodes {nodes} speed {speed:.2f} memory {memory:.2f}")


if __name__ == "__main__":
    main()
