"""Every name of an elementwise operator, each called once. coverage.py finds missing ones."""

from typing import Any

import torch
from torch import Tensor, tensor

from casekit import Case, case

aten = torch.ops.aten
X = tensor([-2.5, -1.25, -0.4, 0, 0.3, 0.5, 1.5, 3.7, 6.5])
Y = tensor([0.7, -1.25, 2, -3, 0.3, -0.2, 4, 1.1, -2])
FRACTIONS = tensor([0.02, 0.3, 0.5, 0.65, 0.97])
SPECIAL = tensor([torch.nan, torch.inf, -torch.inf, 0, 1.5, -2])


def each(names: str, *arguments: Any) -> list[Tensor]:
    return [getattr(aten, name)(*arguments) for name in names.split()]


@case
def arithmetic() -> Case:
    """No operand may change places with another."""

    def model(x: Tensor, y: Tensor) -> list[Tensor]:
        return [
            *each("subtract rsub multiply divide true_divide floor_divide remainder fmod", x, y),
            *each("atan2 arctan2 copysign heaviside logaddexp minimum maximum", x, y),
            *each("xlogy special_xlogy special_xlog1py", x, y.abs()),
            aten.max.other(x, y),
            aten.min.other(x, y),
            aten.addcmul(x, y, x + 1, value=0.5),
            aten.addcdiv(x, x + 1, y, value=-2),
            aten.lerp(x, y, 0.3),
            aten.ldexp(x, y.int()),
            aten.clip(x, -1, 2),
            *each("clamp_min clamp_max", x, 0.4),
        ]

    return Case(model, (X, Y))


@case
def power_in_double() -> Case:
    """The result is float64 whatever the operands are."""
    return Case(
        lambda x, y: aten.float_power(x.abs() + 1, y), (X, Y), may_refuse=("circle", "tflite")
    )


@case
def comparisons_and_logic() -> Case:
    """Some pairs are equal, and one number is zero."""
    return Case(
        lambda x, y: [
            *each("eq ne not_equal lt less le less_equal gt greater ge greater_equal", x, y),
            *each("logical_and logical_or logical_xor", x, y > 0),
            *each("logical_not signbit", x),
            aten.isclose(x, y, 0.2, 0.6),
        ],
        (X, Y),
    )


@case
def bits() -> Case:
    """Negative numbers are in two's complement."""
    return Case(
        lambda a, b: [
            *each("bitwise_and bitwise_or bitwise_xor __and__ __or__ __xor__", a, b),
            *each("bitwise_left_shift bitwise_right_shift __lshift__ __rshift__", a, b),
            aten.bitwise_not(a),
        ],
        (tensor([-77, -1, 0, 6, 1234]).int(), tensor([3, 5, 1, 0, 7]).int()),
    )


@case
def bits_of_a_float() -> Case:
    """Only TFLite among the files has an operator for this."""
    return Case(lambda x: (x + 1).view(torch.int32), (X,), may_refuse=("circle",))


@case
def functions_of_any_number() -> Case:
    """Both signs, zero, and halves that round to even."""
    return Case(
        lambda x: [
            *each("absolute angle neg negative sgn square deg2rad rad2deg", x),
            *each("fix frac ceil special_round", x),
            *each("tan atan arctan sinh cosh asinh arcsinh sinc special_sinc", x),
            *each("exp2 expm1 erfc special_exp2 special_expm1 special_erf special_erfc", x),
            aten.special_ndtr(x),
            aten.round.decimals(x * 1.013, decimals=1),
        ],
        (X,),
    )


@case
def functions_of_fractions() -> Case:
    """Each argument lies inside its function's domain."""
    return Case(
        lambda p: [
            *each("acos arccos asin arcsin atanh arctanh erfinv special_erfinv", 2 * p - 1),
            *each("log2 log10 log1p special_log1p special_entr special_logit", p),
            *each("acosh arccosh", 1 / p),
        ],
        (FRACTIONS,),
    )


@case
def tests_of_special_numbers() -> Case:
    """NaN and each infinity are told apart."""
    return Case(
        lambda x: [
            *each("isfinite isinf isnan isneginf isposinf isreal nan_to_num nansum", x),
            *each("fmax fmin", x, x.roll(1)),
            aten.nanmean(x[[0, 3, 4, 5]]),
        ],
        (SPECIAL,),
    )


@case
def activations() -> Case:
    """Every setting differs from its default."""

    def model(x: Tensor, slope: Tensor) -> list[Tensor]:
        return [
            *each("relu6 selu log_sigmoid special_expit", x),
            *each("celu hardshrink softshrink leaky_relu", x, 0.45),
            *each("hardtanh threshold", x, -1, 2),
            *each("prelu _prelu_kernel", x, slope),
            *each("special_softmax special_log_softmax", x, 0),
            *each("_softmax _log_softmax", x, 0, False),
            aten.log_sigmoid_forward(x)[0],
            aten.rrelu(x, 0.1, 0.5),
            aten.rrelu_with_noise(x, torch.zeros_like(x), 0.2, 0.5),
            aten.rrelu_with_noise_functional(x, torch.zeros_like(x), 0.3, 0.5)[0],
        ]

    return Case(model, (X, tensor([-0.3])))


@case
def dropouts_outside_training() -> Case:
    """None of them drops or scales."""
    return Case(
        lambda x: [
            *each("alpha_dropout feature_dropout feature_alpha_dropout", x + 1, 0.5, False),
            aten.native_dropout(x, 0.5, False)[0],
        ],
        (X.view(1, 3, 3),),
    )
