"""Quantised weights stay small in every format, and only the loss that was asked for is added."""

from collections.abc import Callable
from typing import Any

import torch
import torch.ao.quantization.fx._decomposed  # Registers the operators.
import torch.nn.functional as F
from torch import Tensor, nn, rand, randn
from torchao import quantization as ao
from torchao.utils import unwrap_tensor_subclass

from casekit import Case, case
from parts import integers, net, size

Q = torch.ops.quantized_decomposed
WIDE = 512
WEIGHTS = WIDE * WIDE
OVERHEAD = 60_000
"""For the tables, or the shaders."""
EIGHT_BITS = WEIGHTS + OVERHEAD
FOUR_BITS = WEIGHTS * 11 // 16 + OVERHEAD
"""With a scale and a zero point for each 32."""
DYNAMIC = {"tolerance": 3e-2, "at_most": {"ROUND": 0, "DEQUANTIZE": 0, "round": 0}}
"""The runtime's own kernel rounds the input."""
BYTE = (-128, 127, torch.int8)


def recipe(config: Any, *, inputs: int = WIDE, unwrap: bool = False, **limits: Any) -> Case:
    model = nn.Sequential(nn.Linear(inputs, WIDE), nn.ReLU())
    ao.quantize_(model, config)
    model = unwrap_tensor_subclass(model) if unwrap else model
    return Case(model, (randn(2, 3, inputs),), **limits)


def int4(group: int = 32, **settings: Any) -> Any:
    return ao.IntxWeightOnlyConfig(torch.int4, ao.PerGroup(group), **settings)


def a8w4(group: int = 32, **settings: Any) -> Any:
    return ao.Int8DynamicActivationIntxWeightConfig(torch.int4, ao.PerGroup(group), **settings)


def codes(bits: int, *shape: int) -> Tensor:
    return integers(1 - 2 ** (bits - 1), 2 ** (bits - 1), *shape, dtype=torch.int8)


def dynamic_layer(rounded: Callable[[Tensor], Tensor], inputs: int = WIDE, bits: int = 8) -> Any:
    """A linear layer with a scale for each output, on `rounded(x)`."""

    def forward(m: Any, x: Tensor) -> Tensor:
        return F.linear(rounded(x), Q.dequantize_per_channel(m.w, m.scales, None, 0, *BYTE))

    return net(forward, w=codes(bits, WIDE, inputs), scales=(1 + rand(WIDE)) / 2**bits)


def per_token(choose: Any) -> Callable[[Tensor], Tensor]:
    def rounded(x: Tensor) -> Tensor:
        grid = (*choose(x, torch.int8), *BYTE)
        return Q.dequantize_per_token(Q.quantize_per_token(x, *grid), *grid, torch.float32)

    return rounded


def per_tensor(choose: Any, source: Callable[[Tensor], Tensor] = lambda x: x) -> Any:
    def rounded(x: Tensor) -> Tensor:
        grid = (*choose.tensor(source(x), -128, 127, 2**-12, torch.int8), *BYTE)
        return Q.dequantize_per_tensor.tensor(Q.quantize_per_tensor.tensor(x, *grid), *grid)

    return rounded


def table(config: Any, width: int = WIDE, **limits: Any) -> Case:
    model = nn.Sequential(nn.Embedding(WIDE, width))
    ao.quantize_(model, config, lambda layer, _: isinstance(layer, nn.Embedding))
    ids = integers(0, WIDE, 2, 5)
    more = [(integers(0, WIDE, 2, 9),)]
    return Case(model, (ids,), dynamic=({1: size("n")},), more_inputs=more, **limits)


def tied(config: Any, layer_config: Any = None, **limits: Any) -> Case:
    model = nn.Sequential(nn.Embedding(WIDE, WIDE), nn.Tanh(), nn.Linear(WIDE, WIDE, bias=False))
    model[2].weight = model[0].weight
    ao.quantize_(model, config, lambda layer, _: isinstance(layer, nn.Embedding))
    ao.quantize_(model, layer_config or config)
    return Case(model, (integers(0, WIDE, 1, 3),), **limits)


