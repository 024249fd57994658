"""A cache is written in place, however the model reaches it."""

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, randn

from casekit import Case, case
from parts import net, size

IN_PLACE = {"EQUAL": 0, "GATHER": 0}
ONE_WRITE = {"at_most": IN_PLACE | {"DYNAMIC_UPDATE_SLICE": 1}, "forms": ("plain",)}
"""Decomposed, it is an indexed write, which the next case has."""
STATEFUL = {"may_refuse": ("circle", "tflite"), "forms": ("plain",)}
"""PyTorch cannot decompose a write to a constant."""


@case
def one_position() -> Case:
    """Decoding writes one token."""
    inputs = (randn(1, 2, 16, 4), torch.tensor([5]), randn(1, 2, 1, 4))
    return Case(lambda c, p, k: c.index_copy(2, p, k), inputs, at_most=IN_PLACE)


@case
def one_position_from_the_end() -> Case:
    """Indexing counts a negative position from the end."""

    def forward(cache: Tensor, position: Tensor, key: Tensor) -> Tensor:
        cache = cache.clone()
        cache[:, :, position] = key
        return cache

    inputs = (randn(1, 2, 16, 4), torch.tensor([-2]), randn(1, 2, 1, 4))
    return Case(forward, inputs, at_most=IN_PLACE)


@case
def neighboring_positions() -> Case:
    """A prompt is one write."""
    inputs = (randn(2, 40, 3), torch.tensor(20), randn(2, 20, 3))
    return Case(lambda c, p, k: c.index_copy(1, p + torch.arange(20), k), inputs, **ONE_WRITE)


@case
def neighboring_positions_of_any_number() -> Case:
    """The length of the prompt is dynamic, and onert's kernel would crash on a new size."""
    return Case(
        lambda c, p, k: c.index_copy(1, p + torch.arange(k.shape[1]), k),
        (randn(2, 40, 3), torch.tensor(7), randn(2, 5, 3)),
        dynamic=(None, None, {1: size("n", max=30)}),
        more_inputs=[(randn(2, 40, 3), torch.tensor(29), randn(2, 11, 3))],
    )


@case
def one_position_of_any_batch() -> Case:
    """Without a kernel for it, one write is one selection."""
    batch = {0: size("batch")}
    return Case(
        lambda c, p, k: c.index_copy(2, p, k),
        (randn(2, 2, 16, 4), torch.tensor([5]), randn(2, 2, 1, 4)),
        dynamic=(batch, None, batch),
        more_inputs=[(randn(3, 2, 16, 4), torch.tensor([15]), randn(3, 2, 1, 4))],
        at_most=IN_PLACE,
    )


@case
def neighboring_positions_across_the_end() -> Case:
    """From a negative start, indices that count up are no neighbors."""
    inputs = (randn(40, 3), torch.tensor(-4), randn(20, 3))
    return Case(lambda c, p, k: c.index_put((p + torch.arange(20),), k), inputs)


@case
def few_positions_anywhere() -> Case:
    """Nothing says that they are neighbors, so each is a write."""
    inputs = (randn(16, 4), torch.tensor([9, 2, 15]), randn(3, 4))
    return Case(lambda c, p, k: c.index_copy(0, p, k), inputs, at_most=IN_PLACE)


def through_an_object(forward: Any, *, persistent: bool) -> Case:
    model = net(forward)
    model.register_buffer("keys", randn(6, 4), persistent=persistent)
    model.cache = SimpleNamespace(keys=model.keys)
    return Case(model, (randn(1, 4), torch.tensor([2])), **STATEFUL)


@case
def written_through_an_object() -> Case:
    """An export that is not strict lifts such a buffer as a constant."""
    return through_an_object(
        lambda m, x, p: m.cache.keys.index_copy_(0, p, x).cumsum(0), persistent=True
    )


@case
def written_through_an_object_and_read_directly() -> Case:
    """The constant and the buffer are one tensor."""
    return through_an_object(
        lambda m, x, p: m.cache.keys.index_copy_(0, p, x).sum() + m.keys, persistent=False
    )
