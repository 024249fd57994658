"""The rows of the table in docs/numerics.md: extremes at which a runtime's own kernel differs."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn, tensor

from casekit import Case, case
from corpus import VECTORS

BOTH = ["circle", "tflite"]
LITERT_WITHOUT_AVX512 = [] if VECTORS == "avx512" else ["tflite"]


def _sines(size: float, differs_on: list[str]) -> Case:
    return Case(lambda x: [x.sin(), x.cos()], (size * (1 + torch.rand(64)),), differs_on=differs_on)


@case
def sine_of_a_million() -> Case:
    """The phase of an oscillator grows this far, and is still right."""
    return _sines(5e5, [])


@case
def sine_of_billions() -> Case:
    """LiteRT reduces the angle in float32."""
    return _sines(1e10, ["tflite"])


@case
def root_of_the_largest_floats() -> Case:
    """LiteRT takes it from the reciprocal root, which underflows."""
    x = tensor([1e37, 1e38, torch.finfo().max])
    return Case(lambda x: x.sqrt(), (x,), differs_on=["tflite"])


@case
def quotient_by_a_tiny_sum() -> Case:
    """The divisor is subnormal, and has no finite reciprocal."""
    x = 1e-40 * (1 + torch.rand(3, 4))
    return Case(lambda x: x / x.sum(-1, keepdim=True), (x,), differs_on=BOTH)


@case
def exponent_of_a_subnormal() -> Case:
    """LiteRT takes it for 0."""
    return Case(lambda x: list(x.frexp()), (tensor([1e-40, -3e-44, 0.3]),), differs_on=["tflite"])


@case
def tails_of_saturating_functions() -> Case:
    """Down to -60 they keep their relative accuracy, which a logarithm shows."""
    return Case(
        lambda x: [x.sigmoid().log(), F.softplus(x).log(), (-F.silu(x)).log(), F.logsigmoid(x)],
        (-torch.linspace(3, 60, 24),),
    )


@case
def far_tail_of_sigmoid() -> Case:
    """Near the smallest normal float it is lost."""
    x = tensor([-84.0, -87])
    return Case(lambda x: x.sigmoid().log(), (x,), differs_on=LITERT_WITHOUT_AVX512)


@case
def average_pool_of_infinity() -> Case:
    """onert bounds every layer's result by the largest float."""
    return Case(nn.AvgPool2d(2), (tensor([[[[1, -math.inf], [2, 3]]]]),), differs_on=["circle"])


@case
def linear_of_infinity() -> Case:
    """Likewise."""
    return Case(nn.Linear(2, 3), (tensor([[math.inf, 1], [1, 2]]),), differs_on=["circle"])


@case
def average_pool_of_nan() -> Case:
    """LiteRT's bounds turn NaN into -inf."""
    return Case(nn.AvgPool2d(2), (tensor([[[[1, math.nan], [2, 3]]]]),), differs_on=["tflite"])


@case
def max_pool_of_nan() -> Case:
    """Both pass over NaN."""
    return Case(nn.MaxPool2d(2), (tensor([[[[1, math.nan], [2, 3]]]]),), differs_on=BOTH)


@case
def argmax_of_nan() -> Case:
    """PyTorch names the first NaN."""
    return Case(lambda x: x.argmax(), (tensor([1, math.nan, 3]),), differs_on=BOTH)


def _over_a_million(function: Callable[[Tensor], Tensor], differs_on: list[str]) -> Case:
    """Eager PyTorch drifts too, by the width of its vectors, so it is asked in float64."""

    def model(x: Tensor) -> Tensor:
        return function(x if torch.compiler.is_exporting() else x.double())[:, :2].float()

    x = torch.full((1, 1_000_000), 0.7)
    x[0, 0] = 1.7
    return Case(model, (x,), tolerance=1e-4, differs_on=differs_on)


@case
def softmax_over_a_million() -> Case:
    """The kernels add up the row one by one."""
    return _over_a_million(lambda x: x.softmax(1) * 1e6, ["circle", *LITERT_WITHOUT_AVX512])


@case
def log_softmax_over_a_million() -> Case:
    """Likewise."""
    return _over_a_million(lambda x: x.log_softmax(1), ["circle"])
