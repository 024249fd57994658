"""The gamma function's family, Bessel functions, and the tails of the normal distribution."""

from collections.abc import Callable
from math import inf, nan

import torch
from torch import Tensor, linspace, special, tensor

from casekit import Case, case

FLOAT64 = ("circle", "tflite", "full")


def _on_each(functions: list[Callable[[Tensor], Tensor]], *ranges: Tensor, **fields) -> Case:
    """Each range has results of its own, so that a large one excuses no error in another."""
    return Case(lambda *xs: [f(x) for f in functions for x in xs], ranges, **fields)


@case
def log_gamma_and_digamma() -> Case:
    """On both sides of each change of method, and between the poles."""
    ranges = linspace(0.05, 9, 37), linspace(-6.3, -0.3, 13), tensor([30, 1e3, 1e6])
    return _on_each([torch.lgamma, torch.digamma], *ranges)


@case
def gamma_functions_at_their_poles() -> Case:
    """And under their other names."""
    edges = tensor([0, 1, 2, -1, -4, inf, nan])
    return _on_each([special.gammaln, special.digamma, special.psi], edges)


@case
def gamma_functions_in_float64() -> Case:
    """The series are longer there."""
    functions = [torch.lgamma, torch.digamma, lambda x: torch.polygamma(2, x)]
    x = linspace(-2.3, 11.2, 28, dtype=torch.float64)
    return _on_each(functions, x, tolerance=1e-9, may_refuse=FLOAT64)


@case
def gamma_functions_of_integers() -> Case:
    """Integers become floats."""
    return _on_each([torch.lgamma, torch.digamma, torch.i0], torch.arange(1, 7))


@case
def higher_derivatives_of_log_gamma() -> Case:
    """A negative argument is reflected."""
    functions = [
        lambda x: torch.polygamma(0, x),
        lambda x: torch.polygamma(1, x),
        lambda x: special.polygamma(4, x),
    ]
    return _on_each(functions, linspace(0.8, 20, 9), tensor([-0.3, -2.6, -17.25]))


@case
def multivariate_log_gamma() -> Case:
    """A sum of shifted terms."""
    functions = [lambda x: torch.mvlgamma(x, 3), lambda x: special.multigammaln(x, 1)]
    return _on_each(functions, linspace(1.1, 12, 6).view(2, 3))


@case
def hurwitz_zeta() -> Case:
    """The operands broadcast, and some pairs have no value."""
    s, q = tensor([[0.5], [1], [1.5], [2], [3], [40]]), tensor([-2.25, -1, 1, 2.5, 30])
    return Case(lambda s, q: (special.zeta(s[:5], q), special.zeta(s, 1.0)), (s, q))


@case
def hurwitz_zeta_overflows() -> Case:
    """The poles on both sides of q are past float32, with opposite signs."""
    s, q = tensor([501.0, 501, 500]), tensor([-3.2, -3.7, -3.2])
    return Case(lambda s, q: special.zeta(s, q), (s, q))


@case
def tails_of_the_normal_distribution() -> Case:
    """Where the distribution function itself is 0 or 1 in float32."""

    def model(near: Tensor, far: Tensor, p: Tensor) -> list[Tensor]:
        tails = [special.log_ndtr(x) for x in (near, far)]
        return [*tails, special.erfcx(near), special.erfcx(-far), special.ndtri(p)]

    p = tensor([0, 1e-30, 1e-7, 0.01, 0.3, 0.5, 0.51, 0.9, 0.99999, 1, 1.5, -0.1, nan])
    return Case(model, (linspace(-2, 6, 17), tensor([-10, -30, -500.0]), p))


@case
def modified_bessel_functions_of_the_first_kind() -> Case:
    """Even and odd, plain and scaled."""
    functions = [torch.i0, special.i0, special.i0e, special.i1, special.i1e]
    functions += [special.modified_bessel_i0, special.modified_bessel_i1]
    return _on_each(functions, linspace(-3, 3, 7), tensor([-7.9, 8, 8.5]), tensor([40.0]))


@case
def modified_bessel_functions_of_the_second_kind() -> Case:
    """They have a pole at 0, and no value below it."""
    functions = [special.modified_bessel_k0, special.modified_bessel_k1]
    functions += [special.scaled_modified_bessel_k0, special.scaled_modified_bessel_k1]
    return _on_each(functions, tensor([-1, 0, 0.1, 1, 1.99, 2, 5, 60]))


@case
def bessel_functions() -> Case:
    """On both sides of the end of the power series."""
    functions = [special.bessel_j0, special.bessel_j1, special.bessel_y0, special.bessel_y1]
    x = tensor([-9, -1, 0, 0.2, 2.4, 3.99, 4, 6, 25])
    return _on_each([*functions, special.spherical_bessel_j0], x)


@case
def mantissa_and_exponent() -> Case:
    """Powers of two and their neighbours, and numbers that have no exponent."""
    x = tensor([0, 1, -2, 0.99999994, 1.0000001, 1.41, -1.42, 3e38, 2e-38, 1e-20, inf, nan])
    return Case(lambda x: torch.frexp(x), (x,), tolerance=0)
