"""A small PyTorch program as text, its eager run and its export."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from compare import difference

SIZES = ((7, 11), (4, 6), (1, 13))
"""Values of the dynamic extents `n` and `m`. A program is exported at the first."""
MOST = 6000
"""Elements in a tensor."""


@dataclass(frozen=True)
class Leaf:
    """An input `x<i>` or a buffer `c<i>`. `fill` makes it, and `{}` there stands for its shape."""

    name: str
    shape: tuple[int | str, ...]
    fill: str

    @property
    def source(self) -> str:
        return self.fill.format(listed(self.shape))


@dataclass(frozen=True)
class Program:
    leaves: tuple[Leaf, ...] = ()
    lines: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    core: bool = False
    """Whether it is exported after `run_decompositions()`."""

    @property
    def inputs(self) -> list[Leaf]:
        return [leaf for leaf in self.leaves if leaf.name.startswith("x")]

    @property
    def sizes(self) -> Sequence[tuple[int, int]]:
        dynamic = any(isinstance(extent, str) for x in self.inputs for extent in x.shape)
        return SIZES if dynamic else SIZES[:1]

    @property
    def tolerance(self) -> float:
        return 5e-3 if any("half" in line for line in self.lines) else 1e-4

    def forward(self, result: str = "") -> str:
        head = f"def forward({', '.join(['self', *(x.name for x in self.inputs)])}):"
        return "\n    ".join([head, *self.lines, f"return {result or listed(self.outputs)}"])

    def __str__(self) -> str:
        leaves = (f"{leaf.name} = {leaf.source}" for leaf in self.leaves)
        return "\n".join([*leaves, self.forward(), *(["# core form"] if self.core else [])])


def listed(items: Sequence[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def _shaken(tensor: Any) -> Any:
    """The tensor with errors of the size that rounding leaves."""
    import torch

    return tensor * (1 + 2e-6 * torch.randn_like(tensor)) if tensor.is_floating_point() else tensor


def _namespace(noisy: bool = False) -> dict[str, Any]:
    """A norm magnifies the error of a mean. Noise in the leaves misses that in a row of copies."""
    import torch

    functional = SimpleNamespace(**vars(torch.nn.functional))
    for name in ("layer_norm", "group_norm", "instance_norm") if noisy else ():
        norm = getattr(functional, name)
        setattr(functional, name, lambda x, *a, norm=norm, **k: norm(_shaken(x), *a, **k))
    return {"torch": torch, "F": functional if noisy else torch.nn.functional}


@lru_cache(maxsize=256)
def _tensor(leaf: Leaf, size: tuple[int, int], noisy: bool) -> Any:
    import torch

    torch.default_generator.manual_seed(zlib.crc32(repr(leaf).encode()))
    made = eval(leaf.source, _namespace() | dict(zip("nm", size)))
    return _shaken(made) if noisy else made


def _parts(program: Program, size: tuple[int, int], noisy: bool = False) -> tuple[Any, Any]:
    """Fresh inputs, and fresh buffers by name."""
    made = {leaf.name: _tensor(leaf, size, noisy).clone() for leaf in program.leaves}
    return tuple(made.pop(x.name) for x in program.inputs), made


def _function(source: str, noisy: bool = False) -> Callable[..., Any]:
    exec(source, space := _namespace(noisy))
    return space["forward"]


def evaluate(program: Program, size: tuple[int, int], noisy: bool = False) -> dict[str, Any]:
    """Every variable at the end of an eager run."""
    inputs, buffers = _parts(program, size, noisy)
    variables = _function(program.forward("locals()"), noisy)(SimpleNamespace(**buffers), *inputs)
    if any(buffer._version for buffer in buffers.values()):
        raise ValueError("it writes to a buffer")
    return {name: value for name, value in variables.items() if name != "self"}


def sound_values(program: Program) -> list[dict[str, Any]]:
    """The variables at each size. Raises unless all are small, finite and well conditioned."""
    runs = [evaluate(program, size) for size in program.sizes]
    for run, size in zip(runs, program.sizes):
        last = next(reversed(run))
        if not 0 < runs[0][last].numel() <= MOST or run[last].ndim > 6:
            raise ValueError("it is empty or large")
        if not (run[last].double().abs() < 1e4).all():
            raise ValueError("it is huge or NaN")
        shaken = evaluate(program, size, noisy=True)[last]
        if difference(shaken.numpy(), run[last].numpy(), program.tolerance / 3):
            raise ValueError("it is ill conditioned")
    return runs


def without_unused_leaves(program: Program, more: str = "") -> Program:
    """Drop the leaves that neither the program nor a further line names, but for the first."""
    used = set(re.findall(r"\w+", " ".join([*program.lines, *program.outputs, more])))
    kept = (leaf for leaf in program.leaves if leaf.name in used or leaf is program.leaves[0])
    return replace(program, leaves=tuple(kept))


def export(program: Program, folder: Path) -> list[tuple[int, int]]:
    """Save a program, with a run for each size at which the export agrees with eager PyTorch.

    Returns the numbers of inputs and outputs of each run.
    """
    import torch

    from exporter import save_tensors
    from parts import net

    inputs, buffers = _parts(program, SIZES[0])
    module = net(_function(program.forward()), **buffers).eval()
    auto = torch.export.Dim.AUTO
    dynamic = [{i: auto for i, s in enumerate(x.shape) if s in ("n", "m")} for x in program.inputs]
    exported = torch.export.export(module, inputs, dynamic_shapes=dynamic)
    if program.core:
        exported = exported.run_decompositions()
    torch.export.save(exported, folder / "model.pt2")
    replay = exported.module()
    runs: list[tuple[int, int]] = []
    for size in program.sizes:
        wanted = module(*_parts(program, size)[0])
        try:
            torch.testing.assert_close(replay(*_parts(program, size)[0]), wanted)
        except Exception:  # The export's guards rule this size out, or torch is at fault.
            if not runs:
                raise
            continue
        given = save_tensors(_parts(program, size)[0], folder / f"run_{len(runs)}/input")
        runs.append((given, save_tensors(wanted, folder / f"run_{len(runs)}/output")))
    return runs
