"""Writes whose effect depends on which tensors share memory, and on the order of reads."""

from typing import Any

import torch
from torch import Tensor, randn

from casekit import Case, case
from parts import integers, net, size


@case
def write_to_a_diagonal() -> Case:
    """A diagonal is a view that no slice or permute describes."""

    def model(x: Tensor) -> tuple[Tensor, Tensor]:
        t = x.sin()
        row = t[1]
        t.diagonal(1).mul_(5)
        return t, row + 1

    return Case(model, (randn(3, 5),))


@case
def write_through_strides() -> Case:
    """Windows made by as_strided write to the tensor under them.

    Not unfold: run_decompositions() itself zeroes what such a write leaves out.
    """

    def model(x: Tensor) -> Tensor:
        t = x.cos()
        t.as_strided((2, 2), (5, 2), 1).add_(3)
        t.as_strided((3, 2), (4, 1)).neg_()
        return t

    return Case(model, (randn(3, 4),))


@case
def expanded_view_sees_write() -> Case:
    """An expanded view repeats what is written later, and one row of it may be written."""

    def model(x: Tensor) -> tuple[Tensor, Tensor]:
        t = x + 1
        wide = t.expand(3, 4)
        t.mul_(2)
        wide[1].add_(1)
        return wide * 1, t

    return Case(model, (randn(4),))


@case
def swap_two_rows() -> Case:
    """The clone keeps the old row while both rows are overwritten."""

    def model(x: Tensor) -> Tensor:
        t = x * 2
        kept = t[0].clone()
        t[0] = t[2]
        t[2] = kept
        return t

    return Case(model, (randn(3, 4),))


@case
def overlapping_writes() -> Case:
    """Each of three overlapping windows sees what was written through the others."""

    def model(x: Tensor) -> tuple[Tensor, Tensor]:
        t = x.exp()
        left, middle, stepped = t[:, :4], t[:, 2:6], t.T[1::3]
        left.add_(1)
        middle.mul_(2)
        stepped.sub_(3)
        return left + middle, t

    return Case(model, (randn(2, 7),))


@case
def write_through_another_dtype() -> Case:
    """Bits written as integers are read as floats."""

    def model(x: Tensor) -> Tensor:
        t = x.abs() + 1
        t.view(torch.int32)[0].add_(1 << 23)
        return t

    return Case(model, (randn(2, 3),), may_refuse=("circle",))


@case
def fill_columns_in_a_loop() -> Case:
    """Every column of an empty tensor is computed from the one before it."""

    def model(x: Tensor) -> Tensor:
        out = torch.zeros(2, 4)
        out[:, 0] = x[:, 0]
        for i in range(1, 4):
            out[:, i] = out[:, i - 1].tanh() + x[:, i]
        return out

    return Case(model, (randn(2, 4),))


@case
def write_to_a_dynamic_tail() -> Case:
    """The written slice starts at a size that is known only at run time."""

    def model(x: Tensor) -> Tensor:
        t = x * 3
        t[-1].zero_()
        t[:-1, 1].add_(1)
        return t

    return Case(model, (randn(4, 3),), ({0: size("rows", min=3)},), [(randn(7, 3),)])


@case
def input_written_then_restored() -> Case:
    """A reader between two writes to an input sees the first."""

    def model(x: Tensor) -> Tensor:
        kept = x.clone()
        x.T[1].fill_(9)
        seen = x.sum(0)
        x.copy_(kept)
        return seen + x

    return Case(model, (randn(3, 4),))


@case
def weight_that_is_written() -> Case:
    """A buffer that is scaled in place is not a constant for the layer before or after."""

    def forward(m: Any, x: Tensor) -> Tensor:
        before = x @ m.w
        m.w.mul_(2)
        return before + x @ m.w

    return Case(net(forward, w=randn(4, 3)), (randn(2, 4),), may_refuse=("circle", "tflite"))


@case
def write_to_an_empty_slice() -> Case:
    """Writing to no elements changes none."""

    def model(n: Tensor) -> Tensor:
        t = n + 1
        t[2:2] = 7
        t[:, 5:].add_(1)
        return t

    return Case(model, (integers(0, 9, 3, 4, dtype=torch.int32),))
