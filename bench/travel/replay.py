"""Times the packed models beside ncnn, and judges the packed cases on the best device."""

from __future__ import annotations

import argparse
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from corpus import Trial
from graftc import Graftc, validation_layer_installed
from memo import Memo
from trial import Judge, summary

GRAFTC = Path("graftc").absolute()


def judge(trials: list[Trial], profile: str, jobs: int) -> bool:
    graftc = Graftc(GRAFTC, 300, profile, validates=validation_layer_installed())
    with ThreadPoolExecutor(jobs) as pool:
        outcomes = list(pool.map(partial(Judge(graftc, Memo(None)), "vulkan"), trials))
    for outcome in outcomes:
        if not outcome.acceptable:
            print(f"{outcome.verdict:11} {outcome.case}: {outcome.reason}")
    layer = "with" if graftc.validates else "without"
    print(f"{profile}, {layer} the validation layer, {summary('vulkan', outcomes)}", flush=True)
    return all(outcome.acceptable for outcome in outcomes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--every", type=int, default=1, metavar="N", help="judge only every Nth case")
    add("--jobs", type=int, default=min(8, os.cpu_count() or 1), metavar="N")
    add("--device", default="0", metavar="N", help="the one to time, from the list of devices")
    add("--rounds", default="5", metavar="N", help="turns that each side gets")
    options = parser.parse_args()

    timing = [sys.executable, "-B", "python/side_by_side.py", f"--graftc={GRAFTC}", "--packed=."]
    timing += [f"--device={options.device}", f"--rounds={options.rounds}"]
    is_right = subprocess.run(timing, check=False).returncode == 0
    trials = pickle.loads(Path("cases.pickle").read_bytes())[:: options.every]
    for profile in ("portable", "native"):
        is_right &= judge(trials, profile, options.jobs)
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())
