"""What the kernels and the memory planners of onert and LiteRT get wrong unless they are helped."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn, randn, tensor
from torch.export import Dim

from casekit import Case, case
from parts import integers, net


@case
def steps_past_16_bits() -> Case:
    """The kernels keep the strides, dilations and padding of a convolution in 16 bits."""

    def model(x: Tensor, w: Tensor) -> list[Tensor]:
        return [
            F.conv1d(x, w, dilation=32768),
            F.conv1d(x, w, stride=33000, padding=1),
            F.conv1d(x, w[:, :1], dilation=33000, stride=2, groups=2),
            F.conv2d(x[..., None], w[..., None], stride=(65537, 1)),
            F.conv_transpose1d(x[..., :2], w, stride=33000),
            F.max_pool1d(x, 2, 33000),
            F.avg_pool1d(x, 2, 33000),
            x[..., 33000::32769],
        ]

    return Case(model, (randn(1, 2, 66_100), randn(2, 2, 2)))


@case
def fake_quantising_infinity() -> Case:
    """Infinity is above every step of a grid, and so is a number of more than 2**31 steps."""

    def model(x: Tensor) -> list[Tensor]:
        snap = torch.fake_quantize_per_tensor_affine
        return [
            snap(x, 1.0, 0, -128, 127),
            snap(x, 1e-3, 3, 0, 255),
            snap(x.relu(), 0.1, 0, -128, 127),
        ]

    x = tensor([math.inf, 300.0, -math.inf, 3e9, -3e9, 1e7, 0.0126, 2.4])
    return Case(model, (x,))


@case
def patches_of_any_image() -> Case:
    """A dynamic file declares sizes at which it can run, since runtimes allocate before a resize."""
    sizes = ({2: Dim.DYNAMIC, 3: Dim.DYNAMIC},)
    return Case(nn.Conv2d(3, 4, 8, 8), (randn(1, 3, 32, 48),), sizes, [(randn(1, 3, 24, 16),)])


@case
def sizes_under_guards() -> Case:
    """The declared sizes meet the guards too."""
    return Case(
        lambda x, y: (x.reshape(-1, 7).sum(0), x[: y.shape[0] * 3 + 1].topk(9).values + y[5]),
        (randn(35), randn(8)),
        ({0: Dim.AUTO}, {0: Dim.AUTO}),
        [(randn(42), randn(6))],
    )


@case
def two_reshapes_of_one_tensor() -> Case:
    """A product that LiteRT computes in place must not spoil another reader of its operand."""

    def model(a: Tensor, b: Tensor, i: Tensor) -> tuple[Tensor, ...]:
        v = (a + b).reshape(2, 1, 1, 1)
        return (v * torch.arange(1))[:, :, :, i], ~v

    return Case(model, (tensor([True, False]), tensor([1, 2]), tensor([[0, -1, 0]])))


@case
def reshape_of_a_tensor_that_is_read_later() -> Case:
    """The other reader may be any operator, and the tensor a single number."""

    def model(a: Tensor, b: Tensor, c: Tensor) -> list[Tensor]:
        t, number = a * a + a, c * c - c
        return [(t.view(3, 2) * b).sum() + t, (number.view(1) * b[0, :1] + 1) * 3 + number]

    return Case(model, (integers(1, 9, 2, 3), integers(2, 9, 3, 2), tensor(5)))


@case
def exact_quotient_floored_later() -> Case:
    """A quotient that is whole stays whole through any number of exact operators."""

    def model(x: Tensor, y: Tensor) -> list[Tensor]:
        cells = torch.stack([x / 41, y / 47], -1)
        return [((cells - 1).clamp(0, 99) * 2).long(), (x[:, None] / 41).amax(1).floor()]

    return Case(model, (41 * torch.arange(1.0, 9.0), 47 * torch.arange(1.0, 9.0)))


@case
def whole_means_to_integers() -> Case:
    """The mean of equal counts is that count, in a pool too."""

    def model(x: Tensor) -> list[Tensor]:
        means = [x.mean(3), x.mean((2, 3)), x.permute(0, 2, 3, 1).mean((1, 2))]
        pools = [F.avg_pool2d(x, (1, 41)), F.avg_pool2d(x, 7, 2, 3, count_include_pad=False)]
        return [y.int() for y in means + pools]

    return Case(model, (torch.arange(64.0).view(1, 64, 1, 1).repeat(1, 1, 8, 41),))


@case
def mean_of_infinity() -> Case:
    """onert's quick way to a mean over two axes would give the largest float."""
    image = tensor([[[[1, -math.inf], [2, 3]], [[math.inf, 4], [2, 3]]]])
    return Case(lambda x: x.mean((1, 2)), (image,))


@case
def floats_wrap_in_bytes() -> Case:
    """A float that a byte cannot hold wraps round, where LiteRT's CAST saturates."""
    return Case(lambda x: [x.byte(), x.clamp(0, 255).byte()], (tensor([-6.5, 3.9, 255.5, 300]),))


@case
def top_k_after_two_masks() -> Case:
    """NaN ranks first, also when the graph happens to look like the repair for it."""

    def model(x: Tensor, a: Tensor, b: Tensor) -> Tensor:
        inf = tensor(math.inf)
        return torch.where(a != 0, inf, torch.where(b, inf, x)).topk(3).values

    x = tensor([1, math.nan, 3, 2, 0, 5])
    return Case(model, (x, torch.zeros(6, dtype=torch.int32), torch.zeros(6, dtype=torch.bool)))


@case
def narrow_integers_through_views() -> Case:
    """onert has no CAST for int8 and int16, wherever in a graph they stand."""

    def model(x: Tensor, y: Tensor, given: Tensor) -> list[Tensor]:
        small = x.round().clamp(-128, 127).to(torch.int8)
        wrapped = (x * 500).long().to(torch.int16)
        return [
            y - small[:, None].float(),
            y + wrapped[:, None],
            (small + 100)[None],
            given.view(3, 4) * y,
            given.view(4, 3).T,
            torch.cat([given, small]).view(5, 3).amax(0),
            given.view(torch.uint8),
        ]

    return Case(model, (90 * randn(3), randn(3, 4), integers(-128, 128, 12).to(torch.int8)))


@case
def int8_tables_and_branches() -> Case:
    """A stored table of int8 is read as it is, and a branch takes and gives int8."""

    def forward(m: Any, x: Tensor, rows: Tensor) -> list[Tensor]:
        small = (x * 50).long().to(torch.int8)
        chosen = torch.cond(x.sum() > 0, lambda s: s + 100, lambda s: s * 3, (small,))
        return [m.table.float() @ x, m.table[rows] * x, m.table.T.long().sum(1), chosen * x]

    model = net(forward, table=integers(-128, 128, 40, 32, dtype=torch.int8))
    x, rows = randn(32), tensor([39, 0, 7])
    return Case(model, (x, rows), more_inputs=[(-x, rows)])
