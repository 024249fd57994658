"""Formulas that must neither wrap, cancel nor overflow where their function does not."""

import math
from collections.abc import Callable
from dataclasses import replace

import torch
import torch.nn.functional as F
from torch import Tensor, randn, tensor
from torch.export import Dim

from casekit import Case, case

INF = math.inf
NO_DOUBLES = ("circle", "tflite")


def _relative(
    *trials: tuple[Callable[[Tensor], Tensor], Tensor], tolerance: float = 1e-5, refusing=()
) -> Case:
    """Divides each function's results by PyTorch's, so that small ones count like large ones."""

    def model(pairs):
        return [f(x) / y for (f, _), (x, y) in zip(trials, pairs, strict=True)]

    pairs = [(x, f(x)) for f, x in trials]
    return Case(model, (pairs,), tolerance=tolerance, may_refuse=refusing)


@case
def shift_right_to_the_sign_bit() -> Case:
    """A shift by one less than the width, by more, or by a negative count leaves 0 or -1."""
    x = tensor([5, -5, 0, 2**31 - 1, -(2**31)], dtype=torch.int32)
    counts = tensor([[-1], [0], [1], [30], [31], [32], [63], [64]], dtype=torch.int32)

    def model(x, n, wide):
        return x >> 31, x >> 32, x >> 2, x >> n, x << n, wide >> 63, wide >> n

    return Case(model, (x, counts, tensor([2**63 - 1, -(2**63), -5, 2**40 + 1])))


@case
def shifts_of_bytes() -> Case:
    """Bytes without a sign have eight bits to lose."""
    x = tensor([5, 128, 255], dtype=torch.uint8)
    counts = tensor([[0], [7], [8], [255]], dtype=torch.uint8)
    return Case(lambda x, n: (x >> n, x << n, x >> 7, x >> 8), (x, counts))


@case
def logarithms_of_powers() -> Case:
    """The logarithm of a power of its base is whole, and that of a neighbour is not."""
    twos = torch.cat([2 ** torch.arange(-126.0, 128), 2 ** torch.arange(2.0, 19) + 1])
    tens = (10 ** torch.arange(-37.0, 39, dtype=torch.float64)).float()

    def model(twos, tens, odd):
        rounded = [
            f(y).int() for y in (twos.log2(), tens.log10()) for f in (torch.floor, torch.ceil)
        ]
        return rounded, odd.log2(), odd.log10()

    return Case(model, (twos, tens, tensor([0, -1, INF, math.nan, 3e38, 0.7])))


@case
def tail_of_erfc() -> Case:
    """erfc keeps its precision where erf has reached 1."""
    return _relative((torch.erfc, torch.linspace(-4, 8, 49)))


@case
def hyperbolic_functions_at_their_ends() -> Case:
    """They are finite where exp(x), x * x or 2 * x is not, and precise near their zeros."""
    angles = tensor([1e-20, 1e-4, 0.3, -2, 20, 89, -89])
    return _relative(
        (lambda x: x.cosh() / 4, angles),
        (lambda x: x.sinh() / 4, angles),
        (torch.asinh, tensor([1e-30, 1e-4, -0.3, 2, 1e8, 1e9, 1e20, -3e38])),
        (torch.acosh, tensor([1.0000001, 1.001, 2, 1e8, 1e9, 1e20, 3e38])),
        (torch.atanh, tensor([1e-30, -1e-4, 0.3, 0.9999999])),
    )


@case
def functions_of_special_values() -> Case:
    """Zero, the infinities and NaN give what the C library gives."""
    functions = (torch.erfc, torch.cosh, torch.sinh, torch.asinh, torch.acosh, torch.log1p)
    x = tensor([0, 1, -1, -2, INF, -INF, math.nan])
    return Case(lambda x: [f(x) for f in functions] + [x.hypot(x[:, None])], (x,))


@case
def functions_of_doubles() -> Case:
    """The formulas have float64's precision and range too."""

    def doubles(*numbers):
        return tensor(numbers, dtype=torch.float64)

    return _relative(
        (torch.erfc, torch.linspace(-3, 26, 59, dtype=torch.float64)),
        (torch.log2, doubles(1e-300, 0.3, 1e308)),
        (lambda x: x.cosh() / 4, doubles(0.1, 709)),
        (torch.asinh, doubles(1e-200, 3e8, 1.7e308)),
        (lambda x: x.hypot(x * 2), doubles(1e-300, 1, 1e300)),
        tolerance=1e-11,
        refusing=NO_DOUBLES,
    )


@case
def log1p_of_small_numbers() -> Case:
    """log1p exists for its accuracy near zero, and softplus has it from there."""
    small = torch.logspace(-8, -0.1, 40)
    return _relative(
        (torch.log1p, torch.cat([small, -small])), (F.softplus, -torch.linspace(1, 40, 14))
    )


@case
def products_with_a_large_middle() -> Case:
    """No step overflows on the way to an ordinary result."""
    powers = tensor([200, -200, 3, -1])
    return _relative(
        (lambda x: torch.ldexp(x, powers), tensor([1e-30, 1e30, 3, 5])),
        (lambda x: x.hypot(x * 2), tensor([1e-30, 3, 1e30])),
        (lambda x: torch.addcmul(x, x, x, value=1e-30), tensor([1e30, 2])),
        (lambda x: torch.addcdiv(x, x, 1 / x, value=1e-30), tensor([1e30, 2])),
    )


