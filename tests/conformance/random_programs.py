#!/usr/bin/env python3
"""Judge a graftc on random PyTorch programs that are aimed at its passes, and shrink what fails.

A program depends only on its seed. It grows a line at a time; a line is dropped if PyTorch rejects
it at any of the sizes, or if rounding errors could show in its result. The exit status is 1 if any
program is wrong or crashes.
"""

from __future__ import annotations

import argparse
import json
import logging
import warnings
from contextlib import redirect_stderr
from dataclasses import asdict
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from corpus import HERE, Trial, runs_in
from options import common_parser, judge_for
from sweeps.moves import generate
from sweeps.program import Program, export
from sweeps.shrink import shrink
from sweeps.store import home, kept
from sweeps.workers import in_workers
from trial import ALL_TARGETS, TARGETS, Outcome, summary
from verdict import Verdict

FAULTS = (Verdict.WRONG, Verdict.CRASH, Verdict.NO_KERNEL)
SOURCES = [HERE / f"sweeps/{name}.py" for name in ("program", "draft", "moves")]


def exported(program: Program, folder: Path) -> dict[str, Any]:
    """What a trial needs to know. It has no runs if torch cannot export the program rightly."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with redirect_stderr(StringIO()):
            return {"runs": export(program, folder), "tolerance": program.tolerance}
    except Exception:  # noqa: BLE001 - whatever torch raises, the program is not ours
        return {"runs": [], "tolerance": 0}


def trial_in(folder: Path, facts: dict[str, Any]) -> Trial:
    runs = runs_in(folder, facts["runs"])
    return Trial(folder.name, "", folder / "model.pt2", runs, facts["tolerance"], {}, [])


def explain(program: Program, outcome: Outcome, options: argparse.Namespace) -> str:
    """The smallest program found that has the same verdict, with the judge's reason for it."""
    reasons = {program: outcome.reason}

    def fails(candidate: Program) -> bool:
        with TemporaryDirectory(prefix="graft-program-") as scratch:
            trial = trial_in(Path(scratch), exported(candidate, Path(scratch)))
            if not trial.runs:
                return False
            again = options.judge(outcome.target, trial)
        reasons[candidate] = again.reason
        return again.verdict is outcome.verdict

    small = shrink(program, fails, options.shrink)
    return f"{small}\n# {outcome.target}: {reasons[small]}\n"


def outcomes_of(options: argparse.Namespace, seed: int) -> tuple[list[Outcome], str]:
    """The outcome on each target, and the program behind the first fault."""
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    folder = home(options.cache, "random", *SOURCES) / f"seed-{seed}"
    trial = trial_in(folder, kept(folder / "case.json", lambda: exported(generate(seed), folder)))
    outcomes = [options.judge(target, trial) for target in options.targets if trial.runs]
    fault = next((outcome for outcome in outcomes if outcome.verdict in FAULTS), None)
    return outcomes, explain(generate(seed), fault, options) if fault else ""


def parse_options() -> argparse.Namespace:
    parser = common_parser(__doc__)
    add = parser.add_argument
    add("--targets", nargs="+", choices=ALL_TARGETS, default=TARGETS)
    add("--seed", type=int, nargs="+", default=[0], help="of the first program; may be several")
    add("--count", type=int, default=100, metavar="N", help="programs from each seed on")
    add("--shrink", type=int, default=40, metavar="N", help="tries for each fault")
    options = parser.parse_args()
    options.judge = judge_for(parser, options, options.targets)
    return options


def main() -> int:
    options = parse_options()
    seeds = [(first + i,) for first in options.seed for i in range(options.count)]
    judged, skipped = [], 0
    for outcomes, program in in_workers(partial(outcomes_of, options), seeds, options.jobs):
        judged += outcomes
        skipped += not outcomes
        for outcome in outcomes:
            if not outcome.acceptable:
                print(f"{outcome.verdict} {outcome.target} {outcome.case}: {outcome.reason}")
        print(program, end="", flush=True)
    if options.json:
        records = [asdict(o) | {"acceptable": o.verdict not in FAULTS} for o in judged]
        options.json.write_text(json.dumps(records, indent=1))
    print(f"{skipped} programs skipped, which torch cannot export rightly")
    for target in options.targets:
        print(summary(target, judged))
    verdicts = {outcome.verdict for outcome in judged}
    return int(bool(verdicts & set(FAULTS)) or Verdict.PASS not in verdicts)


if __name__ == "__main__":
    raise SystemExit(main())
