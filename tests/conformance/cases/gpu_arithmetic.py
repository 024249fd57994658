"""Results that depend on exact division and roots. A GPU has neither; `--driver` can show that."""

import torch
import torch.nn.functional as F
from torch import Tensor, randn

from casekit import Case, case
from parts import size


@case
def nearest_resize_between_any_sizes() -> Case:
    """The top-down step of a feature pyramid."""

    def images(side: int) -> tuple[Tensor, Tensor]:
        return randn(1, 2, side, side), randn(1, 2, 2 * side, 2 * side)

    return Case(
        lambda top, side: side + F.interpolate(top, size=side.shape[-2:]),
        images(20),
        dynamic=({2: size("a"), 3: size("b")}, {2: size("c"), 3: size("d")}),
        more_inputs=[images(side) for side in (25, 41, 47, 55, 61)],
    )


@case
def whole_quotients() -> Case:
    """As when a flat position is split into a row and a column."""
    divisors = torch.arange(1.0, 200)[:, None]
    return Case(
        lambda a, b: ((a / b).int(), (a / 41).int(), a.div(b, rounding_mode="trunc"), a // b),
        (divisors * torch.arange(0.0, 3000, 41), divisors),
        tolerance=0,
    )


@case
def quotients_round_as_on_the_host() -> Case:
    """Also by a divisor whose reciprocal is denormal."""
    divisors = torch.cat([randn(4000), torch.tensor([2e38, -3e38])])
    dividends = torch.cat([randn(4000), torch.tensor([1e38, 3e38])])
    return Case(lambda a, b, q: a / b == q, (dividends, divisors, dividends / divisors))


@case
def whole_roots() -> Case:
    """As when the side of a square is found from its area. LiteRT's root is inexact too."""
    return Case(lambda x: x.sqrt().int(), (torch.arange(4000.0) ** 2,), differs_on=("tflite",))


@case
def means_of_ones() -> Case:
    """A mask is tested for being full by its mean."""

    def forward(x: Tensor) -> tuple[Tensor, ...]:
        pooled = F.avg_pool1d(x, 41), F.adaptive_avg_pool1d(x, 2), F.interpolate(x, 2, mode="area")
        return tuple(mean == 1 for mean in (x.mean(2), *pooled))

    return Case(forward, (torch.ones(1, 2, 82),))


@case
def not_a_number_is_not_folded_away() -> Case:
    """A compiler that may ignore NaN takes x - x for 0."""
    x = torch.tensor([1.0, float("inf"), float("nan"), -float("inf")])
    return Case(lambda x: ((x - x).isnan(), (x * 0).isnan(), x == x), (x,))
