#!/usr/bin/env python3
"""Judge a graftc on PyTorch's own operator suite, `op_db`.

Each operator gets a seeded choice of its sample inputs. Their tensors become the inputs of an
exported model, and all else is fixed at export.

On a target an operator is crashed if any sample crashes, else wrong if any is wrong, else refused
if any is refused, else right. The exit status is 1 if any operator is wrong or crashed.
"""

from __future__ import annotations

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain, product

from corpus import FORMS, Run, Trial
from options import common_parser, judge_for
from sweeps.exemptions import exemption_for
from sweeps.op_db import Suite
from sweeps.workers import in_workers
from trial import ALL_TARGETS, TARGETS, Outcome
from verdict import Verdict

DTYPES = ("float32", "float16", "float64", "int64", "int32", "int16", "int8", "uint8", "bool")
COMPLEX_DTYPES = ("complex64", "complex128")
FAULTS = ("wrong", "crashed")


@dataclass(frozen=True)
class Result:
    """One sample on one target, or with the status "skipped" on none."""

    operator: str
    dtype: str
    target: str
    status: str
    reason: str
    call: str
    folder: str


def status_of(outcome: Outcome, dtype: str) -> tuple[str, str]:
    """The judge's verdict in our words. A file that onert cannot run breaks graftc's promise."""
    rule = exemption_for(outcome.case, dtype, outcome.target, outcome.reason)
    if outcome.verdict is Verdict.WRONG and rule:
        return "exempt", f"{rule.reason} ({outcome.reason})"
    words = {Verdict.PASS: "right", Verdict.REFUSED: "refused", Verdict.CRASH: "crashed"}
    words[Verdict.UNJUDGED] = "unjudged"
    return words.get(outcome.verdict, "wrong"), outcome.reason


def results_of(options: argparse.Namespace, dtype: str, name: str) -> list[Result]:
    results = []
    for sample, folder in options.suite.samples(name, dtype, options.samples):
        where = sample.call, str(folder)
        if sample.skipped:
            results.append(Result(name, dtype, "", "skipped", sample.skipped, *where))
            continue
        run = Run(
            [folder / f"input_{i}.npy" for i in range(sample.inputs)],
            [folder / f"output_{i}.npy" for i in range(sample.outputs)],
        )
        trial = Trial(name, options.form, folder / "model.pt2", [run], sample.tolerance, {}, [])
        for target in options.targets:
            status = status_of(options.judge(target, trial), dtype)
            results.append(Result(name, dtype, target, *status, *where))
    return results


def record_of(result: Result) -> dict[str, object]:
    return asdict(result) | {"acceptable": result.status not in FAULTS}


def summary(results: Sequence[Result], targets: Sequence[str]) -> str:
    """What was skipped and exempted, and last each target's operators by their worst sample."""
    seen: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for result in results:
        seen[result.target][result.operator].add(result.status)
    judged = {result.operator for result in results if result.target}
    causes = {r.operator: r.reason.split(":")[0] for r in results if r.operator not in judged}
    skipped = ", ".join(f"{n} {cause}" for cause, n in Counter(causes.values()).most_common())
    samples = {result.folder for result in results if result.target}
    exempt = {result.operator for result in results if result.status == "exempt"}

    def tally(target: str) -> str:
        order = ("crashed", "wrong", "refused", "unjudged")
        worst = Counter(next((s for s in order if s in x), "right") for x in seen[target].values())
        return f"{target} {'/'.join(str(worst[s]) for s in ('right', *reversed(order)))}"

    return (
        f"{len(causes)} operators skipped: {skipped or 'none'}\n"
        f"{len(judged)} operators judged on {len(samples)} samples, {len(exempt)} with exemptions\n"
        f"operators fully right/unjudged/refused/wrong/crashed: {', '.join(map(tally, targets))}"
    )


def parse_options() -> argparse.Namespace:
    parser = common_parser(__doc__)
    add = parser.add_argument
    add("--targets", nargs="*", choices=ALL_TARGETS, default=TARGETS, help="with none, only export")
    add("--dtypes", nargs="+", choices=[*DTYPES, *COMPLEX_DTYPES], default=["float32"])
    add("--form", choices=FORMS, default="plain")
    add("--samples", type=int, default=2, metavar="N", help="for each operator and dtype")
    add("--share", type=float, default=1, help="of the pairs of an operator and a dtype, by --seed")
    add("--seed", type=int, default=0)
    add("--harder", action="store_true", help="take op_db's reference inputs: huge, tiny, NaN")
    add("-k", default="", metavar="REGEX", help="only operators with this in their name")
    options = parser.parse_args()
    if options.samples < 1:
        parser.error("--samples must be at least 1")
    options.judge = judge_for(parser, options, options.targets)
    options.suite = Suite(options.cache, options.seed, options.harder, options.form)
    return options


def main() -> int:
    options = parse_options()
    names = [name for name in options.suite.names() if re.search(options.k, name)]
    draw = random.Random(options.seed).random
    chosen = [pair for pair in product(options.dtypes, names) if draw() < options.share]
    results = []
    for result in chain.from_iterable(in_workers(partial(results_of, options), chosen, options.jobs)):
        results.append(result)
        if result.status in FAULTS:
            print(f"{result.status} {result.target} {result.call}: {result.reason}", flush=True)
    if options.json:
        options.json.write_text(json.dumps([record_of(r) for r in results if r.target], indent=1))
    print(summary(results, options.targets))
    statuses = {result.status for result in results}
    return int(bool(statuses & set(FAULTS)) or (bool(options.targets) and "right" not in statuses))


if __name__ == "__main__":
    raise SystemExit(main())
