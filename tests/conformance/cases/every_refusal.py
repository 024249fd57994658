"""Every operator that is refused by name. A compiler that took one would have to be right."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, tensor

from casekit import TARGETS, Builder, Case, case

aten = torch.ops.aten

CALLS: dict[str, Callable[[Tensor], Any]] = {
    "bernoulli": lambda x: aten.bernoulli(x),
    "exponential": lambda x: aten.exponential(x),
    "multinomial": lambda x: aten.multinomial(x, 3),
    "normal": lambda x: aten.normal(x, 2.0),
    "normal_functional": lambda x: aten.normal_functional(x),
    "poisson": lambda x: aten.poisson(9 * x),
    "rand": lambda x: aten.rand([5]),
    "rand_like": lambda x: aten.rand_like(x),
    "randint": lambda x: aten.randint(99, [5]),
    "randint_like": lambda x: aten.randint_like(x, 99),
    "randn": lambda x: aten.randn([5]),
    "randn_like": lambda x: aten.randn_like(x),
    "random": lambda x: aten.random(x),
    "randperm": lambda x: aten.randperm(5),
    "uniform": lambda x: aten.uniform(x),
    "bincount": lambda x: aten.bincount(x.long()),
    "unique_dim": lambda x: aten.unique_dim(x, 0)[0],
}


def refusal(call: Callable[[Tensor], Any]) -> Builder:
    def build() -> Case:
        """Its result is random, or has a size that depends on data."""
        return Case(call, (tensor([0.5, 0.5, 0, 1, 0.3]),), may_refuse=TARGETS)

    return case(build)


globals().update({name: refusal(call) for name, call in CALLS.items()})
