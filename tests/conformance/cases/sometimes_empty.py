"""Tensors that have no elements at some of the sizes that the export allows."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, randn

from casekit import Case, case
from parts import integers

AUTO = torch.export.Dim.AUTO


def down_to_one_frame(model: Callable[[Tensor], Any], draw: Callable[..., Tensor] = randn) -> Case:
    """A model of [2, frames, 3], exported for 10 frames and run on 1 and 4 as well."""
    return Case(model, (draw(2, 10, 3),), ({1: AUTO},), [(draw(2, 1, 3),), (draw(2, 4, 3),)])


@case
def roll_of_a_single_frame() -> Case:
    """Rolling an axis of length one leaves it so."""
    return down_to_one_frame(lambda x: [x.roll(-1, 1), x.roll(1, 1)])


@case
def roll_of_large_integers() -> Case:
    """Integers stay exact on the way."""
    return down_to_one_frame(lambda x: x.roll(-1, 1), lambda *s: integers(1, 9, *s) * (2**40 + 1))


@case
def empty_pieces() -> Case:
    """An empty piece adds nothing, wherever it stands."""

    def model(x: Tensor) -> list[Tensor]:
        rest = x[:, 1:]
        pieces = [rest.sin(), x[:, :1], rest * 2, x, x[:, :-1]]
        return [torch.cat(pieces, 1), F.pad(rest, (0, 0, 1, 2), value=7)]

    return down_to_one_frame(model)


@case
def sum_of_all_but_the_only_frame() -> Case:
    """A reduction of nothing is its neutral element, and a mean is NaN."""

    def model(x: Tensor) -> list[Tensor]:
        rest = x[:, 1:] * 2
        return [rest.sum(1), rest.prod(1), rest.mean(1)]

    return down_to_one_frame(model)


@case
def variance_of_nothing() -> Case:
    """The variance of no elements is NaN."""
    return Case(lambda x: x.var(), (randn(0, 5),))
