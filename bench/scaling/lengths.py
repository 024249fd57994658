"""Measures what ten times the elements cost in the runtimes, for operators that index or sort."""

from __future__ import annotations

import argparse
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from workloads import AGAINST_EAGER, OPERATORS, Workload

sys.path.append(str(Path(__file__).parents[1] / "convert"))
from run_file import in_litert, in_onert

ENDINGS = {"litert": ".tflite", "onert": ".circle", "vulkan": ".gvk", "evaluator": ".graft"}


def milliseconds(run: Callable[[], Any], seconds: float) -> float:
    """The least CPU time of a run, among at least three."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds:
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def in_graftc(graftc: Path, file: Path, inputs: list[Any]) -> float:
    """The median that `graftc run` prints, which is wall time."""
    command: list[str | Path] = [graftc, "run", file, "--quiet", "--repeat", "5"]
    for i, array in enumerate(inputs):
        np.save(path := file.with_name(f"input_{i}.npy"), array)
        command += ["--input", path]
    return float(subprocess.check_output(command, text=True).split()[-1])


def times_of(work: Workload, runtimes: list[str], options: argparse.Namespace) -> list[float]:
    program = torch.export.export(work, work.inputs, dynamic_shapes=work.dynamic)
    inputs = [tensor.numpy() for tensor in work.inputs]
    times = []
    with TemporaryDirectory(prefix="graft-bench-") as folder:
        torch.export.save(program, archive := Path(folder, "model.pt2"))
        for runtime in runtimes:
            file = archive.with_suffix(ENDINGS[runtime])
            subprocess.run([options.graftc, "compile", archive, "-o", file, "--quiet"], check=True)
            load = {"litert": in_litert, "onert": in_onert}.get(runtime)
            times.append(
                milliseconds(load(file, inputs), options.seconds)
                if load
                else in_graftc(options.graftc, file, inputs)
            )
    return times


def compare_lengths(name: str, options: argparse.Namespace) -> None:
    short, long = (
        times_of(OPERATORS[name](factor * options.elements), options.runtimes, options)
        for factor in (1, 10)
    )
    for runtime, few, many in zip(options.runtimes, short, long, strict=True):
        print(f"{name:22}{runtime:10}{few:8.3f} ->{many:9.3f} ms {many / few:5.1f}x", flush=True)


def compare_with_eager(name: str, options: argparse.Namespace) -> None:
    work = AGAINST_EAGER[name]()
    (ours,) = times_of(work, ["litert"], options)
    eager = milliseconds(lambda: work(*work.inputs), options.seconds)
    print(
        f"{name:22}litert    {ours:8.3f} ms, eager {eager:.3f} ms {ours / eager:5.1f}x", flush=True
    )


def main() -> None:
    names = [*OPERATORS, *AGAINST_EAGER]
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--graftc", required=True, type=Path)
    add("--operators", nargs="+", choices=names, default=names)
    add("--runtimes", nargs="+", choices=ENDINGS, default=list(ENDINGS))
    add("--elements", type=int, default=5000, help="of the shorter axis")
    add("--seconds", type=float, default=0.2, help="of runs, of which the quickest counts")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    print(f"{options.elements} -> {10 * options.elements} elements")
    for name in options.operators:
        (compare_lengths if name in OPERATORS else compare_with_eager)(name, options)


if __name__ == "__main__":
    main()
