"""The lines that random programs are made of, and how a seed becomes a program."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from sweeps.draft import Draft
from sweeps.program import MOST, SIZES, Program, listed, without_unused_leaves


def permute(d: Draft) -> str:
    v = d.pick()
    order = d.random.sample(range(v.rank), v.rank)
    return d.any(f"{v}.permute({order})", f"{v}.transpose({d.axis(v)}, {d.axis(v)})")


def reshape(d: Draft) -> str:
    v = d.pick()
    factors: list[int | str] = []
    for extent in v.shape:
        split = isinstance(extent, int) and [p for p in (2, 3) if extent % p == 0 and extent > p]
        factors += [p := d.any(*split), int(extent) // p] if split and d.chance(0.5) else [extent]
    if d.chance(0.25):
        d.random.shuffle(factors)
    shape = "".join(f"{f}{d.any(', ', ', ', ' * ', ', 1, ')}" for f in factors).rstrip(" *")
    forms = (f"flatten({d.upto(0, v.rank)})", f"unsqueeze({d.axis(v, 1)})", "contiguous()")
    return f"{v}.{d.any(*forms, *[f'reshape([{shape}])'] * 4)}"


def cut(d: Draft) -> str:
    v = d.pick()
    axis, part = d.axis(v), d.any(0, -1)
    return d.any(
        *[f"{v}{d.subscript(v)}"] * 5,
        f"{v}.chunk({d.upto(2, 3)}, {axis})[{part}]",
        f"{v}.unfold({axis}, {d.upto(1, 3)}, {d.upto(1, 3)})",
        f"{v}.diagonal({d.upto(-1, 1)}, {axis}, {d.axis(v)})",
    )


def rearrange(d: Draft) -> str:
    v = d.pick()
    axis = d.axis(v)
    wider = [d.any(2, 3) if extent == 1 else -1 for extent in v.shape]
    return d.any(
        *[f"{v}.expand({[*d.any([], [], [2]), *wider]})"] * 2,
        f"{v}.flip({axis})",
        f"{v}.roll({d.upto(-3, 3)}, {axis})",
        f"{v}.repeat({d.each(v.rank, 1, 1, 2)})",
        f"{v}.repeat_interleave(2, {axis})",
        f"{v}.{d.any('tril', 'triu')}({d.upto(-1, 1)})",
        f"{v}.clone()",
    )


def join(d: Draft) -> str:
    v = d.pick()
    axis = d.upto(0, v.rank - 1)
    options = [v.name, d.pick().name, *(f"{v}[{':, ' * axis}{d.span()}]" for _ in range(3))]
    parts = listed([d.any(*options) for _ in range(d.upto(2, 4))])
    return f"torch.{d.any('cat', 'cat', 'cat', 'stack')}({parts}, {axis})"


def pad(d: Draft) -> str:
    v = d.pick()
    if d.chance(0.6):
        widths = d.each(2 * d.upto(1, v.rank), 0, 0, 1, 2, -1)
        return f"F.pad({v}, {widths}, value={d.any(0, 0, 0, 1, -2)})"
    widths = d.each(2 * (v.rank - d.upto(1, 2)), 0, 1, 2)
    return f"F.pad({v}, {widths}, {d.any('reflect', 'replicate', 'circular')!r})"


def unary(d: Draft) -> str:
    v = d.pick()
    low = d.any(0, -1, -2, 1)
    return d.any(
        f"{v}.{d.any('relu', 'neg', 'abs', 'sin', 'tanh', 'sigmoid', 'sign', 'square', 'exp')}()",
        f"F.{d.any('relu', 'relu6', 'gelu', 'silu', 'hardswish', 'leaky_relu', 'hardtanh')}({v})",
        f"{v}.clamp({d.any(low, low, None)}, {d.any(low + 2, 6, 1, None)})",
        f"{v} {d.any('+', '-', '*', '/', '**')} {d.number()}",
        f"{d.number()} {d.any('-', '*')} {v}",
        f"{v} * {d.any(v, d.pick())}.sigmoid()",
    )


def binary(d: Draft) -> str:
    v = d.pick()
    a, b = d.random.sample([v.name, d.partner(v)], 2)
    return d.any(
        *[f"{a} {d.any('+', '-', '*')} {b}"] * 5,
        f"{a} / ({b}.abs() + 1)",
        f"torch.{d.any('maximum', 'minimum')}({a}, {b})",
        f"torch.where({d.any(a, b)} > 0, {a}, {d.any(b, d.number())})",
        f"{v}.masked_fill({d.like(v, 'bool')}, {d.number()})",
    )


def discrete(d: Draft) -> str:
    v = d.pick()
    other = d.any(d.partner(v), d.number())
    return d.any(
        *[f"{v}.{d.any('float', 'long', 'int', 'bool', 'short', 'half')}()"] * 2,
        f"({v} * 40).long().{d.any('byte', 'char', 'int')}()",
        f"{v} {d.any('<', '<=', '>', '==', '!=')} {other}",
        f"{v} {d.any('//', '%')} {d.any(2, 3, -3, 4)}",
        f"{v} {d.any('&', '|', '^')} {other}",
        f"torch.div({v}, {d.any(2, -3)}, rounding_mode='trunc')",
        f"{v} {d.any('+', '*')} torch.arange({v}.size(-1))",
        f"{v} {d.any('+', '*', '/', '%')} {v}.size({d.axis(v)})",
        f"~{v}",
    )


def reduce(d: Draft) -> str:
    v = d.pick()
    axis, keep = d.axis(v), d.chance(0.5)
    axes = d.random.sample(range(v.rank), d.upto(1, min(v.rank, 3)))
    many = d.any("sum", "sum", "mean", "mean", "amax", "amin", "var", "logsumexp", "any", "all")
    return d.any(
        *[f"{v}.{many}({axes}, keepdim={keep})"] * 5,
        f"{v}.{d.any('argmax', 'argmin', 'prod')}({axis}, keepdim={keep})",
        *[f"{v}.{d.any('cumsum', 'softmax', 'softmax', 'log_softmax')}({axis})"] * 2,
        f"{v}.sort(dim={axis}, descending={keep}, stable=True)[{d.any(0, 1)}]",
        f"{v}.topk({d.upto(1, 3)}, {axis}, {keep})[0]",
    )


def index(d: Draft) -> str:
    v = d.pick()
    axis = d.upto(0, v.rank - 1)
    extent = v.shape[axis] if isinstance(v.shape[axis], int) else 1
    kind, positions = d.any("c", "x"), f"torch.randint(0, {extent}, {{}})"
    if d.chance(0.5):
        anywhere = f"torch.randint(-{extent}, {extent}, {{}})"
        return f"{v}[{':, ' * axis}{d.leaf(d.each(d.upto(1, 2), 1, 2, 3), anywhere, kind)}]"
    at = d.leaf([s if isinstance(s, int) else 1 for s in v.shape], positions, kind)
    return d.any(f"{v}.gather({axis}, {at})", f"{v}.scatter_add({axis}, {at}, {v})")


def convolve(d: Draft) -> str:
    v = d.pick(True, (3, 4, 4, 5))
    n, channels = v.rank - 2, int(v.shape[1])
    groups = d.any(1, 1, *(g for g in (2, 3, channels) if channels % g == 0))
    out, kernel = groups * d.upto(1, 4), d.each(n, 1, 1, 2, 3, 3, 4)
    stride, dilation = d.each(n, 1, 1, 2, 3), d.each(n, 1, 1, 1, 2)
    padding, bias = d.each(n, 0, 0, 1, 2, 3), d.weight(out) if d.chance(0.6) else None
    if d.chance(0.25):
        w, extra = d.weight(channels, out // groups, *kernel), [d.upto(0, s - 1) for s in stride]
        rest = f"{stride}, {padding}, {extra}, {groups}, {dilation}"
        return f"F.conv_transpose{n}d({v}, {w}, {bias}, {rest})"
    w = d.weight(out, channels // groups, *kernel)
    window = "1, 'same'" if d.chance(0.15) else f"{stride}, {padding}"
    return f"F.conv{n}d({v}, {w}, {bias}, {window}, {dilation}, {groups})"


def pool(d: Draft) -> str:
    v = d.pick(True, (3, 4, 5))
    n = v.rank - 2
    kernel = d.each(n, 1, 2, 3, 4)
    window = f"{kernel}, {d.each(n, 1, 2, 3)}, {[d.upto(0, k // 2) for k in kernel]}"
    smooth = ("linear", "bilinear", "trilinear")[n - 1]
    mode = d.any("'nearest'", "'nearest-exact'", f"{smooth!r}, align_corners={d.chance(0.5)}")
    extents = d.any(f"size={d.each(n, 1, 3, 4, 9)}", f"scale_factor={d.any(2, 0.5, 1.5)}")
    return d.any(
        *[f"F.max_pool{n}d({v}, {window}, {d.each(n, 1, 1, 2)}, {d.chance(0.5)})"] * 2,
        *[f"F.avg_pool{n}d({v}, {window}, {d.chance(0.5)}, {d.chance(0.5)})"] * 2,
        f"F.adaptive_{d.any('avg', 'max')}_pool{n}d({v}, {d.each(n, 1, 2, 3, 5)})",
        f"F.interpolate({v}, {extents}, mode={mode})",
    )


def normalise(d: Draft) -> str:
    v = d.pick(True, range(2, 6))
    if d.chance(0.3):
        gain = d.any(d.like(v), d.weight(v.shape[-1]))
        mean = f"({v} * {v}).mean({d.any(-1, -1, d.axis(v))}, keepdim=True)"
        layer = f"F.layer_norm({v}, [{v.shape[-1]}], {d.any(gain, None)})"
        return d.any(f"{v} * torch.rsqrt({mean} + 0.01) * {gain}", layer)
    c = v.shape[1]
    variance, affine = d.leaf([c], "torch.rand({}) + 0.5"), f"{d.weight(c)}, {d.weight(c)}"
    return d.any(
        *[f"F.batch_norm({v}, {d.weight(c)}, {variance}, {affine})"] * 3,
        f"{v} {d.any('*', '+', '-')} {d.weight(c, *[1] * d.upto(0, v.rank - 2))}",
        f"F.group_norm({v}, {d.any(1, 2, c)}, {affine})",
    )


def multiply(d: Draft) -> str:
    v = d.pick(True, range(1, 7))
    other, out = d.any(v, d.pick(True)), d.any(1, 2, 3, 4, 8)
    if d.chance(0.35):
        return d.any(
            f"{v} @ {other}.mT",
            f"{v}.mT @ {other}",
            f"({v} @ {other}.mT * 0.5).softmax(-1) @ {other}",
            f"F.scaled_dot_product_attention({v}, {other}, {other}, is_causal={d.chance(0.5)})",
        )
    if d.chance(0.2):
        return f"{d.weight(out, v.shape[-2])} @ {v}"
    w = d.weight(out, v.shape[-1])
    return d.any(f"F.linear({v}, {w}, {d.weight(out)})", f"{v} @ {w}.T", f"{v} @ {w}[0]")


def write(d: Draft) -> str:
    """The only move that gives a statement, not an expression."""
    v = d.any(d.pick(), *d.values)
    part = f"{v}{d.subscript(v)}"
    source = d.any(d.number(), f"{v}{d.subscript(v)}.clone()", f"{d.pick()}.sum()")
    return d.any(
        *[f"{part} {d.any('=', '=', '+=', '*=')} {source}"] * 4,
        f"{v}.{d.any('add_', 'mul_', 'copy_')}({d.partner(v)}.clone())",
        f"{d.any(v.name, part)}.{d.any('neg_()', 'relu_()', 'add_(1)', 'clamp_(-1, 1)')}",
        f"{v}[{v} > 0] = {d.number()}",
    )


Move = Callable[[Draft], str]
MOVEMENT = (permute, permute, reshape, reshape, cut, rearrange)
THEMES: dict[str, Sequence[Move]] = {
    "views": (*MOVEMENT, *MOVEMENT, cut, join, pad, unary, binary, binary, reduce),
    "writes": (*MOVEMENT, cut, write, write, write, write, unary, binary, join),
    "images": (*[convolve, pool, normalise] * 2, convolve, pad, pad, unary, binary, permute, cut),
    "layouts": (*MOVEMENT, convolve, convolve, convolve, pool, join, binary, binary, reduce, write),
    "products": (*MOVEMENT, *[multiply] * 4, normalise, binary, binary, unary, reduce),
    "dtypes": (*MOVEMENT, *[discrete] * 6, binary, binary, reduce, reduce, index, index, pad, join),
}


def generate(seed: int) -> Program:
    d = Draft(seed)
    theme = list(THEMES)[seed % len(THEMES)]
    shape: list[int | str] = [*d.each(d.upto(1, 5), 1, 2, 3, 4, 4, 5, 6)]
    if theme in ("images", "layouts"):
        shape = [d.any(1, 2), d.any(1, 3, 4, 6, 8), *d.each(d.any(1, 2, 2, 2, 2, 3), 1, 5, 6, 8, 9)]
    for symbol in d.any("", "", "", "n", "m", "nm"):
        shape[d.any(0, -1, d.upto(0, len(shape) - 1))] = symbol
    while math.prod(s if isinstance(s, int) else max(map(max, SIZES)) for s in shape) > MOST:
        shape.pop()
    d.leaf(shape, d.any("float32", "int64", "int32", "bool") if theme == "dtypes" else "float32")
    d.commit()
    length = d.upto(6, 16)
    for _ in range(12 * length):
        before, move = d.program, d.any(*THEMES[theme])
        try:
            text = move(d)
            line = text if move is write else f"v{len(before.lines)} = {text}"
            d.program = without_unused_leaves(d.program, line)
            d.commit(line)
        except Exception:  # noqa: BLE001 - a move may fail in any way, and is then not made
            d.program = before
        if len(d.program.lines) == length:
            break
    text = "\n".join(d.program.lines)
    ends = [v for v in d.values if len(re.findall(rf"\b{v}\b", text)) == 1 and v.name[0] == "v"]
    outputs = dict.fromkeys([*ends, d.any(*d.values), d.values[-1]])
    widened = {"float16": ".float()", "int16": ".int()"}  # onert takes neither as an output.
    return replace(d.program, outputs=tuple(f"{v}{widened.get(v.dtype, '')}" for v in outputs))
