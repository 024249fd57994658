"""Compound operators that the shared passes must find again after PyTorch has decomposed them."""

from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn, randn

from casekit import Case, case
from parts import net, size, trained

NO_PARTS = dict.fromkeys(["matmul", "softmax", "reduce", "sigmoid", "expand"], 0)


@case
def decoder_block() -> Case:
    """A norm, three projections, attention with grouped queries and a SiLU, for any length."""

    def forward(m: Any, x: Tensor) -> Tensor:
        h = m.norm(x)
        q, k, v = (layer(h).unflatten(-1, (-1, 4)).transpose(1, 2) for layer in (m.q, m.k, m.v))
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=True)
        return x + F.silu(m.out(mixed.transpose(1, 2).flatten(2)))

    model = net(
        forward,
        norm=trained(nn.RMSNorm(16)),
        q=nn.Linear(16, 16),
        k=nn.Linear(16, 8, bias=False),
        v=nn.Linear(16, 8),
        out=nn.Linear(16, 16),
    )
    return Case(
        model,
        (randn(2, 5, 16),),
        dynamic=({1: size("length")},),
        more_inputs=[(randn(2, 3, 16),)],
        at_most=NO_PARTS | {"mul": 0, "permute": 4},
    )


@case
def attention_for_one_token() -> Case:
    """With one query, the transposes around attention are reshapes, and merge with its own."""

    def model(q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Tensor:
        heads = q.view(1, 1, 3, 4).transpose(1, 2)
        return F.scaled_dot_product_attention(heads, k, v, mask > 0).transpose(1, 2).flatten(2)

    inputs = (randn(1, 1, 12), randn(1, 3, 7, 4), randn(1, 3, 7, 4), randn(1, 1, 1, 7))
    return Case(model, inputs, at_most=NO_PARTS | {"mul": 0, "permute": 0})


@case
def attention_without_a_mask() -> Case:
    """Nothing keeps the batch and the heads apart, yet the key loses its factor and transposes."""

    def model(x: Tensor) -> Tensor:
        heads = x.view(3, 5, 2, 4).transpose(1, 2)
        return F.scaled_dot_product_attention(heads, heads, heads)

    return Case(model, (randn(3, 5, 8),), at_most=NO_PARTS | {"mul": 0, "permute": 2})


@case
def hardswish_after_a_layer() -> Case:
    """The 3 inside a decomposed hardswish is no bias of the layer before it."""
    model = nn.Sequential(nn.Linear(5, 4), nn.Hardswish())
    return Case(model, (4 * randn(2, 3, 5),), at_most=dict.fromkeys(["clamp", "reshape"], 0))
