"""What TICO's quantiser leaves: fake quantisation in 4 and 16 bits, and its own operators."""

from collections.abc import Callable
from typing import Any

import torch
import torch.ao.quantization.fx._decomposed  # Registers the operators.
import torch.nn.functional as F
from tico.quantization import convert, prepare
from tico.quantization.config.ptq import PTQConfig
from tico.utils.register_custom_op import RegisterOps
from torch import Tensor, nn, randn

from casekit import Case, case
from parts import integers, net

if not hasattr(torch.ops.circle_custom, "conv2d"):
    RegisterOps()
C = torch.ops.circle_custom
INT16, UINT8 = (0, -32768, 32767), (120, 0, 255)


def layer(
    op: Callable[..., Tensor], shape: tuple[int, ...], x: Tensor, grid: Any, limits: tuple[int, int]
) -> Case:
    """Results lie within [-1, 1]. Unsigned weights have a zero point for each channel."""
    step = 1 / (grid[2] - grid[0])

    def forward(m: Any, x: Tensor) -> Tensor:
        x = torch.fake_quantize_per_tensor_affine(x, 4 * step, *grid)
        w = torch.fake_quantize_per_channel_affine(m.w, m.scales, m.zeros, 0, *limits)
        return torch.fake_quantize_per_tensor_affine(op(x, w, m.bias), step, *grid)

    low, high = limits
    scales = torch.linspace(0.1, 0.2, shape[0]) / (high - low)
    zeros = (
        integers(high // 3, 2 * high // 3, shape[0]) if low == 0 else torch.zeros(shape[0])
    ).int()
    model = net(forward, w=randn(shape) / 40, scales=scales, zeros=zeros, bias=randn(shape[0]) / 9)
    return Case(model, (x,), tolerance=1.01 * step)


@case
def int16_linear_with_uint4_weights() -> Case:
    """TICO's choice for language models."""
    return layer(F.linear, (40, 32), randn(2, 3, 32), INT16, (0, 15))


@case
def int16_linear_with_uint8_weights() -> Case:
    """Each channel has a zero point."""
    return layer(F.linear, (40, 32), randn(3, 32), INT16, (0, 255))


@case
def int16_linear_with_int4_weights() -> Case:
    """LiteRT has this as an integer layer too."""
    return layer(F.linear, (40, 32), randn(3, 32), INT16, (-8, 7))


@case
def int16_convolution_with_int8_weights() -> Case:
    """Its bias is int64."""
    return layer(F.conv2d, (6, 4, 3, 3), randn(1, 4, 6, 7), INT16, (-127, 127))


@case
def int16_convolution_with_int4_weights() -> Case:
    """Two weights share a byte."""
    return layer(F.conv2d, (6, 4, 3, 3), randn(1, 4, 6, 7), INT16, (-8, 7))


@case
def uint8_convolution_with_uint4_weights() -> Case:
    """Three input channels, so a row ends within a byte."""
    return layer(F.conv2d, (6, 3, 3, 3), randn(1, 3, 6, 7), UINT8, (0, 15))


@case
def uint8_depthwise_with_int4_weights() -> Case:
    """The scales run along the filter's last axis."""
    op = lambda x, w, b: F.conv2d(x, w, b, groups=4)  # noqa: E731
    return layer(op, (4, 1, 3, 3), randn(1, 4, 6, 7), UINT8, (-8, 7))


@case
def uint8_linear_with_int4_weights() -> Case:
    """The weights have fewer bits than the input."""
    return layer(F.linear, (40, 32), randn(3, 32), UINT8, (-8, 7))


@case
def quantised_by_tico() -> Case:
    """Its observers hold their scales as tensors. The tolerance is two steps of the result."""
    model = prepare(nn.Sequential(nn.Linear(64, 48), nn.Linear(48, 8)).eval(), PTQConfig())
    x = randn(16, 64)
    result = model(x)
    step = float(result.max() - result.min()) / 255
    return Case(convert(model), (x,), tolerance=2 * step / max(float(result.abs().max()), 1))


@case
def decomposed_fake_quantization() -> Case:
    """PT2E's own operator for training."""
    op = torch.ops.quantized_decomposed.fake_quant_per_channel
    model = net(
        lambda m, x: op(x, m.scales, m.zeros, 1, -8, 7),
        scales=torch.tensor([0.1, 0.3, 0.2]),
        zeros=torch.tensor([0, 2, -1], dtype=torch.int32),
    )
    return Case(model, (randn(4, 3),))


@case
def convolutions() -> Case:
    """Images and filters have the channels last, and "same" takes any stride."""

    def forward(m: Any, x: Tensor) -> tuple[Tensor, ...]:
        return (
            C.conv2d(x, m.dense, m.bias, [2, 1], [1, 0]),
            C.conv2d.padding(x, m.dense, None, [2, 3], "same"),
            C.depthwise_conv2d(x, m.depthwise, None, None, [1, 1], [2, 1], 4),
            C.depthwise_conv2d.padding(x, m.depthwise, None, [2, 2], "same", None, 4),
            C.transpose_conv(x, m.dense, m.bias, [2, 2], [1, 0], [1, 0]),
        )

    model = net(forward, dense=randn(5, 3, 2, 4), depthwise=randn(1, 3, 3, 8), bias=randn(5))
    return Case(model, (randn(2, 8, 7, 4),))


def nearest(x: Tensor) -> Tensor:
    """TICO's eager function reads the sizes otherwise than its export does."""
    if torch.compiler.is_exporting():
        return C.resize_nearest_neighbor(x, [12, 16])
    return x.repeat_interleave(2, 1).repeat_interleave(2, 2)


@case
def pools_and_resizes() -> Case:
    """A bilinear resize has three ways to place its pixels."""

    def forward(x: Tensor) -> tuple[Tensor, ...]:
        return (
            C.maxpool2d(x, [3, 2], [2, 2], [1, 0]),
            C.avgpool2d(x, [2, 3], [2, 3], [1, 1], False, False),
            nearest(x),
            C.resize_bilinear(x, [9, 5]),
            C.resize_bilinear(x, [9, 5], True, False),
            C.resize_bilinear(x, [9, 5], False, True),
        )

    return Case(forward, (randn(2, 6, 8, 3),))


@case
def norms_and_activations() -> Case:
    """Their weights run along the last axis."""

    def forward(m: Any, x: Tensor) -> tuple[Tensor, ...]:
        return C.rms_norm(x, m.w, 1e-3), C.instance_norm(x, m.w, m.b), C.prelu(x, m.w)

    return Case(net(forward, w=randn(3), b=randn(3)), (randn(2, 4, 5, 3),))


@case
def indexing() -> Case:
    """GATHER_ND and SHAPE."""
    inputs = (randn(4, 5, 3), integers(0, 4, 2, 3, 2))
    return Case(lambda x, i: (C.gather_nd(x, i), C.shape(x)), inputs)


@case
def microscaling() -> Case:
    """The last block is short, and one has a power of two as its largest element."""
    x = randn(40, 3) * torch.tensor([1e-3, 1, 50])
    x[0, 1] = 8
    return Case(lambda x: C.mx_fake_quantize(x, "int8", 0), (x,), tolerance=1e-7)