@case
def int8_weights() -> Case:
    """torchao multiplies by the integers, and scales the result."""
    return recipe(ao.Int8WeightOnlyConfig(), max_bytes=EIGHT_BITS, at_most={"mul": 0})


@case
def int8_weights_in_blocks() -> Case:
    """No runtime has a kernel for these, and they stay exact and small."""
    config = ao.Int8WeightOnlyConfig(granularity=ao.PerGroup(64))
    return recipe(config, max_bytes=EIGHT_BITS)


@case
def int4_weights() -> Case:
    """A weight-only export is exact."""
    return recipe(int4(), max_bytes=FOUR_BITS, at_most={"mul": 0})


@case
def int4_weights_unwrapped_with_zero_points() -> Case:
    """LiteRT's kernel would pass over the zero points."""
    return recipe(int4(mapping_type=ao.MappingType.ASYMMETRIC), unwrap=True, max_bytes=FOUR_BITS)


@case
def int4_weights_per_channel_of_an_odd_width() -> Case:
    """A row ends within a byte, and within a block of Q4_0."""
    config = ao.IntxWeightOnlyConfig(torch.int4, ao.PerAxis(0))
    return recipe(config, inputs=WIDE - 1, max_bytes=FOUR_BITS)


@case
def int4_weights_of_a_bfloat16_model() -> Case:
    """The scales are bfloat16 too."""
    layer = nn.Sequential(nn.Linear(WIDE, WIDE).bfloat16())
    ao.quantize_(layer, int4())
    model = net(lambda m, x: m.layer(x.bfloat16()).float(), layer=layer)
    return Case(model, (randn(3, WIDE),), tolerance=2e-2, max_bytes=FOUR_BITS)


@case
def int4_weights_without_gradients() -> Case:
    """The subclass is passed into a region."""
    layer = nn.Sequential(nn.Linear(WIDE, WIDE))
    ao.quantize_(layer, int4())
    model = net(torch.no_grad()(lambda m, x: m.layer(x)), layer=layer)
    return Case(model, (randn(1, WIDE),), max_bytes=FOUR_BITS)


