"""Modes, medians, histograms and slopes of sampled data."""

from math import nan

import torch
from torch import Tensor, nn, rand, randn, tensor

from casekit import Case, case
from parts import integers, size


@case
def mode_is_the_least_of_the_commonest() -> Case:
    """Its position is the last at which it stands."""
    x = tensor([[3, 1, 3, 1, 2], [5, 5, 5, 0, 0], [4, 3, 2, 1, 0]])
    return Case(lambda x: (*x.mode(), *(x / 2).mode(0, keepdim=True)), (x,))


@case
def median_without_nan() -> Case:
    """A line of nothing else gives NaN."""
    x = tensor([[3, nan, 1, 2], [nan, 4, nan, 7], [nan] * 4])
    return Case(lambda x: (x.nanmedian(), x.nanmedian(1)[0], *x[:2].nanmedian(0)), (x,))


@case
def histograms() -> Case:
    """Over the data's own range, a given one, and given edges. Some elements lie on an edge."""

    def model(x: Tensor, weights: Tensor, edges: Tensor) -> list[Tensor]:
        return [
            *torch.histogram(x, 5),
            *torch.histogram(x, 4, range=(-1, 1), weight=weights, density=True),
            *torch.histogram(x, edges),
        ]

    x = torch.cat([randn(30), tensor([-1, 0.5, 1, 2])])
    return Case(model, (x, rand(34), tensor([-1, 0, 0.5, 2])))


@case
def histogram_of_points() -> Case:
    """The number of points is dynamic."""

    def model(points: Tensor) -> list[Tensor]:
        counts, edges = torch.histogramdd(points, (2, 3), density=True)
        return [counts, *edges]

    return Case(model, (randn(20, 2),), ({0: size("points")},), [(randn(7, 2),)], forms=["plain"])


@case
def gradients_of_samples() -> Case:
    """With even and uneven steps, and both orders at the ends."""

    def model(y: Tensor, x: Tensor) -> list[Tensor]:
        return [
            *torch.gradient(y),
            *torch.gradient(y, spacing=[0.5, 2.0], edge_order=2),
            *torch.gradient(y, spacing=(x,), dim=1, edge_order=2),
            *torch.gradient(y[:2].long(), dim=0),
        ]

    return Case(model, (3 * randn(3, 5), (rand(5) + 0.5).cumsum(0)))


@case
def sequences_padded_to_one_length() -> Case:
    """On either side, and with the batch first or second."""

    def model(a: Tensor, b: Tensor) -> list[Tensor]:
        pad = nn.utils.rnn.pad_sequence
        return [pad([a, b], batch_first=True, padding_value=-1), pad([b, a], padding_side="left")]

    return Case(model, (randn(3, 2), randn(5, 2)))


@case
def combinations() -> Case:
    """With and without replacement."""
    return Case(
        lambda x: (torch.combinations(x, 3), torch.combinations(x, with_replacement=True)),
        (integers(0, 100, 5),),
        forms=["plain"],
    )
