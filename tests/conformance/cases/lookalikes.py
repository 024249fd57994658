"""Graphs that nearly match a simplification, and would change their results under it."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn, randn, tensor

from casekit import Case, case
from parts import integers, net, size, trained, weight


@case
def adding_zero_clears_a_sign() -> Case:
    """-0.0 + 0.0 is 0.0, so adding zero is not the identity, although subtracting it is."""
    return Case(
        lambda x: ((x + 0.0).reciprocal() > 0, (x - 0.0).reciprocal() > 0), (tensor([-0.0, 0.0]),)
    )


@case
def product_with_zero_keeps_nan() -> Case:
    """Neither x * 0 nor x - x is zero for an infinity."""
    return Case(lambda x: ((x * 0).isnan(), (x - x).isnan()), (tensor([torch.inf, 1.0]),))


@case
def ones_that_broadcast() -> Case:
    """A factor of one still widens the shape, or the dtype."""
    return Case(
        lambda x, n: (x * torch.ones(2, 3), n * 1.0, n / 1), (randn(3), integers(-5, 5, 3).int())
    )


@case
def casts_that_lose_something() -> Case:
    """A round trip through integers or booleans is not the identity."""
    return Case(lambda x: (x.int().float(), x.bool().float()), (3 * randn(2, 5),))


@case
def pad_then_crop() -> Case:
    """Pads with different values do not merge, and a crop does not undo an earlier crop."""
    return Case(
        lambda x: (
            F.pad(F.pad(x, (1, 0), value=2), (1, 1), value=3),
            F.pad(F.pad(x, (-1, 0)), (1, 0)),
        ),
        (randn(2, 4),),
    )


@case
def slices_of_stepped_slices() -> Case:
    """The second start counts in steps of the first slice."""
    return Case(lambda x: (x[:, 1::2][:, 1::2], x[1:][:, 2:][1:]), (randn(4, 13),))


@case
def pieces_joined_in_another_order() -> Case:
    """Only consecutive pieces, in order and along their own axis, give the whole back."""

    def model(x: Tensor) -> list[Tensor]:
        a, b = x.chunk(2, 1)
        return [torch.cat([b, a], 1), torch.cat([a, b], 0), torch.cat([a, b], 1).sin()]

    return Case(model, (randn(2, 4),))


@case
def slice_across_a_seam() -> Case:
    """A slice of a concatenation may lie in one piece, or in two."""

    def model(x: Tensor, y: Tensor) -> list[Tensor]:
        whole = torch.cat([x, y], 1)
        return [whole[:, 4:6], whole[:, 2:4], whole[:, 0::3]]

    return Case(model, (randn(2, 3), randn(2, 4)))


@case
def slice_that_is_whole_in_the_example() -> Case:
    """The first four rows are all of the example, but not of a longer input."""
    return Case(
        lambda x: x[:4].sin(), (randn(5, 3),), ({0: size("rows", min=5)},), [(randn(9, 3),)]
    )


@case
def scale_along_the_width() -> Case:
    """A factor with one value for each column is not per channel, although the counts agree."""
    model = net(lambda m, x: m.conv(x) * m.s + m.s[:, None], conv=nn.Conv2d(2, 3, 1), s=weight(3))
    return Case(model, (randn(1, 2, 3, 3),))


@case
def scale_that_adds_an_axis() -> Case:
    """A per-channel factor of higher rank changes the shape of the result."""
    model = net(lambda m, x: m.layer(x) * m.s, layer=nn.Linear(4, 3), s=weight(1, 1, 3))
    return Case(model, (randn(2, 4),))


@case
def infinite_scale() -> Case:
    """Weights times infinity would sum to NaN where the layer's result times infinity does not."""
    model = net(
        lambda m, x: m.layer(x) * m.s > 0, layer=nn.Linear(4, 2), s=tensor([torch.inf, -torch.inf])
    )
    return Case(model, (randn(5, 4),))


@case
def scale_and_shift_of_a_grouped_transpose() -> Case:
    """Each group of a transposed filter has output channels of its own."""
    model = nn.Sequential(nn.ConvTranspose2d(4, 6, 2, groups=2), trained(nn.BatchNorm2d(6)))
    return Case(model, (randn(1, 4, 3, 3),), at_most={"MUL": 0})