@case
def int4_convolution() -> Case:
    """Blocks run along the input channels, which a filter has last in Circle."""
    model = nn.Sequential(nn.Conv2d(64, 256, 4))
    ao.quantize_(model, int4(), lambda layer, _: isinstance(layer, nn.Conv2d))
    return Case(model, (randn(1, 64, 5, 6),), max_bytes=EIGHT_BITS + WEIGHTS // 4)


@case
def dynamic_int4() -> Case:
    """8da4w is the runtime's blockwise kernel."""
    return recipe(a8w4(), max_bytes=FOUR_BITS, **DYNAMIC)


@case
def dynamic_int4_in_longer_blocks_for_any_rows() -> Case:
    """Q4_0 repeats each scale."""
    model = nn.Sequential(nn.Linear(WIDE, WIDE, bias=False), nn.ReLU(), nn.Linear(WIDE, 64))
    ao.quantize_(model, a8w4(128))
    rows, more = ({1: size("rows")},), [(randn(1, 7, WIDE),)]
    return Case(model, (randn(1, 3, WIDE),), dynamic=rows, more_inputs=more, **DYNAMIC)


@case
def dynamic_int4_in_short_blocks() -> Case:
    """LiteRT's kernel for blocks of 16 is 300 times slower than widening them."""
    return recipe(a8w4(16), tolerance=3e-2, max_bytes=FOUR_BITS + WEIGHTS // 8)


@case
def dynamic_int4_with_zero_points() -> Case:
    """No kernel takes them rightly, so the layer is computed in floats."""
    config = a8w4(weight_mapping_type=ao.MappingType.ASYMMETRIC)
    return recipe(config, tolerance=3e-2, max_bytes=FOUR_BITS, at_most={"ROUND": 0})


@case
def dynamic_int4_with_tiny_scales() -> Case:
    """Scales below float16's range give up a power of two."""
    layer = nn.Sequential(nn.Linear(WIDE, WIDE, bias=False))
    layer[0].weight.data *= torch.logspace(-5, 0, WIDE)[:, None]
    ao.quantize_(layer, a8w4())
    model = net(lambda m, x: m.layer(x) * m.gains, layer=layer, gains=torch.logspace(5, 0, WIDE))
    return Case(model, (randn(3, WIDE),), **DYNAMIC)


@case
def dynamic_int8() -> Case:
    """torchao sums integers itself."""
    return recipe(ao.Int8DynamicActivationInt8WeightConfig(), max_bytes=EIGHT_BITS, **DYNAMIC)


@case
def dynamic_int8_asymmetric() -> Case:
    """The rows have zero points, which a second term takes off."""
    config = ao.Int8DynamicActivationInt8WeightConfig(act_mapping_type=ao.MappingType.ASYMMETRIC)
    return recipe(config, max_bytes=EIGHT_BITS, **DYNAMIC)


@case
def dynamic_int8_per_tensor() -> Case:
    """One scale for all rows, and one for all weights."""
    config = ao.Int8DynamicActivationInt8WeightConfig(granularity=ao.PerTensor())
    return recipe(config, max_bytes=EIGHT_BITS, **DYNAMIC)


@case
def pt2e_dynamic() -> Case:
    """A width that is no multiple of a block is padded."""
    return Case(dynamic_layer(per_tensor(Q.choose_qparams), 500), (randn(1, 500),), **DYNAMIC)


@case
def pt2e_dynamic_symmetric_int4() -> Case:
    """An odd width of 4-bit weights."""
    model = dynamic_layer(per_tensor(Q.choose_qparams_symmetric), 511, bits=4)
    return Case(model, (randn(2, 511),), max_bytes=FOUR_BITS, **DYNAMIC)


@case
def pt2e_per_token() -> Case:
    """Symmetric rows."""
    model = dynamic_layer(per_token(Q.choose_qparams_per_token))
    return Case(model, (randn(2, 3, WIDE),), max_bytes=EIGHT_BITS, **DYNAMIC)


@case
def pt2e_per_token_and_group() -> Case:
    """ExecuTorch's 8da4w, with the weights quantised in the graph."""
    rounded = per_token(Q.choose_qparams_per_token_asymmetric)

    def forward(m: Any, x: Tensor) -> Tensor:
        grid = (m.scales, torch.zeros(WIDE, 16), -8, 7, torch.int8, 32)
        w = Q.quantize_per_channel_group(m.w, *grid)
        return F.linear(rounded(x), Q.dequantize_per_channel_group(w, *grid, torch.float32))

    model = net(forward, w=randn(WIDE, WIDE) / 20, scales=(1 + rand(WIDE, 16)) / 80)
    return Case(model, (randn(2, 3, WIDE),), max_bytes=FOUR_BITS, **DYNAMIC)


@case
def pt2e_dynamic_convolution() -> Case:
    """LiteRT has a dynamic-range kernel for it."""

    def forward(m: Any, x: Tensor) -> Tensor:
        w = Q.dequantize_per_channel(m.w, m.scales, None, 0, *BYTE)
        return F.conv2d(per_tensor(Q.choose_qparams)(x), w, padding=1).relu()

    model = net(forward, w=codes(8, 256, 64, 4, 4), scales=(1 + rand(256)) / 1000)
    limits = {"tolerance": 3e-2, "max_bytes": EIGHT_BITS, "at_most": {"ROUND": 0}}
    return Case(model, (randn(2, 64, 5, 6),), **limits)


@case
def range_of_another_tensor_is_simulated() -> Case:
    """The grid clips the input, so it is no dynamic-range layer."""
    model = dynamic_layer(per_tensor(Q.choose_qparams, lambda x: x / 4))
    return Case(model, (randn(3, WIDE),), tolerance=1e-3, max_bytes=EIGHT_BITS)


@case
def rows_without_clipping_are_simulated() -> Case:
    """The activations themselves are the result."""
    affine = torch.ops.torchao

    def forward(x: Tensor) -> Tensor:
        mapping = "SYMMETRIC_NO_CLIPPING_ERR"
        grid = ([1, 8], *affine.choose_qparams_affine(x, mapping, [1, 8], torch.int8, -8, 7))
        rounded = affine.quantize_affine(x, *grid, torch.int8, -8, 7)
        return affine.dequantize_affine(rounded, *grid, torch.int8, -8, 7)

    return Case(forward, (randn(3, 32),))


@case
def int8_table() -> Case:
    """Only the rows that are looked up are widened."""
    return table(ao.IntxWeightOnlyConfig(torch.int8, ao.PerAxis(0)), max_bytes=EIGHT_BITS)


@case
def int8_table_as_a_subclass() -> Case:
    """The embedding takes torchao's tensor whole."""
    return table(ao.Int8WeightOnlyConfig(), max_bytes=EIGHT_BITS)


@case
def int8_table_by_hand() -> Case:
    """The rows are looked up, and then cast and scaled."""
    model = net(lambda m, i: m.w[i].float() * m.scales[i], w=codes(8, WIDE, WIDE), scales=rand(WIDE, 1))
    return Case(model, (integers(0, WIDE, 2, 3),), max_bytes=EIGHT_BITS)


@case
def int4_table() -> Case:
    """The float32 scales are looked up beside the integers."""
    return table(int4(), max_bytes=FOUR_BITS)


@case
def int4_table_with_zero_points() -> Case:
    """So are the zero points."""
    return table(int4(mapping_type=ao.MappingType.ASYMMETRIC), max_bytes=FOUR_BITS)


@case
def int4_table_of_an_odd_width() -> Case:
    """Its rows are padded."""
    return table(ao.IntxWeightOnlyConfig(torch.int4, ao.PerAxis(0)), 507, max_bytes=FOUR_BITS)


@case
def tied_float_table() -> Case:
    """The lookup reads the layer's copy."""
    w = nn.Parameter(randn(WIDE + 1, WIDE - 2))
    model = net(lambda m, i: F.linear(F.embedding(i, m.w).tanh(), m.w), w=w)
    return Case(model, (integers(0, WIDE, 1, 3),), max_bytes=4 * WEIGHTS + OVERHEAD)


@case
def tied_int8_table() -> Case:
    """One copy, at 8 bits."""
    return tied(ao.IntxWeightOnlyConfig(torch.int8, ao.PerAxis(0)), max_bytes=EIGHT_BITS)


@case
def tied_int4_table() -> Case:
    """One copy, at 4 bits."""
    return tied(int4(), max_bytes=FOUR_BITS)


@case
def tied_int4_table_of_a_dynamic_layer() -> Case:
    """The lookup reads the form that the kernel takes."""
    return tied(int4(), a8w4(), max_bytes=FOUR_BITS, **DYNAMIC)


@case
def scaled_by_hand_with_negative_scales() -> Case:
    """Blocks as llama.cpp has them: unsigned, less 8, times a scale of either sign."""

    def forward(m: Any, x: Tensor) -> Tensor:
        return x @ ((m.w.float() - 8) * m.scales).reshape(WIDE, WIDE).T

    w = integers(0, 16, WIDE, 16, 32, dtype=torch.uint8)
    model = net(forward, w=w, scales=randn(WIDE, 16, 1))
    return Case(model, (randn(1, WIDE),), max_bytes=FOUR_BITS)


@case
def scaled_by_hand_in_columns() -> Case:
    """The weights are [inputs, outputs], in blocks down each column."""

    def forward(m: Any, x: Tensor) -> Tensor:
        return x @ (m.w.float() * m.scales).reshape(WIDE, WIDE)

    model = net(forward, w=codes(4, 16, 32, WIDE), scales=rand(16, 1, WIDE))
    return Case(model, (randn(5, WIDE),), max_bytes=FOUR_BITS)


@case
def bfloat16_checkpoint() -> Case:
    """No operator's result is rounded."""

    def forward(m: Any, x: Tensor) -> Tensor:
        x = x.bfloat16()
        return (x + m.down(F.silu(m.up(x)) * 2)).float()

    model = net(forward, up=nn.Linear(8, 16).bfloat16(), down=nn.Linear(16, 8).bfloat16())
    return Case(model, (randn(3, 8),), tolerance=2e-2, at_most={"SELECT_V2": 0})
