"""Inverses, determinants, solutions and factorisations."""

import torch
from torch import Tensor, linalg, randn, tensor

from casekit import Case, case
from parts import size


def _regular(*shape: int) -> Tensor:
    """Well conditioned, with its large elements off the diagonal, so that rows must be exchanged."""
    return randn(*shape) + 5 * torch.eye(shape[-1]).roll(1, 0)


def _definite(*shape: int) -> Tensor:
    a = _regular(*shape)
    return a @ a.mT / 25


@case
def inverse_of_a_dynamic_batch() -> Case:
    """As for camera poses."""
    return Case(
        lambda a: (linalg.inv(a), *linalg.inv_ex(a), a.inverse(), linalg.matrix_power(a, -2)),
        (_regular(3, 4, 4),),
        ({0: size("batch")},),
        [(_regular(5, 4, 4),)],
    )


@case
def determinants() -> Case:
    """An exchange of rows changes the sign, and a zero column makes it 0."""

    def model(a: Tensor) -> list[Tensor]:
        return [linalg.det(a), a.det(), *linalg.slogdet(a), *a.slogdet(), a.logdet()]

    a = _regular(3, 3)
    return Case(model, (torch.stack([a, a.flip(0), a * tensor([1, 0, 1])]),))


@case
def singular_matrix_is_reported() -> Case:
    """The operators that end in _ex tell the column at which they failed."""
    a = tensor([[[1.0, 2], [2, 4]], [[0, 0], [0, 1]], [[2, 1], [1, 2]]])
    return Case(lambda a: (linalg.inv_ex(a)[1], linalg.cholesky_ex(a)[1]), (a,))


@case
def systems_of_equations() -> Case:
    """With matrices and vectors on the right, from either side, and with batches that broadcast."""

    def model(a: Tensor, b: Tensor) -> list[Tensor]:
        return [
            linalg.solve(a, b[0]),
            linalg.solve(a[0], b),
            linalg.solve(a, b[:, :, 0]),
            linalg.solve(a, b[0, :, 0]),
            *linalg.solve_ex(a, b.mT, left=False),
        ]

    return Case(model, (_regular(2, 3, 3), randn(2, 3, 4)))


@case
def triangular_systems() -> Case:
    """The other triangle is not read."""

    def model(a: Tensor, b: Tensor) -> list[Tensor]:
        return [
            linalg.solve_triangular(a, b, upper=True),
            linalg.solve_triangular(a, b.mT, upper=False, left=False, unitriangular=True),
            *torch.triangular_solve(b, a, upper=False, transpose=True),
        ]

    return Case(model, (randn(3, 3) + 4 * torch.eye(3), randn(2, 3, 2)))


@case
def cholesky_factors() -> Case:
    """As in a Kalman filter."""

    def model(a: Tensor, b: Tensor) -> list[Tensor]:
        lower, upper = linalg.cholesky(a), linalg.cholesky(a, upper=True)
        return [lower, torch.cholesky_solve(b, lower), torch.cholesky_inverse(upper, upper=True)]

    return Case(model, (_definite(2, 3, 3), randn(3, 2)))


@case
def lu_factors_of_any_shape() -> Case:
    """Tall and wide, packed and apart."""

    def model(a: Tensor) -> list[Tensor]:
        packed, pivots = linalg.lu_factor(a)
        wide = linalg.lu_factor_ex(a.mT)
        return [packed, pivots, *torch.lu_unpack(packed, pivots), *wide, *linalg.lu(a.mT)]

    return Case(model, (randn(2, 4, 3),))


@case
def solutions_from_lu_factors() -> Case:
    """The factors serve several systems."""

    def model(a: Tensor, b: Tensor) -> list[Tensor]:
        factors = torch.lu(a)
        return [torch.lu_solve(b, *factors), linalg.lu_solve(*factors, b, adjoint=True)]

    return Case(model, (_regular(3, 3), randn(3, 2)))


@case
def tensors_as_matrices() -> Case:
    """The axes are split into those of rows and of columns."""

    def model(a: Tensor, b: Tensor) -> list[Tensor]:
        moved = a.view(2, 2, 4).permute(2, 0, 1)
        return [linalg.tensorinv(a.view(4, 2, 2), 1), linalg.tensorsolve(moved, b, dims=(0,))]

    return Case(model, (_regular(4, 4), randn(2, 2)))


@case
def rotations_by_matrix_exponential() -> Case:
    """Each matrix of a batch is squared as often as its own norm needs."""
    a = randn(3, 3, 3) * tensor([0.01, 1, 4]).view(3, 1, 1)
    return Case(lambda a: (linalg.matrix_exp(a - a.mT), a[1].matrix_exp()), (a,))


@case
def vandermonde_matrices() -> Case:
    """The powers rise in one spelling, and fall in the other."""
    return Case(lambda x: (linalg.vander(x, N=3), torch.vander(x[0])), (randn(2, 4),))
