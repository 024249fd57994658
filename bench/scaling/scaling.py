"""Measures what ten times the layers cost: CPU time and peak memory of `graftc compile`."""

import argparse
import os
import subprocess
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from models import MODELS, write_model

FORMATS = (".circle", ".gvk")


def cost_of(command: list[str | Path]) -> tuple[float, float]:
    """Seconds of CPU time, and MiB."""
    child = subprocess.Popen(command)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def generate(model: str, layers: int, folder: Path) -> Path:
    """In a process of its own, since a child's peak memory starts at its parent's."""
    path = folder / f"{model}_{layers}.graft"
    writer = Process(target=write_model, args=(model, layers, path))
    writer.start()
    writer.join()
    return path


def measure(model: str, options: argparse.Namespace, folder: Path) -> None:
    sources = [generate(model, factor * options.layers, folder) for factor in (1, 10)]
    for ending in options.formats:
        command = [options.graftc, "compile", "--quiet", "-o", folder / f"out{ending}"]
        (time, memory), (more_time, more_memory) = (
            min(cost_of([*command, source]) for _ in range(options.runs)) for source in sources
        )
        print(
            f"{model:9}{ending:8}{time:7.3f} ->{more_time:7.3f} s {more_time / time:5.1f}x"
            f"{memory:7.0f} ->{more_memory:5.0f} MiB {more_memory / memory:5.1f}x",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--graftc", required=True, type=Path)
    add("--models", nargs="+", choices=MODELS, default=list(MODELS))
    add("--formats", nargs="+", choices=(*FORMATS, ".tflite", ".graft"), default=FORMATS)
    add("--layers", type=int, default=200, help="of the smaller model")
    add("--runs", type=int, default=3, help="of which the quickest counts")
    options = parser.parse_args()
    print(f"{options.layers} -> {10 * options.layers} layers")
    for model in options.models:
        with TemporaryDirectory(prefix="graft-bench-") as folder:
            measure(model, options, Path(folder))


if __name__ == "__main__":
    main()
