"""Results that are views although their schemas do not say so, and writes through odd views."""

import torch
from torch import randn
from torch.export import Dim

from casekit import Case, case


def _after_writes(*views):
    """Each view is taken of a copy of the input and changed. The copies are the results."""

    def model(x):
        copies = [x.clone() for _ in views]
        for view, y in zip(views, copies, strict=True):
            view(y).mul_(-2)
        return copies

    return model


@case
def write_through_einsum_view() -> Case:
    """An einsum that only picks or permutes returns a view, and one that sums does not."""
    equations = ("ii->i", "ij->ji", "ij", "ij->i")
    views = [lambda y, e=e: torch.einsum(e, y) for e in equations]
    return Case(_after_writes(*views, lambda y: torch.einsum("ij->j", y[:1])), (randn(3, 3),))


@case
def write_through_views_of_a_list() -> Case:
    """Each result shares the tensor at its own position."""
    model = _after_writes(
        lambda y: torch.broadcast_tensors(y[0] + 1, y)[1],
        lambda y: torch.meshgrid(y[0, :1] + 1, y[1], indexing="xy")[1],
        lambda y: torch.atleast_3d(y + 1, y[1])[1],
        lambda y: torch.cartesian_prod(y[0]),
        lambda y: torch.cartesian_prod(y[0], y[1]),
        lambda y: y[:1].sum_to_size(1, 3),
        lambda y: y[:1].sum_to_size(3),
    )
    return Case(model, (randn(2, 3),))


@case
def write_under_a_grid() -> Case:
    """A later write to a vector shows in the grid that repeats it."""

    def model(a, b):
        a, b = a.clone(), b.clone()
        rows, columns = torch.meshgrid(a, b, indexing="ij")
        a.add_(1)
        b[0] = 7
        return rows * columns

    return Case(model, (randn(2), randn(3)))


@case
def write_below_the_diagonal() -> Case:
    """Any diagonal can be written, whatever the strides of its matrix."""
    model = _after_writes(
        lambda y: y[0].diagonal(-1),
        lambda y: y.diagonal(1, 2, 0),
        lambda y: y[:, 1:, ::2].diagonal(0, 1, 2)[1],
        lambda y: y.transpose(0, 1).diagonal().diagonal(-1),
    )
    return Case(model, (randn(3, 4, 4),))


@case
def write_through_a_dynamic_einsum_view() -> Case:
    """The diagonal of a dynamic matrix is a view too."""
    n = Dim("n", min=2, max=9)
    model = _after_writes(lambda y: torch.einsum("ii->i", y))
    return Case(model, (randn(3, 3),), ({0: n, 1: n},), [(randn(5, 5),)])


@case
def out_into_an_empty_tensor() -> Case:
    """An `out` without elements takes the result's shape, and can then be written again."""

    def model(x):
        out = torch.empty(0)
        torch.add(x, 1, out=out)
        out[0] = 5
        return out * 2, torch.sum(x, (0, 1), out=torch.empty(0))

    return Case(model, (randn(2, 3),))
