"""Runs two .tflite files in turn on one core, and prints the best CPU time of each."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from run_file import in_litert

ROUNDS = 100


def milliseconds(run: Callable[[], object]) -> float:
    started = time.process_time()
    run()
    return 1000 * (time.process_time() - started)


def main() -> None:
    ours, theirs, *files = map(Path, sys.argv[1:])
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    inputs = [np.load(file) for file in files]
    runs = [in_litert(file, inputs) for file in (ours, theirs)]
    rounds = [[milliseconds(run) for run in runs] for _ in range(ROUNDS)]
    our_best, their_best = np.min(rounds, axis=0)
    print(f"ours {our_best:.2f} ms, theirs {their_best:.2f} ms, {their_best / our_best:.2f} x")


if __name__ == "__main__":
    main()
