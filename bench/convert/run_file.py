"""Prints the operator counts of a .circle or .tflite file, and how long its runtime takes."""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from flatfile import FlatFile

RUNS = 7


def in_onert(file: Path, inputs: list[Any]) -> Callable[[], Any]:
    from nnfw import Session

    session = Session(file)
    outputs = session.run(inputs)
    # The session writes to the memory of `outputs`, which must therefore stay.
    return lambda: (outputs, session.run_again())


def in_litert(file: Path, inputs: list[Any]) -> Callable[[], Any]:
    """The inputs are cast, since litert-torch's files take int32 for int64."""
    from ai_edge_litert.interpreter import Interpreter

    interpreter = Interpreter(str(file), num_threads=1)
    slots = [detail["index"] for detail in interpreter.get_input_details()]
    for slot, array in zip(slots, inputs, strict=True):
        interpreter.resize_tensor_input(slot, array.shape)
    interpreter.allocate_tensors()
    for slot, array in zip(slots, inputs, strict=True):
        interpreter.set_tensor(slot, array.astype(interpreter.tensor(slot)().dtype))
    interpreter.invoke()
    return interpreter.invoke


def main() -> None:
    file, *files = map(Path, sys.argv[1:])
    operators = FlatFile.read(file).operators
    print(f"{operators.total()} operators, {operators['TRANSPOSE']} TRANSPOSE", flush=True)
    inputs = [np.load(input_file) for input_file in files]
    runtime, load = ("onert", in_onert) if file.suffix == ".circle" else ("LiteRT", in_litert)
    run = load(file, inputs)
    walls, cpus = [], []
    for _ in range(RUNS):
        wall, cpu = time.perf_counter(), time.process_time()
        run()
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
    print(
        f"- {runtime} {statistics.median(walls):.1f} ms wall, {statistics.median(cpus):.1f} ms CPU"
    )


if __name__ == "__main__":
    main()
