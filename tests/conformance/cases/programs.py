"""What an export holds beside operators: Python numbers, guards, regions and unusual aliases."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn, randn, tensor
from torch.export import Dim

from casekit import Case, case
from parts import net, size


def any_length(model: Any, *lengths: int, dim: Any = None) -> Case:
    first, *others = [(randn(length, 4),) for length in lengths]
    return Case(model, first, ({0: dim or Dim("n")},), others)


@case
def slices_of_a_single_row() -> Case:
    """torch reasons as if a dynamic size were at least 2; the slices are right for 1 as well."""
    return any_length(lambda x: (x[-1], x[-1:] + x, x[:1] * x, x.flip(0)), 5, 1, 8)


@case
def float_arithmetic_on_a_size() -> Case:
    """Roots and quotients of a size are Python floats."""
    return any_length(lambda x: (x * len(x.T) / x.shape[0] ** 0.5, x + x.shape[0] / 3), 5, 2, 9)


@case
def pad_to_a_multiple() -> Case:
    """The amount of padding is a remainder."""
    return any_length(lambda x: F.pad(x, (0, 0, 0, -x.shape[0] % 4)).sin(), 5, 6, 11, dim=Dim.AUTO)


@case
def pieces_of_a_dynamic_axis() -> Case:
    """Halves, a roll and a repeat of an axis of any even size."""
    return any_length(
        lambda x: (*x.chunk(2), x.roll(1, 0), x.repeat(2, 1), x.view(-1, 8)), 6, 4, 10, dim=Dim.AUTO
    )


@case
def resize_by_a_factor() -> Case:
    """The result's size is a float product, truncated."""
    return Case(
        lambda x: [F.interpolate(x, scale_factor=by, mode="bilinear") for by in (2, 0.5, 1.5)],
        (randn(1, 2, 6, 8),),
        ({2: Dim.AUTO, 3: Dim.AUTO},),
        [(randn(1, 2, 9, 5),)],
    )


@case
def pools_on_any_size() -> Case:
    """Windows that round up, and adaptive ones."""
    return Case(
        lambda x: (
            F.max_pool2d(x, 3, 2, ceil_mode=True),
            F.avg_pool2d(x, 2, ceil_mode=True),
            F.adaptive_avg_pool2d(x, 1),
        ),
        (randn(1, 2, 8, 10),),
        ({2: Dim.AUTO, 3: Dim.AUTO},),
        [(randn(1, 2, 12, 6),)],
    )


@case
def guards_on_nested_inputs() -> Case:
    """Guards name their inputs by paths through dictionaries and lists."""

    def inputs(n: int) -> tuple[Any, ...]:
        return ({"Left": [randn(2), randn(2 * n)], "right": randn(n)},)

    return Case(
        lambda batch: batch["Left"][1].view(-1, 2).sum(1) + batch["right"] + batch["Left"][0][0],
        inputs(3),
        ({"Left": [None, {0: Dim.AUTO}], "right": {0: Dim.AUTO}},),
        [inputs(5)],
    )


