"""Every operator on Python's numbers that an archive can hold, each called once."""

import math
from typing import Any

import torch
from torch import Tensor, randn, tensor

from casekit import Case, case
from parts import size

aten = torch.ops.aten


def shown(x: Tensor, *numbers: Any) -> list[Tensor]:
    """A tensor for each number, so that it is computed and compared."""
    return [x.new_ones(()) * number for number in numbers]


def flags(*answers: Any) -> list[Tensor]:
    return [torch.scalar_tensor(torch.sym_ite(answer, 3, 5)) for answer in answers]


@case
def arithmetic_on_sizes() -> Case:
    """Either size is the larger in one of the runs."""

    def model(x: Tensor) -> list[Tensor]:
        m, n = x.shape
        return shown(
            x,
            *(m + n, m - n, m * n, m // n, m % n, m / n, m**2, -m, m << 2, m >> 1),
            *(torch.sym_max(m, n), torch.sym_min(m, n), m & n, m | n),
            *(torch.sym_float(m), math.trunc(n / 4), torch.sym_sqrt(m)),
        )

    return Case(model, (randn(7, 3),), ({0: size("m"), 1: size("n")},), [(randn(5, 10),)])


@case
def logic_on_data() -> Case:
    """The numbers come from a tensor, so no answer is known at export."""

    def model(pair: Tensor) -> list[Tensor]:
        a, b = pair[0].item(), aten._local_scalar_dense(pair[1])
        return flags(
            *(a == b, a != b, a < b, a <= b, a > b, a >= b),
            *((a < b) & (a > 2), (a < b) | (a > 2), torch.sym_not(a + b > 8)),
        )

    return Case(model, (tensor([1, 4]),), more_inputs=[(tensor([4, 4]),), (tensor([5, 4]),)])


@case
def assertion_that_holds() -> Case:
    """It leaves the result as it is."""

    def model(x: Tensor, count: Tensor) -> Tensor:
        aten._assert_async.msg(count > 0, "the count is positive")
        return x * count

    return Case(model, (randn(3), tensor(4)))
