"""Where folding into the weights would change a result, or undo quantisation."""

import torch
import torch.nn.functional as F
from torch import nn, rand, randn, tensor

from casekit import Case, case
from parts import integers, net

WIDE = 512


def _flat_patches() -> torch.Tensor:
    """Every grey level, in a patch of 3 by 3."""
    levels = torch.arange(256.0).view(1, 1, 16, 16)
    return levels.repeat_interleave(3, 2).repeat_interleave(3, 3)


@case
def box_blur_to_bytes() -> Case:
    """The mean of nine equal pixels is that pixel, however far away it is cut to an integer."""

    def forward(m, x):
        def total(k):
            return F.conv2d(x, m.ones[:, :, :k], stride=3)

        far = (total(2) / 6).transpose(2, 3).flip(2).amax(1).clamp(0, 255).neg().abs().sum(0)
        return (total(3) / 9).int(), far.floor(), total(1) * (1 / 3) >= 100

    return Case(net(forward, ones=torch.ones(1, 1, 3, 3)), (_flat_patches(),))


@case
def box_blur_in_a_branch() -> Case:
    """The caller of a branch may round what the branch returns."""

    def forward(m, x):
        return torch.cond(
            x.sum() > 0,
            lambda x: F.conv2d(x, m.ones, stride=3) / 9,
            lambda x: F.conv2d(x, m.ones, stride=3) / 41,
            (x,),
        ).int()

    return Case(net(forward, ones=torch.ones(1, 1, 3, 3)), (_flat_patches(),))


@case
def trained_layer_still_folds_before_a_comparison() -> Case:
    """A layer with trained weights is inexact anyway."""
    model = net(lambda m, x: (m.conv(x) / 9).argmax(1), conv=nn.Conv2d(3, 4, 3))
    return Case(model, (randn(1, 3, 5, 5),), at_most={"DIV": 0, "MUL": 0, "div": 0})


@case
def half_layers_scaled_far() -> Case:
    """Half weights can take in neither 1 / 32768, on any channel, nor a factor that overflows."""

    def forward(m, x, y):
        some = (m.other(x) / m.divisors)[:, 0]
        return m.conv(x) / 32768, some, F.linear(y, m.w) * 200

    model = net(
        forward,
        conv=nn.Conv1d(16, 3, 25).half(),
        other=nn.Conv1d(16, 2, 25).half(),
        divisors=tensor([[32768], [1.0]]).half(),
        w=tensor([[400.0, -350], [1, 2]]).half(),
    )
    inputs = ((12000 * randn(1, 16, 40)).half(), (0.01 * randn(3, 2)).half())
    return Case(model, inputs, tolerance=2e-3, may_refuse=["circle"])


@case
def huge_weight_times_a_large_factor() -> Case:
    """The product of the two overflows float32, although no result does."""
    model = net(lambda m, x: F.linear(x, m.w) * 1e10, w=1e30 * randn(3, 4))
    return Case(model, (1e-30 * randn(2, 4),))


@case
def int8_weights_cast_by_hand() -> Case:
    """They stay 8 bits wide, whether the result or the weight is scaled."""

    def forward(m, x, image):
        scaled_after = F.linear(x, m.a.to(x.dtype)) * m.scales
        scaled_before = F.linear(x, m.b.float() * m.scales[:, None], m.scales)
        return scaled_after, scaled_before, F.conv2d(image, m.c.float() * 0.01)

    a, b, c = (integers(-128, 128, WIDE, WIDE, dtype=torch.int8) for _ in range(3))
    model = net(forward, a=a, b=b, c=c.view(WIDE, -1, 2, 2), scales=rand(WIDE) / 1000)
    inputs = (randn(2, WIDE), randn(1, WIDE // 4, 3, 3))
    return Case(model, inputs, tolerance=1e-4, max_bytes=4 * WIDE * WIDE)


@case
def byte_tables_widened() -> Case:
    """A table of bytes that is cast to wider integers is still right."""

    def forward(m, x):
        return (m.signed.int() - 3).float() * x, x[m.unsigned.long()]

    signed = integers(-128, 128, 2000, dtype=torch.int8)
    model = net(forward, signed=signed, unsigned=integers(0, 256, 2000, dtype=torch.uint8))
    return Case(model, (randn(2000),))