@case
def numbers_from_data() -> Case:
    """Python's arithmetic on the results of item()."""

    def model(x: Tensor, count: Tensor) -> tuple[Tensor, ...]:
        n, mean = count.item(), x.mean().item()
        return x * (n // 2 - n % 3), x.clamp(max=mean * 2 + 1), torch.full((2,), n + 1)

    return Case(model, (randn(3, 4), tensor(7)), more_inputs=[(randn(3, 4), tensor(-5))])


@case
def position_from_data() -> Case:
    """A row is read, and a stretch is written, at a position that a tensor gives."""

    def model(x: Tensor, at: Tensor) -> tuple[Tensor, Tensor]:
        start = at.item()
        torch._check(start >= 0)
        torch._check(start + 2 <= 6)
        y = x.clone()
        y.narrow(0, start, 2).mul_(3)
        return x[start].reshape(3, 1), y

    return Case(model, (randn(6, 3), tensor(1)), more_inputs=[(randn(6, 3), tensor(4))])


@case
def update_under_mask() -> Case:
    """The selected elements are read and written back, so their number never shows."""

    def model(x: Tensor, y: Tensor) -> tuple[Tensor, ...]:
        a, b, c, chosen, rows = x.clone(), x.clone(), x.clone(), x > 0, y[:, 0] > 0
        a[chosen] *= 2
        b[chosen] = y[chosen].sin() + x[chosen]
        c[rows] += y[0]
        c[y < 0] = -y[y < 0]
        return a, b, c

    return Case(model, (randn(5, 4), randn(5, 4)), more_inputs=[(-torch.rand(5, 4), randn(5, 4))])


@case
def write_to_a_diagonal() -> Case:
    """No slice reaches a diagonal; a view taken earlier still sees the write."""

    def model(x: Tensor) -> tuple[Tensor, Tensor]:
        t = x.sin()
        row = t[1]
        t.diagonal(1).add_(5)
        return t, row * 1

    return Case(model, (randn(3, 4),))


@case
def write_through_a_permuted_base() -> Case:
    """The result of an operator on a transposed tensor is itself held transposed."""

    def model(x: Tensor) -> Tensor:
        t = x.T.sin()
        t.T.view(-1)[2:7] = 0
        return t

    return Case(model, (randn(3, 4),))


@case
def write_through_what_does_nothing() -> Case:
    """An idle dropout, cast or contiguous returns its argument; a real cast or copy does not."""

    def model(x: Tensor) -> tuple[Tensor, ...]:
        a, b, c = x.sin(), x.cos(), x.exp()
        F.dropout(a, 0.5, False).float().contiguous().add_(1)
        b.T.contiguous().add_(1)
        c.to(torch.float32, copy=True).add_(1)
        return a, b, c

    return Case(model, (randn(3, 4),))


@case
def write_to_the_bits() -> Case:
    """A view with another dtype shares memory too."""

    def model(x: Tensor) -> Tensor:
        t = x * 2
        t.view(torch.int32).bitwise_and_(0x7FFFFFFF)
        return t

    return Case(model, (randn(3, 4),), may_refuse=("circle",))


@case
def result_into_an_argument() -> Case:
    """out= writes, also to a slice."""

    def model(x: Tensor) -> Tensor:
        t = torch.zeros(2, 3, 4)
        torch.mul(x, x, out=t[1])
        return t

    return Case(model, (randn(3, 4),))


@case
def write_inside_a_region() -> Case:
    """A region without gradients writes to a tensor from outside it."""

    def model(x: Tensor) -> Tensor:
        t = x * 2
        with torch.no_grad():
            t[0] += 1
        return t.sin()

    return Case(model, (randn(3, 4),))


@case
def branches_with_dynamic_sizes() -> Case:
    """The test is a size, the branches use it, and one holds a further branch."""

    def long(t: Tensor) -> tuple[Tensor, Tensor]:
        return torch.cond(t.sum() > 0, torch.sin, torch.cos, (t,)), t.sum(0) / t.shape[0]

    def model(x: Tensor) -> tuple[Tensor, Tensor]:
        return torch.cond(x.shape[0] > 4, long, lambda t: (t * 2, t.amax(0)), (x,))

    return any_length(model, 6, 3, 9, dim=size("n"))


@case
def autocast_around_layers() -> Case:
    """Layers narrow their operands and a sum with a float32 widens again."""

    def forward(m: Any, x: Tensor) -> Tensor:
        with torch.autocast("cpu", dtype=torch.float16):
            return m.linear(m.norm(m.conv(x)).relu()) + x

    model = net(forward, conv=nn.Conv2d(2, 2, 1), norm=nn.BatchNorm2d(2), linear=nn.Linear(4, 4))
    return Case(model, (randn(1, 2, 3, 4),), tolerance=2e-3)


@case
def dynamic_quantisation() -> Case:
    """The grid is chosen from the data at each run."""
    import torch.ao.quantization.fx._decomposed

    ops = torch.ops.quantized_decomposed

    def model(x: Tensor) -> Tensor:
        scale, zero = ops.choose_qparams.tensor(x, -128, 127, 1e-7, torch.int8)
        grid = (scale, zero, -128, 127, torch.int8)
        return ops.dequantize_per_tensor.tensor(ops.quantize_per_tensor.tensor(x, *grid), *grid)

    return Case(model, (randn(3, 4) + 1,))


@case
def scan_and_map() -> Case:
    """Loops of a fixed length, with a carried state and with a tensor from outside."""
    from torch._higher_order_ops import map, scan

    def model(x: Tensor, gain: Tensor) -> tuple[Tensor, ...]:
        def step(state: Tensor, row: Tensor) -> tuple[Tensor, Tensor]:
            return (state * gain + row).tanh(), state.sum()

        last, sums = scan(step, torch.zeros(4), x, reverse=True)
        return last, sums, map(lambda row: row.flip(0) * gain, x)

    return Case(model, (randn(3, 4), randn(4)))
