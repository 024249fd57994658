"""Sums of so many terms that adding them one by one in float32 would drift."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn, randn

from casekit import Case, case

AUTO = torch.export.Dim.AUTO


def flat(*shape: int) -> Tensor:
    """Equal terms, whose rounding errors do not cancel."""
    return torch.full(shape, 0.7)


@case
def mean_of_a_flat_720p_image() -> Case:
    """The mean of 2.8 million equal pixels is that pixel, and so is each channel's."""

    def model(x: Tensor) -> list[Tensor]:
        pools = [F.adaptive_avg_pool2d(x, 1), x.permute(0, 2, 3, 1).mean((1, 2))]
        return [x.mean(), x.sum((0, 2, 3)), *pools]

    return Case(model, (flat(1, 3, 720, 1280),), tolerance=1e-4)


@case
def statistics_of_a_prime_length() -> Case:
    """Variances and norms are sums too, and no block length divides this one."""

    def model(x: Tensor) -> list[Tensor]:
        signed = torch.cat([x, -x], 1)
        return [x.sum(1), signed.var(1), F.layer_norm(signed, signed.shape[1:])[:, :2]]

    return Case(model, (flat(2, 100_003),))


@case
def sums_of_any_length() -> Case:
    """A dynamic extent may be short or long."""
    return Case(
        lambda x: [x.sum(1), x.mean(), x.mean((0, 1))],
        (randn(2, 10, 2),),
        ({0: AUTO, 1: AUTO},),
        [(randn(1, 1, 2),), (randn(3, 257, 2),), (flat(2, 200_003, 2),)],
    )


@case
def global_pool_of_any_feature_map() -> Case:
    """A pool over a dynamic height and width is summed row by row, and needs no padding."""
    model = nn.Sequential(nn.Conv2d(1, 2, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    inputs, large = (randn(1, 1, 5, 6),), (flat(1, 1, 720, 1280),)
    return Case(model, inputs, ({2: AUTO, 3: AUTO},), [large], tolerance=1e-4, at_most={"PAD": 0})


@case
def cumsum_as_an_oscillator() -> Case:
    """Two seconds of a 220 Hz tone, whose phase is a running sum, as vocoders make it."""
    steps = torch.full((48_000,), 220 / 24_000)
    return Case(lambda x: (2 * math.pi * x.cumsum(0)).sin(), (steps,), tolerance=2e-3)


@case
def cumsum_of_any_length() -> Case:
    """A running sum of a dynamic length does not drift, and stays infinite once it is."""
    special = torch.tensor([[1, math.inf, 2, -math.inf, 3], [1, 2, 3, math.nan, 5]])
    others = [(randn(2, 1),), (special,), (flat(2, 100_000),)]
    return Case(lambda x: x.cumsum(1), (randn(2, 10),), ({1: AUTO},), others)


@case
def short_sums_stay_whole() -> Case:
    """The sums of ordinary layers are one operator each."""
    model = nn.Sequential(nn.LayerNorm(4096), nn.AdaptiveAvgPool2d(1))
    return Case(model, (randn(1, 2, 3, 4096),), at_most={"PAD": 0, "SUM": 3, "MEAN": 3})