@case
def subtracted_from_a_constant() -> Case:
    """A layer on the right of a difference or a quotient is not shifted or scaled."""
    model = net(
        lambda m, x: (m.c - m.a(x), m.c / (m.b(x) + 9)),
        a=nn.Linear(4, 3),
        b=nn.Linear(4, 3),
        c=weight(3),
    )
    return Case(model, (randn(2, 4),))


@case
def reshape_that_regroups_the_inner_axis() -> Case:
    """A layer cannot read past a reshape that changes the length of its rows."""
    model = net(lambda m, x: m.layer(x.reshape(4, 6)).reshape(2, 2, 5), layer=nn.Linear(6, 5))
    return Case(model, (randn(2, 3, 4),))


@case
def batches_merged_unlike() -> Case:
    """Two operands whose batches are split differently cannot broadcast instead."""
    return Case(
        lambda a, b: (a.reshape(6, 2, 4) @ b.reshape(6, 4, 5)).reshape(2, 3, 2, 5),
        (randn(2, 3, 2, 4), randn(3, 2, 4, 5)),
    )


@case
def attention_over_the_queries() -> Case:
    """A softmax over the wrong axis is not attention."""
    return Case(
        lambda q, k, v: (q @ k.mT * 0.5).softmax(-2) @ v,
        (randn(1, 2, 4, 3), randn(1, 2, 4, 3), randn(1, 2, 4, 3)),
    )


@case
def attention_written_out_keeps_nan() -> Case:
    """A plain softmax gives NaN for a row that is masked throughout, where attention gives 0."""
    mask = torch.zeros(3, 4).index_fill(0, tensor(1), -torch.inf)
    return Case(
        lambda q, k, v, mask: ((q @ k.mT + mask).softmax(-1) @ v).isnan(),
        (randn(1, 2, 3, 8), randn(1, 2, 4, 8), randn(1, 2, 4, 8), mask),
    )


@case
def attention_with_tiled_heads() -> Case:
    """Key heads repeated as a block pair with other query heads than in grouped attention."""
    return Case(
        lambda q, k, v: F.scaled_dot_product_attention(
            q, k.repeat(1, 2, 1, 1), v.repeat(1, 2, 1, 1)
        ),
        (randn(1, 4, 3, 8), randn(1, 2, 5, 8), randn(1, 2, 5, 8)),
    )


@case
def norms_written_out() -> Case:
    """Norms by hand, over the last axis and over another, with epsilon inside and outside."""

    def model(x: Tensor) -> list[Tensor]:
        centred = x - x.mean(-1, keepdim=True)
        return [
            x * (x.pow(2).mean(-1, keepdim=True) + 0.1).rsqrt(),
            x * (x.pow(2).mean(1, keepdim=True) + 0.1).rsqrt(),
            x / (x.pow(2).mean(-1, keepdim=True).sqrt() + 0.1),
            x * (x.pow(2).mean(-1) + 0.1).rsqrt()[:, None],
            centred / (centred.pow(2).mean(-1, keepdim=True) + 0.1).sqrt(),
            centred / (x.var(-1, keepdim=True) + 0.1).sqrt(),
        ]

    return Case(model, (randn(3, 3, 3) + 1,))


@case
def crossed_clamp_bounds() -> Case:
    """A clamp whose lower bound is above its upper gives the upper, also before another clamp."""
    return Case(
        lambda x: (x.clamp(2, 1).clamp(min=0), x.relu().clamp(max=-1), x.clamp(max=1).relu()),
        (3 * randn(2, 5),),
    )


@case
def permutes_around_a_regrouping() -> Case:
    """Permutes do not meet across a reshape that neither splits nor merges whole axes."""
    return Case(
        lambda x: (x.T.reshape(4, 6).T, x.view(2, 2, 6).permute(2, 1, 0).reshape(6, 4).T),
        (randn(4, 6),),
    )


@case
def padding_before_a_convolution() -> Case:
    """Only zeros, and only on the spatial axes, are a convolution's own padding."""
    model = net(
        lambda m, x: [
            m.conv(F.pad(x, (1, 2, 0, 1))),
            m.conv(F.pad(x, (1, 1, 1, 1), value=2)),
            m.conv(F.pad(x, (1, 1, 1, 1), mode="reflect")),
            m.conv(F.pad(x[:, :1], (0, 0, 0, 0, 1, 0))),
        ],
        conv=nn.Conv2d(2, 3, 3, stride=2),
    )
    return Case(model, (randn(1, 2, 6, 7),))
