"""The models that lengths.py times."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, randint, randn


class Workload(torch.nn.Module):
    """A function and its inputs. The `dynamic` axis is one of the only input."""

    def __init__(self, function: Callable[..., Any], *inputs: Tensor, dynamic: int | None = None):
        super().__init__()
        self.function, self.inputs = function, inputs
        self.dynamic = None if dynamic is None else (({dynamic: torch.export.Dim.AUTO},),)

    def forward(self, *inputs: Tensor) -> Any:
        return self.function(*inputs)


def writing(function: Callable[..., Tensor], *row: int) -> Callable[[int], Workload]:
    """As many writes as targets."""
    return lambda n: Workload(function, randn(n, *row), randint(n, (n,)), randn(n, *row))


def fold(n: int) -> Workload:
    return Workload(lambda x: F.fold(x, (n // 50, 50), 3, padding=1), randn(1, 9, n // 50 * 50))


def max_unpool(n: int) -> Workload:
    pooled = F.max_pool2d(randn(1, 1, n // 100 * 2, 50), 2, return_indices=True)
    return Workload(lambda x, at: F.max_unpool2d(x, at, 2), *pooled)


def embedding_bag(n: int) -> Workload:
    return Workload(F.embedding_bag, randint(100, (n,)), randn(100, 8), torch.arange(0, n, 10))


def repetition_penalty() -> Workload:
    def penalised(logits: Tensor, seen: Tensor) -> Tensor:
        scores = logits.gather(1, seen)
        return logits.scatter(1, seen, torch.where(scores < 0, scores * 1.2, scores / 1.2))

    return Workload(penalised, randn(1, 49152), randint(49152, (1, 512)))


def experts() -> Workload:
    """One token, which is two rows, through 2 of 64 experts."""
    matrices = randn(64, 256, 512)

    def routed(x: Tensor, chosen: Tensor) -> Tensor:
        ends = (chosen[:, None] <= torch.arange(64)).sum(0).int()
        return torch._grouped_mm(x, matrices, offs=ends)

    return Workload(routed, randn(2, 256), torch.tensor([3, 41]))


OPERATORS: dict[str, Callable[[int], Workload]] = {
    "scatter": writing(lambda x, at, source: x.scatter(0, at, source)),
    "scatter_add": writing(lambda x, at, source: x.scatter_add(0, at, source)),
    "scatter_amax": writing(lambda x, at, source: x.scatter_reduce(0, at, source, "amax")),
    "index_put": writing(lambda x, at, source: x.index_put((at,), source), 4),
    "index_add": writing(lambda x, at, source: x.index_add(0, at, source), 4),
    "fold": fold,
    "max_unpool": max_unpool,
    "embedding_bag": embedding_bag,
    "histc": lambda n: Workload(lambda x: x.histc(n // 10, -3, 3), randn(n)),
    "searchsorted": lambda n: Workload(torch.searchsorted, randn(n).sort()[0], randn(n)),
    "isin": lambda n: Workload(torch.isin, randint(n, (n,)), randint(n, (n,))),
    "topk_dynamic_batch": lambda n: Workload(lambda x: x.topk(100), randn(2, n), dynamic=0),
    "sort_dynamic_batch": lambda n: Workload(torch.sort, randn(2, n), dynamic=0),
    "sort_dynamic_length": lambda n: Workload(torch.sort, randn(n), dynamic=0),
}
AGAINST_EAGER = {"repetition_penalty": repetition_penalty, "experts": experts}
