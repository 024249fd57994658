"""Rarer operators, which the reader composes from common ones."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn, randn, tensor

from casekit import Case, case
from parts import integers


@case
def cross_entropy_with_soft_targets() -> Case:
    """Smoothed labels, and targets that are probabilities, with a weight for each class."""
    return Case(
        lambda x, labels, shares, w: (
            F.cross_entropy(x, labels, w, ignore_index=1, label_smoothing=0.2),
            F.cross_entropy(x, shares, w, label_smoothing=0.1),
        ),
        (randn(4, 3), tensor([2, 1, 0, 2]), randn(4, 3).softmax(1), torch.rand(3)),
    )


@case
def divergences() -> Case:
    """A target of zero adds nothing to the divergence."""
    return Case(
        lambda x, y: (F.kl_div(x, y, reduction="sum"), F.poisson_nll_loss(x, 3 * y, full=True)),
        (randn(2, 3), tensor([[0, 0.3, 0.7], [0.5, 0.1, 0.4]])),
    )


@case
def margins_between_pairs() -> Case:
    """Losses on pairs and triples."""

    def model(a: Tensor, b: Tensor, c: Tensor, sign: Tensor) -> list[Tensor]:
        return [
            F.triplet_margin_loss(a, b, c, swap=True),
            F.cosine_embedding_loss(a, b, sign, margin=-0.5),
            F.margin_ranking_loss(a[:, 0], b[:, 0], sign, margin=0.3),
            F.hinge_embedding_loss(a[:, 0], sign),
            F.soft_margin_loss(a[:, 0], sign),
        ]

    return Case(model, (randn(3, 4), randn(3, 4), randn(3, 4), tensor([1.0, -1, -1])))


@case
def margins_between_classes() -> Case:
    """A row of labels ends at its first -1."""
    return Case(
        lambda x, labels: (
            F.multi_margin_loss(x, labels[:, 0], p=2),
            F.multilabel_margin_loss(x, labels),
        ),
        (randn(2, 4), tensor([[3, 0, -1, 1], [2, -1, 0, 0]])),
    )


@case
def filtered_resizes() -> Case:
    """OpenCV's area mode changes its rule once either axis grows."""
    return Case(
        lambda x: (
            F.interpolate(x, (3, 11), mode="lanczos", antialias=True),
            F.interpolate(x, (3, 4), mode="inter-area"),
            F.interpolate(x, (10, 4), mode="inter-area"),
        ),
        (randn(1, 2, 7, 9),),
    )


@case
def quantiles_and_histogram() -> Case:
    """NaN spoils a quantile, but not a nanquantile."""
    x = randn(3, 6)
    x[1, 2] = torch.nan
    return Case(
        lambda x, q: (x.quantile(q, 1), x.nanquantile(q, 1), x[0].histc(4, max=2), x[2].histc(3)),
        (x, tensor([0.1, 0.75])),
        may_refuse=("circle", "tflite"),  # PyTorch decomposes a quantile into float64 arithmetic.
    )


@case
def sums_of_huge_powers() -> Case:
    """No exponential or square may overflow on the way."""
    return Case(
        lambda x: (x.logcumsumexp(0), torch.logaddexp2(x, -x), torch.hypot(x * 1e30, x) / 1e30),
        (tensor([-300.0, 2, 1, 300, 299]),),
    )


@case
def inverse_error_function() -> Case:
    """In the centre, in the tails and at the ends."""
    return Case(lambda x: x.erfinv(), (tensor([-1, -0.99999, -0.3, 0, 0.9, 0.999, 1]),))


@case
def logit_with_crossed_bounds() -> Case:
    """With eps over one half, the lower bound is tried first."""
    return Case(lambda x: x.logit(0.6), (tensor([0.1, 0.5, 0.9]),))


@case
def difference_of_order_zero() -> Case:
    """What is prepended does not show when nothing is subtracted."""
    return Case(lambda x: x.diff(0, prepend=x) * 2, (randn(4),))


@case
def statistics_of_native_norms() -> Case:
    """The second and third results are the mean and the inverse deviation."""
    return Case(
        lambda x: (
            *torch.native_layer_norm(x, [3], None, None, 0.1),
            *torch.native_group_norm(x, None, None, 2, 4, 3, 2, 0.1),
        ),
        (randn(2, 4, 3) + 2,),
    )


@case
def embedding_with_a_largest_norm() -> Case:
    """Looking a row up shrinks it in the table."""
    return Case(
        nn.Embedding(5, 4, max_norm=1.5).requires_grad_(False),
        (integers(0, 5, 2, 3),),
        may_refuse=("circle", "tflite"),
    )


@case
def matrices_from_matrices() -> Case:
    """Powers, chains, blocks, triangles and the norms that need no singular values."""

    def model(a: Tensor, b: Tensor) -> list[Tensor]:
        rows, columns = torch.triu_indices(3, 3, 1)
        return [
            torch.linalg.matrix_power(a, 5),
            torch.linalg.multi_dot([a, b, b.T]),
            torch.block_diag(a, b[0], b),
            torch.cartesian_prod(a[0], b[0]),
            torch.linalg.matrix_norm(b, 1),
            torch.linalg.matrix_norm(b, -torch.inf),
            torch.trapezoid(a, b[:, 0]),
            a.renorm(2, 1, 1.0).sum_to_size(1, 3),
            a[rows, columns],
        ]

    return Case(model, (randn(3, 3), randn(3, 2)))


@case
def dynamic_size_times_a_decimal() -> Case:
    """floor(0.6 * n) is 3 * n // 5 for every n, although 0.6 is a little less than 3 / 5."""
    return Case(
        lambda x: F.interpolate(x, scale_factor=0.6, mode="linear"),
        (randn(1, 2, 9),),
        dynamic=({2: torch.export.Dim.AUTO},),
        more_inputs=[(randn(1, 2, 15),), (randn(1, 2, 16),)],
    )
