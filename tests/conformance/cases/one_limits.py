"""Models whose most direct Circle file ONE's compiler would not read."""

import torch
from torch import Tensor, randn, tensor

from casekit import Case, case
from parts import size


@case
def branches_without_operands() -> Case:
    """Neither branch reads a tensor."""
    return Case(
        lambda x: x * torch.cond(x.sum() > 0, lambda: torch.ones(3), lambda: torch.arange(3.0), ()),
        (tensor([1.0, 2, 3]),),
        more_inputs=[(tensor([1.0, 2, -9]),)],
    )


@case
def operators_that_one_lacks() -> Case:
    """REDUCE_ALL, BITWISE_XOR, SIGN of integers, and a slice of six axes."""
    return Case(
        lambda n, x: ((n > -5).all(1), n ^ n.flip(0), n.sign(), x[..., 1:]),
        (tensor([[3, -4, 0], [-(2**40), 7, 1]]), randn(2, 1, 2, 2, 2, 3)),
    )


@case
def operands_that_one_wants_constant() -> Case:
    """The start of a slice and the length of a sort are computed."""

    def model(x: Tensor) -> list[Tensor]:
        return [x.repeat(2)[x.size(0) :], x.sort().values]

    return Case(model, (randn(5),), ({0: size("n")},), [(randn(8),)])
