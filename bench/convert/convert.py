"""Converts whole models with graftc, TICO and litert-torch, and runs what they write.

Every figure is of a whole process on warm files. Wall time suffers from whatever else the machine
does, so CPU time (user and system) is given beside it.
"""

from __future__ import annotations

import argparse
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

MODELS = ("resnet18", "mobilenet_v2", "minilm")
HERE = Path(__file__).resolve().parent
CONFORMANCE = HERE.parents[1] / "tests/conformance"
MIB = 1 << 20


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_bytes: int


def cost_of(command: Sequence[str | Path], timeout: float) -> Cost | None:
    """What one run of a command takes, or None if it fails."""
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    watchdog = threading.Timer(timeout, child.kill)
    watchdog.start()
    _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - started
    watchdog.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    cost = Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
    return None if child.returncode else cost


def median_cost(command: Sequence[str | Path], output: Path, runs: int, timeout: float) -> Cost:
    costs = []
    for _ in range(runs):
        output.unlink(missing_ok=True)
        if not (cost := cost_of(command, timeout)):
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
        costs.append(cost)
    return Cost(
        statistics.median(cost.wall for cost in costs),
        statistics.median(cost.cpu for cost in costs),
        max(cost.peak_bytes for cost in costs),
    )


def archive_of(model: str, cache: Path) -> tuple[Path, list[Path]]:
    """The plain export of one of the judge's models, and its inputs."""
    from corpus import find_groups

    (group,) = find_groups([CONFORMANCE / "cases"], ["models"], cache)
    if not group.ready(f"/{model}$", ["plain"]):
        export = [sys.executable, str(CONFORMANCE / "exporter.py"), f"--cache={cache}"]
        selection = [f"--containing=/{model}$", "--forms", "plain", "--", str(group.file)]
        subprocess.run([*export, *selection], check=True)
    trial = group.trial(model, "plain")
    return trial.model, trial.runs[0].inputs


def report_of(file: Path, inputs: Sequence[Path]) -> str:
    """Operator counts and run time. A process of its own survives a runtime that crashes."""
    if not file.exists():
        return "no file"
    command: list[str | Path] = [sys.executable, HERE / "run_file.py", file, *inputs]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return " ".join(done.stdout.split()) + (", does not run" if done.returncode else "")


def line(label: str, cost: Cost | None, remark: Callable[[Cost], str] = lambda _: "") -> None:
    if not cost:
        print(f"  {label:14} failed or ran out of time")
        return
    figures = f"{cost.wall:8.3f} s wall {cost.cpu:8.3f} s CPU {cost.peak_bytes / MIB:6.0f} MiB"
    print(f"  {label:14} {figures}  {remark(cost)}".rstrip(), flush=True)


def compare_with_litert_torch(
    model: str, ours: Path, inputs: Sequence[Path], options: argparse.Namespace
) -> None:
    theirs = ours.with_stem("theirs")
    command = [options.litert_torch, HERE / "with_litert_torch.py", model, theirs]
    line("litert-torch", cost_of(command, options.timeout))
    print(f"  its .tflite    {report_of(theirs, inputs)}")
    if theirs.exists():
        turns: list[str | Path] = [sys.executable, HERE / "take_turns.py", ours, theirs, *inputs]
        figures = subprocess.check_output(turns, text=True, stderr=subprocess.DEVNULL)
        print(f"  taking turns   {figures.strip()}", flush=True)


def measure(model: str, options: argparse.Namespace, scratch: Path) -> None:
    archive, inputs = archive_of(model, options.cache)
    print(f"{model}: {archive.stat().st_size / MIB:.0f} MiB")
    copy, circle, tflite, peer = (scratch / n for n in ("a", "a.circle", "a.tflite", "b.circle"))
    graftc = [options.graftc, "compile", archive, "--quiet", "-o"]

    copying = median_cost(["cp", "--reflink=never", archive, copy], copy, 5, options.timeout)
    ours = median_cost([*graftc, circle], circle, 5, options.timeout)
    line("cp", copying)
    line("graftc", ours, lambda _: f"the aim is 3 x cp + 0.1 s = {3 * copying.wall + 0.1:.3f} s")
    if not options.without_tico:
        line(
            "pt2-to-circle",
            cost_of([options.tico, "-i", archive, "-o", peer], options.timeout),
            lambda it: f"{it.wall / ours.wall:.0f} x our wall time, {it.cpu / ours.cpu:.0f} x CPU",
        )
    if options.without_running:
        return
    median_cost([*graftc, tflite], tflite, 1, options.timeout)
    print(f"  graftc .circle {report_of(circle, inputs)}")
    if not options.without_tico:
        print(f"  TICO .circle   {report_of(peer, inputs)}")
    print(f"  graftc .tflite {report_of(tflite, inputs)}", flush=True)
    if not options.without_litert_torch:
        compare_with_litert_torch(model, tflite, inputs, options)


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graft-judge"
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", default=MODELS, help="cases of tests/conformance/cases/models.py")
    add("--graftc", required=True, type=Path)
    add("--tico", required=True, type=Path)
    add("--litert-torch", required=True, type=Path, help="a Python that has it")
    add("--without-tico", action="store_true")
    add("--without-litert-torch", action="store_true")
    add("--without-running", action="store_true", help="only convert")
    add("--cache", type=Path, default=cache)
    add("--timeout", type=float, default=240, metavar="SECONDS")
    options = parser.parse_args()
    for model in options.models:
        with TemporaryDirectory(prefix="graft-bench-") as scratch:
            measure(model, options, Path(scratch))


if __name__ == "__main__":
    main()
