"""Times loops in LiteRT and onert beside eager PyTorch, in CPU time on one thread."""

from __future__ import annotations

import argparse
import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray
from torch import Tensor, nn
from torch._higher_order_ops import scan

from nnfw import Session

Side = tuple[Callable[[], object], NDArray[Any]]
"""What runs the model once more, and its first result."""

WIDTH = 40


class Layers(nn.Module):
    def __init__(self, kind: type[nn.LSTM | nn.GRU]) -> None:
        super().__init__()
        self.layers = kind(WIDTH, 128, 2, bidirectional=True)

    def forward(self, x: Tensor) -> Any:
        return self.layers(x)[0]


class Smoothing(nn.Module):
    def forward(self, x: Tensor) -> Any:
        def step(level: Tensor, row: Tensor) -> tuple[Tensor, Tensor]:
            return level * 0.9 + row * 0.1, row - level

        return scan(step, torch.zeros(1, WIDTH), x)[1]


def in_litert(file: Path, x: NDArray[Any]) -> Side:
    interpreter = Interpreter(str(file), num_threads=1)
    slot = interpreter.get_input_details()[0]["index"]
    interpreter.resize_tensor_input(slot, x.shape)
    interpreter.allocate_tensors()

    def run() -> Any:
        interpreter.set_tensor(slot, x)
        interpreter.invoke()
        return interpreter.get_tensor(interpreter.get_output_details()[0]["index"])

    return run, run()


def in_onert(file: Path, x: NDArray[Any]) -> Side:
    session = Session(file)
    return session.run_again, session.run([x])[0]


def compile_files(graftc: Path, model: nn.Module, x: Tensor, dynamic: Any, stem: Path) -> None:
    archive = stem.with_suffix(".pt2")
    torch.export.save(torch.export.export(model, (x,), dynamic_shapes=dynamic), archive)
    for suffix in (".tflite", ".circle"):
        command: list[str | Path] = [graftc, "compile", archive, "-q", "-o"]
        subprocess.run([*command, stem.with_suffix(suffix)], check=True)


def milliseconds(run: Callable[[], object]) -> float:
    """After another run, which fills the caches."""
    run()
    start = time.process_time()
    run()
    return 1e3 * (time.process_time() - start)


def race(stem: Path, x: Tensor, rounds: int, eager: nn.Module | None = None) -> dict[str, float]:
    """The sides take turns, and each keeps its best round."""
    sides = {
        "LiteRT": in_litert(stem.with_suffix(".tflite"), x.numpy()),
        "onert": in_onert(stem.with_suffix(".circle"), x.numpy()),
    }
    if eager is not None:
        sides["eager"] = (lambda: eager(x), eager(x).numpy())
    for _, result in sides.values():
        np.testing.assert_allclose(result, sides["LiteRT"][1], atol=1e-5)
    times = [{name: milliseconds(run) for name, (run, _) in sides.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in sides}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graftc", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    torch.manual_seed(0)

    with TemporaryDirectory(prefix="graft-loops-") as scratch:
        stem = Path(scratch) / "model"
        for kind in (nn.LSTM, nn.GRU):
            model, x = Layers(kind).eval(), torch.randn(300, 1, WIDTH)
            compile_files(options.graftc, model, x, None, stem)
            best = race(stem, x, options.rounds, model)
            ratios = (f"{name} {ms:.1f} ms ({ms / best['eager']:.2f})" for name, ms in best.items())
            print(f"{kind.__name__}, 300 steps:", ", ".join(ratios), flush=True)

        dynamic = ({0: torch.export.Dim("steps")},)
        compile_files(options.graftc, Smoothing(), torch.randn(9, 1, WIDTH), dynamic, stem)
        few, many = (race(stem, torch.randn(steps, 1, WIDTH), 3) for steps in (5_000, 50_000))
        growth = (f"{name} {few[name]:.1f} to {many[name]:.1f} ms" for name in few)
        print("scan, from 5,000 to 50,000 steps:", ", ".join(growth))


if __name__ == "__main__":
    main()
