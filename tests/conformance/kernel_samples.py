"""Graphs of one tensor operator each, in the text form, for judge_kernels.py."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Shape = list[Any]
"""An extent is a number or "n"."""

FLOATS = ("float32",)
WHOLE = ("int32", "int64", "uint8")
NUMBERS = FLOATS + WHOLE
PLAIN = (*NUMBERS, "bool")
STORED = (*PLAIN, "int8", "int16", "float16", "float64")
STEP = 0.03


@dataclass
class Graph:
    """Collects lines. `values` says which data an input gets; see judge_kernels.py."""

    dtype: str
    lines: list[str] = field(default_factory=list)
    inputs: list[tuple[str, Shape, Any]] = field(default_factory=list)
    step: float = 0
    """How far a quantised result may be off."""

    def input(self, shape: Shape, values: Any = "any", dtype: str | None = None) -> str:
        self.inputs.append((dtype or self.dtype, shape, values))
        return self._define(f"input : {dtype or self.dtype}{spelt(shape)}")

    def constant(self, data: Any, dtype: str = "float32") -> str:
        array = np.asarray(data, dtype)
        elements = spelt(array.ravel().tolist())
        return self.op("constant", data=f"{dtype}{spelt(list(array.shape))} {elements}")

    def weight(self, *shape: int) -> str:
        return self.constant(np.sin(np.arange(math.prod(shape)) * 1.7).reshape(shape))

    def op(self, name: str, *operands: str, **attributes: Any) -> str:
        settings = ", ".join(f"{key}={spelt(value)}" for key, value in attributes.items())
        return self._define(f"{name}({', '.join(operands)})" + f" {{{settings}}}" * bool(settings))

    def grid(self, scale: float, zero: int) -> tuple[str, str]:
        zero = {"uint8": zero + 128, "int16": 0}.get(self.dtype, zero)
        return self.constant(scale), self.constant(zero, "int32")

    def quantize(self, x: str, grid: tuple[str, str]) -> str:
        limits = np.iinfo(self.dtype)
        return self.op("quantize", x, *grid, to=self.dtype, low=limits.min, high=limits.max)

    def snap(self, x: str, scale: float = STEP, zero: int = 5) -> str:
        grid = self.grid(scale, zero)
        return self.op("dequantize", self.quantize(x, grid), *grid, to="float32")

    def stored_weight(self, *shape: int, axis: int | None = 0) -> str:
        data = self.constant(127 * np.sin(np.arange(math.prod(shape))).reshape(shape), "int8")
        scales = np.linspace(0.001, 0.002, shape[axis]) if axis is not None else 0.002
        grid = self.constant(scales), self.constant(np.zeros_like(scales), "int32")
        return self.op("dequantize", data, *grid, to="float32", axis="_" if axis is None else axis)

    def _define(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"


def spelt(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(spelt, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


Build = Callable[[Graph, Shape], str | Sequence[str]]
SAMPLES: dict[str, tuple[Build, Sequence[str], Sequence[int]]] = {}


def sample(name: str, dtypes: Sequence[str], build: Build, ranks: Sequence[int] = (2, 4, 5, 6)):
    """`build` gets a shape of each rank, whose second axis is 5 or "n", and returns the results."""
    SAMPLES[name] = build, dtypes, ranks


def graphs() -> Iterator[tuple[str, Graph]]:
    for name, (build, dtypes, ranks) in SAMPLES.items():
        for dtype in dtypes:
            for kind, extent in (("static", 5), ("dynamic", "n")):
                g = Graph(dtype)
                results: list[str] = []
                for rank in ranks:
                    made = build(g, [2, extent, 6, 7, 2, 3][:rank])
                    results += [made] if isinstance(made, str) else made
                g.lines += [f"output {result}" for result in results]
                yield f"{name}/{dtype}/{kind}", g


def at(shape: Shape, axis: int, extent: Any) -> Shape:
    return [*shape[:axis], extent, *shape[axis + 1 :]]


def alternate(shape: Shape) -> Shape:
    """Broadcasts along every other axis, which is the hardest way."""
    return [extent if axis % 2 else 1 for axis, extent in enumerate(shape)]


def unary(name: str, values: str = "any", **attributes: Any) -> Build:
    return lambda g, s: g.op(name, g.input(s, values), **attributes)


def binary(name: str, right: str = "any", left: str = "any") -> Build:
    return lambda g, s: [
        g.op(name, g.input(s, left), g.input(other, right)) for other in (s, alternate(s))
    ]


def along(name: str, values: str = "finite", **attributes: Any) -> Build:
    return lambda g, s: [
        g.op(name, g.input(s, values), axis=axis, **attributes) for axis in (0, 1, len(s) - 1)
    ]


def reducing(kind: str, values: str) -> Build:
    return lambda g, s: [
        g.op("reduce", g.input(s, values), kind=kind, axes=axes, keep_dims=keep)
        for axes, keep in (([1], True), ([0], False), (list(range(1, len(s), 2)), False))
    ]


def slicing(start: Any, length: str, step: int) -> Build:
    """In `start` and `length`, N stands for the extent."""

    def build(g: Graph, s: Shape) -> str:
        first, count = (str(text).replace("N", str(s[1])) for text in (start, length))
        return g.op("slice", g.input(s), axis=1, start=first, length=count, step=step)

    return build


def padding(mode: str, fill: float) -> Build:
    def build(g: Graph, s: Shape) -> str:
        before, after = [1] * len(s), [axis % 2 for axis in range(len(s))]
        return g.op("pad", g.input(s), before=before, after=after, mode=mode, fill=fill)

    return build


def ranking(smallest: bool) -> Build:
    def build(g: Graph, s: Shape) -> list[str]:
        best = g.op("top_k", g.input(s), axis=1, k=s[1] if smallest else 2, smallest=smallest)
        g.lines[-1] = g.lines[-1].replace(best, f"{best}, {best}.at", 1)
        return [best, f"{best}.at"]

    return build


def scattering(combine: str, writes: int = 4, targets: int | None = None) -> Build:
    def build(g: Graph, s: Shape) -> str:
        x = g.input(at(s, 1, targets) if targets else s, "small")
        source, positions = g.input(at(s, 1, writes), "small"), g.input(at(s, 1, writes), 3, "int64")
        return g.op("scatter", x, positions, source, axis=1, combine=combine)

    return build


def image(s: Shape, channels: int = 4) -> Shape:
    """The dynamic extent becomes a spatial one."""
    return [2, channels, *[f"{s[1]}+4" if s[1] == "n" else 9, 8, 6][: len(s) - 2]]


def window(s: Shape, stride: int, before: int, after: int, **more: int) -> dict[str, list[int]]:
    """The first spatial axis takes the settings as given, and the others a stride of 1."""
    axes = len(s) - 2
    lists = {"pad_before": before, "pad_after": after} | more
    return {"stride": [stride] + [1] * (axes - 1)} | {k: [v] * axes for k, v in lists.items()}


WINDOWS = ((1, 0, 0), (1, 1, 1), (2, 1, 1), (2, 0, 1), (3, 1, 0))


def convolving(name: str, weight: tuple[int, int], groups: int, dilation: int = 1) -> Build:
    def build(g: Graph, s: Shape) -> list[str]:
        x, w = g.input(image(s), "finite"), g.weight(*weight, *[3, 2, 2][: len(s) - 2])
        bias = g.weight(weight[0] if name == "conv" else weight[1] * groups)
        windows = WINDOWS + ((2, 1, -1),) * (name != "conv")
        return [
            g.op(name, x, w, bias, **window(s, *how, dilation=dilation), groups=groups)
            for how in windows
        ]

    return build


def pooling(name: str, **more: int) -> Build:
    return lambda g, s: [
        g.op(name, g.input(image(s), "finite"), **window(s, *how, kernel=3, **more))
        for how in WINDOWS
    ]


def resizing(mode: str, align: bool = False) -> Build:
    def build(g: Graph, s: Shape) -> list[str]:
        x = image(s)
        how = {"mode": mode, "align_corners": align, "scales": [], "antialias": False}
        return [
            g.op("resize", g.input(x, "finite"), sizes=sizes, **how)
            for sizes in ([f"2*({extent})" for extent in x[2:]], [4, 11, 3][: len(s) - 2])
        ]

    return build


def quantised(build: Callable[[Graph, str, Shape], str]) -> Build:
    def snapped(g: Graph, s: Shape) -> str:
        g.step = STEP
        return g.snap(build(g, g.snap(g.input(s, "finite", "float32")), s))

    return snapped


def snapped_input(g: Graph, shape: Shape, scale: float = STEP, zero: int = 5) -> str:
    return g.snap(g.input(shape, "finite", "float32"), scale, zero)


EVERY_RANK = (0, 1, 4, 5, 6)
for f in ("floor", "ceil", "round", "trunc", "sqrt", "rsqrt", "erf", "sigmoid"):
    sample(f, FLOATS, unary(f), EVERY_RANK)
for f in ("exp", "expm1", "log", "log1p", "sin", "cos", "tanh"):
    sample(f, FLOATS, unary(f), EVERY_RANK)
for f in ("silu", "gelu", "gelu_tanh", "hardswish"):
    sample(f, FLOATS, unary(f, "finite"), EVERY_RANK)
for f in ("abs", "neg", "sign"):
    sample(f, NUMBERS, unary(f), EVERY_RANK)
sample("logical_not", ["bool"], unary("logical_not"), EVERY_RANK)
for low, high in ((0, "inf"), (0, 6), (-1, 1), (1, 2)):
    sample(f"clamp_{low}_{high}", NUMBERS[:3], unary("clamp", low=low, high=high), EVERY_RANK)
for to in STORED:
    sample(f"cast_{to}", [t for t in STORED if t != to], unary("cast", "small", to=to), (0, 6))
for to in ("float16", "bfloat16", "int8", "int16"):
    sample(
        f"through_{to}",
        FLOATS if "float" in to else ["int32"],
        lambda g, s, to=to: g.op("cast", g.op("cast", g.input(s), to=to), to=g.dtype),
    )
for source, to in (("float32", "int32"), ("int32", "float32")):
    sample(f"bitcast_{to}", [source], unary("bitcast", "small", to=to))

for f in ("add", "sub", "mul", "maximum", "minimum", "less", "less_equal"):
    sample(f, NUMBERS, binary(f), EVERY_RANK)
for f in ("equal", "not_equal"):
    sample(f, PLAIN, binary(f, "small", "small"), EVERY_RANK)
for f in ("div", "atan2"):
    sample(f, FLOATS, binary(f), EVERY_RANK)
for f in ("floor_divide", "remainder", "fmod"):
    sample(f, NUMBERS, binary(f, "nonzero", "finite"), EVERY_RANK)
for f in ("bit_and", "bit_or", "bit_xor"):
    sample(f, (*WHOLE, "bool"), binary(f), EVERY_RANK)
sample("pow", NUMBERS, binary("pow", "small", "small"), EVERY_RANK)
sample(
    "choose",
    PLAIN,
    lambda g, s: g.op("choose", g.input(alternate(s), dtype="bool"), g.input(s), g.input(s[-1:])),
    EVERY_RANK,
)


def leaky(g: Graph, s: Shape, slope: Any) -> str:
    x = g.input(s, "finite")
    return g.op("choose", g.op("less", g.constant(0), x), x, g.op("mul", x, g.constant(slope)))


sample("leaky_relu", FLOATS, lambda g, s: leaky(g, s, 0.2))
sample("prelu", FLOATS, lambda g, s: leaky(g, s, np.linspace(0, 2, s[-1])), (3, 4, 5))

sample("reshape", STORED, lambda g, s: g.op("reshape", g.input(s), shape=s[::-1]))
sample("permute", PLAIN, lambda g, s: g.op("permute", g.input(s), axes=[*range(len(s))][::-1]))
sample("expand", PLAIN, lambda g, s: g.op("expand", g.input(alternate(s)), shape=s))
sample("expand_dynamic", PLAIN, lambda g, s: [g.input(s), g.op("expand", g.input([]), shape=s)])
sample("concat", PLAIN, lambda g, s: g.op("concat", g.input(s), g.input(at(s, 1, 2)), axis=1))
sample("slice_inner", PLAIN, slicing(1, "N-2", 1))
sample("slice_tail", PLAIN, slicing("N-2", "2", 1))
sample("slice_strided", PLAIN, slicing(1, "N//2", 2))
sample("slice_half", PLAIN, slicing("N//2", "N//2", 1))
sample("slice_backwards", PLAIN, slicing("N-1", "2", -2))
sample("flip", PLAIN, slicing("N-1", "N", -1))
for mode, fill in (("constant", 0), ("constant", 1), ("reflect", 0), ("replicate", 0)):
    sample(f"pad_{mode}_{fill}", PLAIN, padding(mode, fill))
for step in (1, 2):
    sample(
        f"update_slice_{step}",
        PLAIN,
        lambda g, s, step=step: g.op(
            "update_slice", g.input(s), g.input(at(s, 1, 2)), axis=1, start=0, step=step
        ),
    )


def one_slice_written(g: Graph, s: Shape) -> str:
    position = g.op("expand", g.input([], 3, "int64"), shape=at(s, 1, 1))
    return g.op("scatter", g.input(s), position, g.input(at(s, 1, 1)), axis=1)


sample("scatter_one_slice", PLAIN, one_slice_written)
sample(
    "size",
    STORED,
    lambda g, s: [g.input(s), g.op("iota", length=s[1]), g.op("sym_size", size=f"max({s[1]},4)%3")],
    (6,),
)

sample(
    "take",
    PLAIN,
    lambda g, s: [g.op("take", g.input(s), g.input(i, 3, "int64"), axis=1) for i in ([], [4])],
)
sample("gather", PLAIN, lambda g, s: g.op("gather", g.input(s), g.input(s, 3, "int64"), axis=1))
for combine in ("_", "sum", "max"):
    sample(f"scatter{combine}", NUMBERS[:3], scattering(combine), (2, 4))
    sample(f"scatter{combine}_of_many", NUMBERS[:3], scattering(combine, 40, 50), (2,))

for kind in ("max", "min"):
    sample(kind, PLAIN, reducing(kind, "any"))
    sample(f"running_{kind}", NUMBERS[:3], along("scan", kind=kind), (2, 4))
sample("sum", NUMBERS, reducing("sum", "finite"))
sample("prod", NUMBERS, reducing("prod", "small"))
sample("mean", FLOATS, reducing("mean", "finite"))
sample("running_sum", NUMBERS, along("scan", kind="sum"))
for smallest in (False, True):
    sample(f"argmax_{smallest}", NUMBERS, along("argmax", smallest=smallest))
    sample(f"top_k_{smallest}", NUMBERS, ranking(smallest))
sample("softmax", FLOATS, along("softmax", safe=False))
sample("safe_softmax", FLOATS, along("softmax", safe=True))
sample("log_softmax", FLOATS, along("log_softmax"))

for flags in ((False, False), (True, True)):
    sample(
        f"matmul_{flags[0]}",
        NUMBERS[:3],
        lambda g, s, flags=flags: g.op(
            "matmul",
            g.input([*s[:-2], 3, 3], "small"),
            g.input([*alternate(s)[:-2], 3, 3], "small"),
            transpose_a=flags[0],
            transpose_b=flags[1],
        ),
    )
sample(
    "linear",
    FLOATS,
    lambda g, s: g.op("linear", g.input([*s[:-1], 3], "finite"), g.weight(4, 3), g.weight(4)),
    (1, 2, 3, 5, 6),
)
for f in ("layer_norm", "rms_norm"):
    sample(f, FLOATS, unary(f, "finite", epsilon=0.01), (1, 3, 4, 6))

SPATIAL = (3, 4, 5)
for dilation in (1, 2):
    for kind, out, groups in (("plain", 3, 1), ("grouped", 6, 2), ("depthwise", 8, 4)):
        conv = convolving("conv", (out, 4 // groups), groups, dilation)
        sample(f"conv_{kind}_{dilation}", FLOATS, conv, SPATIAL)
        conv = convolving("conv_transpose", (4, out // groups), groups, dilation)
        sample(f"conv_transpose_{kind}_{dilation}", FLOATS, conv, SPATIAL)
    for f in ("max_pool", "max_pool_indices"):
        sample(f"{f}_{dilation}", FLOATS, pooling(f, dilation=dilation), SPATIAL)
sample("avg_pool", FLOATS, pooling("avg_pool"), SPATIAL)
for mode in ("nearest", "nearest_exact", "linear", "cubic", "area"):
    sample(f"resize_{mode}", FLOATS, resizing(mode), SPATIAL[:2])
sample("resize_aligned", FLOATS, resizing("linear", True), SPATIAL[:2])


def vanishing(build: Callable[[Graph, str, Shape], str | Sequence[str]]) -> Build:
    """`build` gets a tensor whose second axis is empty in the first run, and its shape."""

    def from_the_fifth(g: Graph, s: Shape) -> str | Sequence[str]:
        start, rest = f"min({s[1]},4)", f"max({s[1]}-4,0)"
        x = g.op("slice", g.input(s, "nonzero"), axis=1, start=start, length=rest, step=1)
        return build(g, x, at(s, 1, rest))

    return from_the_fifth


def total(g: Graph, x: str, axis: int = 1) -> str:
    return g.op("reduce", x, kind="sum", axes=[axis], keep_dims=False)


def margins(g: Graph, x: str, s: Shape, before: Any, after: Any) -> str:
    zeros = [0] * len(s)
    amounts = {"before": at(zeros, 1, before), "after": at(zeros, 1, after)}
    return g.op("pad", x, **amounts, mode="constant", fill=1)


def returned(g: Graph, x: str, s: Shape) -> list[str]:
    row = g.op("slice", x, axis=0, start=0, length=1, step=1)
    return [x, x, row, g.op("expand", row, shape=[s[1], *s[1:]])]


def joined(g: Graph, x: str, s: Shape) -> list[str]:
    y = g.input(at(s, 1, 2))
    padded = [margins(g, x, s, 1, 2), margins(g, y, s, s[1], s[1])]
    return [g.op("concat", x, x, y, x, axis=1), g.op("concat", y, x, y, axis=1), *padded]


def moved(g: Graph, x: str, s: Shape) -> list[str]:
    flipped = g.op("slice", x, axis=1, start=f"{s[1]}-1", length=s[1], step=-1)
    rows = g.op("reshape", flipped, shape=[f"2*{s[1]}", s[2]])
    taken = g.op("take", x, g.op("iota", length=s[1]), axis=1)
    return [total(g, rows, 0), total(g, taken), total(g, g.op("remainder", x, x))]


def multiplied(g: Graph, x: str, s: Shape) -> list[str]:
    y = g.op("softmax", g.op("linear", x, g.weight(4, s[2]), g.weight(4)), axis=1, safe=False)
    signal = margins(g, y, s, 2, 1)
    conv = {"stride": [1], "pad_before": [0], "pad_after": [0], "dilation": [1], "groups": 1}
    return [
        g.op("matmul", y, x, transpose_a=True, transpose_b=False),
        g.op("conv", g.op("permute", signal, axes=[0, 2, 1]), g.weight(2, 4, 3), **conv),
        g.op("reduce", g.op("scan", x, kind="sum", axis=1), kind="mean", axes=[1], keep_dims=True),
    ]


sample("empty_returned", PLAIN, vanishing(returned), (3,))
sample("empty_joined", PLAIN, vanishing(joined), (3,))
sample("empty_moved", NUMBERS[:3], vanishing(moved), (3,))
sample("empty_multiplied", FLOATS, vanishing(multiplied), (3,))

GRIDS = ("int8", "uint8", "int16")
UNIT = {"stride": [1, 1], "pad_before": [0, 0], "pad_after": [0, 0]}
PADDED = {"stride": [2, 2], "pad_before": [1, 1], "pad_after": [1, 1]}
DENSE = {"dilation": [1, 1]}
QUANTISED: dict[str, Callable[[Graph, str, Shape], str]] = {
    "add": lambda g, x, s: g.op("add", x, snapped_input(g, alternate(s), 0.02, -9)),
    "sub": lambda g, x, s: g.op("sub", x, snapped_input(g, alternate(s), 0.02, -9)),
    "mul": lambda g, x, s: g.op("mul", x, snapped_input(g, s, 0.02, -9)),
    "reshape": lambda g, x, s: g.op("reshape", x, shape=s[::-1]),
    "permute": lambda g, x, s: g.op("permute", x, axes=[3, 2, 1, 0]),
    "concat": lambda g, x, s: g.op("concat", x, snapped_input(g, s), axis=1),
    "slice": lambda g, x, s: g.op("slice", x, axis=1, start=1, length=f"{s[1]}//2", step=1),
    "take": lambda g, x, s: g.op("take", x, g.input([4], 3, "int64"), axis=1),
    "mean": lambda g, x, s: g.op("reduce", x, kind="mean", axes=[2, 3], keep_dims=False),
    "max_pool": lambda g, x, s: g.op("max_pool", x, kernel=[3, 3], **PADDED, **DENSE),
    "avg_pool": lambda g, x, s: g.op("avg_pool", x, kernel=[2, 2], **UNIT),
    "linear": lambda g, x, s: g.op("linear", x, g.stored_weight(3, 7, axis=None), g.weight(3)),
    "linear_per_channel": lambda g, x, s: g.op("linear", x, g.stored_weight(3, 7)),
}
for name, build in QUANTISED.items():
    sample(f"quantised_{name}", GRIDS, quantised(build), (4,))
for name, op, shape, axis, groups in (
    ("conv", "conv", (3, 4, 3, 3), 0, 1),
    ("depthwise", "conv", (4, 1, 3, 3), 0, 4),
    ("transposed", "conv_transpose", (4, 3, 3, 3), 1, 1),
):
    for per_channel in (False, True):

        def layer(g, x, s, op=op, shape=shape, axis=axis if per_channel else None, groups=groups):
            return g.op(op, x, g.stored_weight(*shape, axis=axis), **PADDED, **DENSE, groups=groups)

        sample(
            f"quantised_{name}_{per_channel}",
            GRIDS,
            lambda g, s, layer=layer: quantised(layer)(g, image(s)),
            (4,),
        )
sample(
    "quantise",
    GRIDS,
    lambda g, s: [g.quantize(g.input(s, "small", "float32"), g.grid(0.25, 3))] * 2,
)
sample(
    "dequantise", GRIDS, lambda g, s: g.op("dequantize", g.input(s), *g.grid(0.25, 3), to="float32")
)
sample(
    "stored_weight",
    ["int8"],
    lambda g, s: [
        g.op("linear", g.input(s, "finite", "float32"), g.stored_weight(3, 7, axis=axis))
        for axis in (0, None)
    ],
    (4,),
)
