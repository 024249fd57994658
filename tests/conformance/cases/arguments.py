"""What PyTorch makes of unusual arguments, its short cuts, and what it leaves out of a result."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, randn, tensor
from torch.export import Dim

from casekit import TARGETS, Case, case

IMAGE = ({2: Dim.AUTO, 3: Dim.AUTO},)


@case
def bag_with_negative_padding_index() -> Case:
    """A padding index of -1 means the last row."""

    def model(w, i):
        return [F.embedding_bag(i, w, padding_idx=row) for row in (-1, -4, None)]

    return Case(model, (randn(4, 3), tensor([[0, 3], [3, 1]])))


@case
def fake_quantise_with_a_real_zero_point() -> Case:
    """A zero point that is a float is not truncated."""
    return Case(
        lambda x, scale, zero: torch.fake_quantize_per_channel_affine(x, scale, zero, 0, 0, 15),
        (randn(2, 6), tensor([0.2, 0.3]), tensor([7.6, 3.4])),
    )


@case
def cross_along_the_first_operands_axis() -> Case:
    """Without `dim`, the axis is the first of size 3 in the first operand, not in the result."""
    return Case(lambda a, b: torch.cross(a, b), (randn(1, 3), randn(3, 3)))


@case
def distances_between_bytes() -> Case:
    """PyTorch subtracts and multiplies integers as integers, so bytes wrap."""

    def model(a, b, c):
        return (
            F.pairwise_distance(a, b),
            F.triplet_margin_loss(a, b, c),
            F.margin_ranking_loss(a[0], b[0], c[0], margin=1.0),
            F.cosine_embedding_loss(a, b, torch.ones(2)),
            torch.trapezoid(a, b),
            torch.cumulative_trapezoid(a, b),
        )

    inputs = tuple(torch.randint(40, (2, 5), dtype=torch.uint8) for _ in range(3))
    return Case(model, inputs, tolerance=1e-4, forms=("plain",))


@case
def labels_of_minus_one_as_bytes() -> Case:
    """PyTorch compares bytes with -1 as with 255."""

    def model(a, b, labels):
        return (
            F.cosine_embedding_loss(a, b, labels, margin=-1, reduction="none"),
            F.hinge_embedding_loss(a[:, 0], labels, reduction="none"),
        )

    labels = torch.tensor([1, 255, 3], dtype=torch.uint8)
    return Case(model, (torch.rand(3, 4), torch.rand(3, 4), labels))


@case
def squeeze_of_a_dynamic_axis() -> Case:
    """A dynamic axis of size 1 is squeezed, or that size is ruled out."""
    return Case(
        lambda x: x.squeeze() + 1,
        (randn(4, 1),),
        dynamic=({0: Dim("n", min=1)},),
        more_inputs=[(randn(1, 1),)],
        may_refuse=TARGETS,
    )


@case
def guards_that_no_polynomial_follows() -> Case:
    """Guards with roots, bits and inexact factors are kept, and checked like any other."""

    def model(x):
        n = x.shape[0]
        tests = (n**0.5 > 2, n & 1, n * 0.7 > 2, n & (n - 1), 2**n > 9, round(n / 7, 1) > 1)
        return x + sum(1 for test in tests if test)

    return Case(model, (randn(9),), ({0: Dim.AUTO},), [(randn(71),)])


@case
def nearest_to_the_same_or_double_size() -> Case:
    """A small or channels-last image that keeps or doubles its size ignores the factor."""

    def model(x):
        last = x.contiguous(memory_format=torch.channels_last)
        return (
            [F.interpolate(x, scale_factor=factor) for factor in (1.1, 2.1, (30, 2.1))],
            F.interpolate(last, scale_factor=(30, 2.1)),
            F.interpolate(x, scale_factor=2.1, mode="nearest-exact"),
        )

    return Case(model, (randn(1, 4, 7, 7),))


@case
def nearest_volume_to_double_size() -> Case:
    """A volume does so only if its channels are last."""

    def model(x):
        last = x.contiguous(memory_format=torch.channels_last_3d)
        return F.interpolate(x, scale_factor=2.1), F.interpolate(last, scale_factor=2.1)

    # PyTorch's own decomposition disagrees with its eager kernel.
    return Case(model, (randn(1, 4, 2, 3, 7),), forms=("plain",))


@case
def antialiased_to_the_same_size() -> Case:
    """An antialiased axis that keeps its size is copied."""

    def model(x):
        modes = ("bilinear", "bicubic")
        return [F.interpolate(x, scale_factor=(1.1, 0.5), mode=m, antialias=True) for m in modes]

    return Case(model, (randn(1, 2, 7, 8),))


@case
def short_cuts_of_a_dynamic_image() -> Case:
    """Only a run tells whether an axis keeps its size."""

    def model(x):
        nearest = [F.interpolate(x, scale_factor=factor) for factor in (1.125, 2.125)]
        return nearest, F.interpolate(x, scale_factor=1.125, mode="bilinear")

    others = [(randn(1, 1, 7, 9),), (randn(1, 1, 5, 130),)]
    return Case(model, (randn(1, 1, 16, 24),), IMAGE, others)


@case
def integer_division_under_a_mask() -> Case:
    """The mask keeps the zero divisor out."""

    def model(a: Tensor, b: Tensor):
        usable, rows = b != 0, (b != 0).all(1)
        quotient, rest, by_rows = a.clone(), a.clone(), a.clone()
        quotient[usable] = a[usable] // b[usable]
        rest[usable] = 100 % b[usable] + a[usable].fmod(b[usable])
        by_rows[rows] = a[rows].div(b[rows], rounding_mode="trunc")
        return quotient, rest, by_rows

    return Case(model, (tensor([[7, 8, 9], [-7, 5, 3]]), tensor([[2, 0, 4], [2, -3, 1]])))


@case
def sample_outside_an_image_with_nan() -> Case:
    """A point outside the image is 0, whatever the nearest or the first pixel holds."""
    image, volume = randn(1, 2, 3, 3), randn(1, 1, 2, 2, 2)
    image[0, 0, 0, 0], image[0, 1, 0, 0], volume[0, 0, 0, 0, 0] = math.nan, math.inf, math.nan

    def model(x, grid, volume, far):
        modes = ("bilinear", "nearest", "bicubic")
        return (
            [F.grid_sample(x, grid, mode, align_corners=False) for mode in modes],
            F.grid_sample(x, grid, padding_mode="border", align_corners=True),
            F.grid_sample(volume, far, align_corners=False),
        )

    grid = tensor([[[[3.0, 3.0], [0.95, 0.9]]]])
    return Case(model, (image, grid, volume, torch.full((1, 1, 1, 1, 3), 3.0)))


@case
def uneven_windows_beside_infinity() -> Case:
    """A pixel counts in its own windows alone."""
    images = [randn(1, 2, 5, 7), randn(1, 2, 8, 4)]
    for image in images:
        image[0, 0, 0, 0], image[0, 1, -1, -1] = math.inf, math.nan

    def model(x, fixed):
        return F.adaptive_avg_pool2d(x, 3), F.adaptive_avg_pool2d(fixed, 3)

    fixed = images[0].clone()
    return Case(model, (images[0], fixed), (*IMAGE, None), [(images[1], fixed)])
