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


CASTS = ("Byte", "Char", "Double", "Float", "Half", "Int", "Long", "Short")


def _only_decomposed(x: Tensor) -> Any:
    rows, mask = [tensor([0, 2])], x[:2] > 0.5
    return (
        [getattr(aten, f"_cast_{name}")(9 * x).float() for name in CASTS],
        aten._chunk_cat([x, x], 0, 2),
        aten._dim_arange(x, 1) + x,
        aten._pad_enum(x, [1, 1], 3),
        aten._scaled_dot_product_attention_math(x[None], x[None], x[None])[0],
        aten._trilinear(x, x, x, [], [], [], [1]),
        aten._unsafe_masked_index(x, mask, rows, 0),
        aten._unsafe_masked_index_put_accumulate(x, mask, rows, x[:2]),
        aten.flatten_dense_tensors([x, x]),
        aten.unflatten_dense_tensors(x.view(-1), [x[0], x[1:]]),
    )


@case
def before_decomposition() -> Case:
    """The message names run_decompositions() as the cure."""
    return Case(_only_decomposed, (torch.rand(3, 4),), may_refuse=TARGETS, forms=("plain",))


@case
def after_decomposition() -> Case:
    """The cure works."""
    return Case(_only_decomposed, (torch.rand(3, 4),), forms=("core",))