@case
def deviation_whose_square_overflows() -> Case:
    """A standard deviation has the whole range of its dtype."""
    rows = tensor([[1e30, -2e30, 0], [1e-30, 3e-30, 0], [1, 2, 4]])
    # PyTorch's own decomposition takes the root of the variance.
    return replace(_relative((lambda x: x.std(1), rows)), forms=("plain",))


@case
def lerp_reaches_its_end() -> Case:
    """A weight of 1 gives the end exactly, however far the start is."""
    inputs = (tensor([1e10, 1, 2]), tensor([1, 1e10, 6]), tensor([1, 0, 0.75]))
    return Case(lambda a, b, w: (a.lerp(b, w), a[:1].lerp(b[:1], 1.0)), inputs)


@case
def linspace_of_integers() -> Case:
    """The second half is counted back from the end, which decides what is truncated."""

    def model(x):
        floats = torch.linspace(0, 49, 22).long(), torch.linspace(1e10, 1, 3)[-1:]
        return x + torch.linspace(-3, 7, 7, dtype=torch.int64), [x + y for y in floats]

    # PyTorch's own decomposition disagrees with its eager kernel.
    return Case(model, (tensor([0]),), forms=("plain",))


@case
def linspace_to_a_dynamic_end() -> Case:
    """Integers that no float32 holds are spaced exactly."""

    def model(x):
        n = x.shape[0]
        return torch.linspace(-7, n * 2**24 + 1, 5, dtype=torch.int64), torch.linspace(1, n, 4)

    return Case(model, (randn(6),), ({0: Dim.AUTO},), [(randn(3),)], forms=("plain",))


@case
def floor_divide_by_infinity() -> Case:
    """-3 // inf is -1, and the largest floats have a quotient."""
    a = tensor([-3.0, 3, 0, -3e38, 1, -1e-10, -6, INF])
    b = tensor([[INF], [-INF], [2e38], [-3e37]])
    return Case(lambda a, b: (a // b, a[4:7] // 0.1, a % b[:2], a.fmod(b[:2])), (a, b))


@case
def remainder_of_the_lowest_integer() -> Case:
    """The lowest integer has no magnitude."""
    a = tensor([-(2**31), 2**31 - 1, -7, 7, 0], dtype=torch.int32)
    b = tensor([[7], [-3], [-(2**31)]], dtype=torch.int32)
    return Case(lambda a, b: (a.fmod(b), a.div(b, rounding_mode="trunc")), (a, b))


@case
def norms_of_nothing_and_of_one() -> Case:
    """An empty matrix has the norm 0, and one element needs no square."""

    def model(x, y):
        empty = [torch.linalg.matrix_norm(x, order) + y[1] for order in (1, INF, "fro")]
        return empty, torch.linalg.vector_norm(y, dim=1)

    return Case(model, (randn(0, 3), tensor([[-1e30], [2]])))


@case
def whole_sums_of_a_pool() -> Case:
    """With a divisor of 1 a pool is a sum, which is whole for whole pixels."""

    def model(x):
        return F.avg_pool2d(x, 7, 3, 1, ceil_mode=True, divisor_override=1).int()

    return Case(model, (torch.randint(256, (1, 4, 16, 15)).float(),))


@case
def half_divided_by_a_large_count() -> Case:
    """A single factor or divisor keeps its precision beside half floats, and a term does not."""

    def model(x, n, row):
        return (
            x / n,
            x / row,
            x // n,
            (x / 4096) * (1 / n),
            x.div(n, rounding_mode="trunc"),
            x % 0.1,
        )

    inputs = (tensor([60000, -30000], dtype=torch.float16), tensor(70000), tensor([70000]))
    return Case(model, inputs, tolerance=2e-3, may_refuse=("circle",))


@case
def halves_scaled_back_into_range() -> Case:
    """A product that `alpha` scales down is rounded only after that."""

    def model(a, x):
        return torch.baddbmm(a, a, a, beta=0, alpha=0.125), torch.sub(x, x, alpha=1.5)

    inputs = (tensor([[[300.0]]]).half(), tensor([60000.0]).half())
    return Case(model, inputs, tolerance=2e-3, may_refuse=("circle",))


@case
def float_mask_of_half_attention() -> Case:
    """A float32 mask that no half holds still ranks the keys."""
    mask = tensor([[-1e5, -1e5 - 2, -1e5 - 1], [70000, 0, 70001]])
    query, key, content = torch.zeros(1, 1, 2, 4), randn(1, 1, 3, 4), randn(1, 1, 3, 4)
    inputs = (query.half(), key.half(), content.half(), mask)
    return Case(
        lambda q, k, v, m: F.scaled_dot_product_attention(q, k, v, m),
        inputs,
        tolerance=2e-3,
        may_refuse=("circle",),
    )


@case
def whole_powers_of_two() -> Case:
    """They are exact, so dividing by the number itself leaves 1."""
    exponents = torch.arange(-120.0, 121, 7)
    return Case(lambda e, p: (e.exp2() == p, 2**e / p), (exponents, 2**exponents))
