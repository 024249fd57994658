"""A random program while it grows."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from sweeps.program import Leaf, Program, listed, sound_values

Item = TypeVar("Item")
Shape = Sequence[int | str]


@dataclass(frozen=True)
class Value:
    """A variable. A dynamic extent is the source text that reads it."""

    name: str
    shape: tuple[int | str, ...]
    dtype: str

    def __str__(self) -> str:
        return self.name

    @property
    def rank(self) -> int:
        return len(self.shape)


class Draft:
    """A program while it grows, and the choices that moves are made of."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.program = Program(core=self.chance(0.12))
        self.values: list[Value] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def any(self, *options: Item) -> Item:
        return self.random.choice(options)

    def upto(self, low: int, high: int) -> int:
        return self.random.randint(low, high)

    def axis(self, v: Value, extra: int = 0) -> int:
        return self.upto(-v.rank - extra, v.rank + extra - 1)

    def pick(self, real: bool = False, ranks: Sequence[int] = range(7)) -> Value:
        """Mostly the latest variable that fits, so that chains form."""
        fit = [v for v in self.values if v.rank in ranks and (not real or "float" in v.dtype)]
        return fit[-1] if self.chance(0.75) else self.any(*fit)

    def leaf(self, shape: Shape, fill: str = "float32", kind: str = "c") -> str:
        """A new buffer or input, filled as a dtype's name or as an expression says."""
        fills = {"float32": "torch.randn({})", "bool": "(torch.rand({}) < 0.5)"}
        fills |= {"float16": "torch.randn({})", "uint8": "torch.randint(0, 256, {}).byte()"}
        if "{" not in fill:
            fill = fills.get(fill, f"torch.randint(-6, 7, {{}}, dtype=torch.{fill})")
        if not self.values:
            kind = "x"
        elif any(isinstance(extent, str) for extent in shape):
            raise ValueError("a later leaf has fixed extents")
        number = 1 + max((int(leaf.name[1:]) for leaf in self.program.leaves), default=-1)
        leaf = Leaf(f"{kind}{number}", tuple(shape), fill)
        self.program = replace(self.program, leaves=(*self.program.leaves, leaf))
        return leaf.name if kind == "x" else f"self.{leaf.name}"

    def weight(self, *shape: int | str) -> str:
        return self.leaf(shape, "torch.randn({}) / 2", "x" if self.chance(0.1) else "c")

    def like(self, v: Value, dtype: str = "") -> str:
        """A new tensor that broadcasts to `v`."""
        shape = [s if isinstance(s, int) and self.chance(0.6) else 1 for s in v.shape]
        shape = shape[self.any(0, 0, self.upto(0, v.rank)) :]
        return self.leaf(shape, dtype or v.dtype, self.any("c", "c", "x"))

    def partner(self, v: Value) -> str:
        """A second operand for `v`."""
        if self.chance(0.4):
            return self.any(*self.values).name
        return self.like(v, self.any("", "", "", "", "float32", "int64", "int32", "bool"))

    def number(self) -> float:
        return self.any(0, 1, -1, 2, 3, -3, 0.5, 1.0, 0.0, -1.5)

    def span(self) -> str:
        start, stop = self.any("", "", 1, 2, -2, -3), self.any("", "", -1, 2, 3, 5, 99)
        return f"{start}:{stop}:{self.any('', '', 2, 3)}"

    def subscript(self, v: Value) -> str:
        parts = [self.any(":", ":", self.span(), self.span(), self.any(0, 1, -1)) for _ in v.shape]
        return listed(parts[: self.upto(1, v.rank)])

    def each(self, count: int, *options: int) -> list[int]:
        return [self.any(*options) for _ in range(count)]

    def commit(self, line: str = "") -> None:
        program = replace(self.program, lines=(*self.program.lines, line)) if line else self.program
        runs = sound_values(program)
        self.program, self.values = program, []
        for name, tensor in runs[0].items():
            extents = enumerate(zip(*(run[name].shape for run in runs), strict=True))
            shape = tuple(s[0] if len(set(s)) == 1 else f"{name}.size({i})" for i, s in extents)
            self.values.append(Value(name, shape, str(tensor.dtype).removeprefix("torch.")))
