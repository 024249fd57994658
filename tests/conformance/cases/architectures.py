"""Architectures from torchvision, timm and transformers, small and with random weights."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn, randn

from casekit import Case, case
from parts import net, size

SMALL = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 1,
    "num_attention_heads": 4,
    "vocab_size": 99,
}
DECODER = {"num_key_value_heads": 2, "head_dim": 8, "use_cache": False, "pad_token_id": 0}
TWO_STACKS = {
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_attention_heads": 4,
    "decoder_attention_heads": 4,
    "use_cache": False,
}


@torch.no_grad()
def lively(model: nn.Module) -> nn.Module:
    """Fresh weights are often 0, 1 or tiny, which would hide whole layers from the result."""
    for parameter in model.parameters():
        if parameter.squeeze().ndim <= 1:
            parameter.add_(0.2 * torch.randn_like(parameter))
        else:
            parameter.normal_(0, parameter[0].numel() ** -0.5)
    return model.eval()


def judged(model: nn.Module, *inputs: Tensor, **options: Any) -> Case:
    return Case(lively(model), inputs, tolerance=1e-4, **options)


def from_timm(name: str, side: int = 32, **settings: Any) -> Case:
    import timm

    return judged(timm.create_model(name, num_classes=7, **settings), randn(1, 3, side, side))


def transformer(kind: str, head: str = "AutoModel", **settings: Any) -> nn.Module:
    import transformers

    config = transformers.AutoConfig.for_model(kind, **settings)
    return getattr(transformers, head).from_config(config)


def calling(model: nn.Module, call: Callable[..., Any], *inputs: Tensor, **options: Any) -> Case:
    return judged(net(lambda m, *given: call(m.inner, *given), inner=model), *inputs, **options)


def tokens(length: int) -> tuple[Tensor, Tensor]:
    """Ids and an attention mask; the second row ends in padding."""
    mask = torch.ones(2, length, dtype=torch.int64)
    mask[1, -2:] = 0
    return torch.randint(3, 99, (2, length)), mask


def on_text(kind: str, head: str = "AutoModel", dynamic: bool = False, **settings: Any) -> Case:
    model = net(
        lambda m, ids, mask: m.inner(input_ids=ids, attention_mask=mask)[0],
        inner=transformer(kind, head, **(SMALL | settings)),
    )
    if not dynamic:
        return judged(model, *tokens(9))
    axes = {1: size("length", max=48)}
    return judged(model, *tokens(9), dynamic=(axes, axes), more_inputs=[tokens(14)])


def language_model(kind: str, **settings: Any) -> Case:
    return on_text(kind, "AutoModelForCausalLM", **(DECODER | settings))


def on_image(kind: str, head: str = "AutoModel", side: int = 32, **settings: Any) -> Case:
    model = transformer(kind, head, **settings)
    return calling(model, lambda m, x: m(pixel_values=x)[0], randn(1, 3, side, side))


def translating(kind: str, **settings: Any) -> Case:
    return calling(
        transformer(kind, "AutoModelForSeq2SeqLM", **settings),
        lambda m, ids, mask, out: m(input_ids=ids, attention_mask=mask, decoder_input_ids=out)[0],
        *tokens(9),
        tokens(5)[0],
    )


@case
def torch_transformer() -> Case:
    """torch.nn's own encoder and decoder, with a causal mask and padding."""
    return calling(
        nn.Transformer(16, 2, 1, 1, 24, batch_first=True),
        lambda m, a, b, hidden: m(
            a,
            b,
            tgt_mask=m.generate_square_subsequent_mask(4),
            tgt_is_causal=True,
            src_key_padding_mask=hidden,
            memory_key_padding_mask=hidden,
        ),
        randn(2, 5, 16),
        randn(2, 4, 16),
        tokens(5)[1] == 0,
    )


@case
def shufflenet() -> Case:
    """Channels are split and shuffled."""
    from torchvision.models import ShuffleNetV2

    return judged(ShuffleNetV2([2, 2, 1], [8, 16, 24, 32, 40], 7), randn(1, 3, 48, 48))


@case
def squeezenet() -> Case:
    """Pools round their size up."""
    from torchvision.models import squeezenet1_1

    return judged(squeezenet1_1(num_classes=7), randn(1, 3, 50, 50))


@case
def swin_v2() -> Case:
    """Shifted windows, whose mask is written slice by slice, and cosine attention."""
    from torchvision.models import swin_transformer as swin

    parts = {"block": swin.SwinTransformerBlockV2, "downsample_layer": swin.PatchMergingV2}
    model = swin.SwinTransformer([2, 2], 8, [2, 1], [2, 2], [4, 4], num_classes=7, **parts)
    return judged(model, randn(1, 3, 20, 20))


@case
def multiscale_video_transformer() -> Case:
    """Pooled attention with relative positions, which are added in place to a slice."""
    from torchvision.models.video import mvit

    blocks = [
        mvit.MSBlockConfig(2, width, 16, [3] * 3, [3] * 3, [1, 2, 2], [1, 2, 2])
        for width in (8, 16)
    ]
    model = mvit.MViT((16, 16), 4, blocks, True, False, True, True, num_classes=7)
    return judged(model, randn(1, 3, 4, 16, 16))


@case
def raft_correlation() -> Case:
    """Optical flow samples a pyramid of correlations around each pixel."""
    from torchvision.models.optical_flow.raft import CorrBlock

    def forward(a: Tensor, b: Tensor, centres: Tensor) -> Tensor:
        block = CorrBlock(num_levels=2, radius=1)
        block.build_pyramid(a, b)
        return block.index_pyramid(centres)

    return Case(forward, (randn(1, 4, 6, 8), randn(1, 4, 6, 8), 7 * torch.rand(1, 2, 6, 8)))


@case
def efficientnet_same_padding() -> Case:
    """TensorFlow's uneven padding, and group norms."""
    return from_timm("test_efficientnet_gn", 64, pad_type="same")


@case
def normaliser_free_net() -> Case:
    """Weights are standardised by a batch norm."""
    return from_timm("test_nfnet", 64)


@case
def eva() -> Case:
    """Rotary positions over two axes, and a gated MLP."""
    return from_timm("eva02_tiny_patch14_224", 28, img_size=28, depth=1, embed_dim=48)


@case
def xcit() -> Case:
    """Attention across channels, and Fourier positions."""
    return from_timm("xcit_nano_12_p16_224", 32, img_size=32, depth=1, cls_attn_layers=1)


@case
def volo() -> Case:
    """Outlook attention unfolds and folds its patches."""
    from timm.models.volo import VOLO

    model = VOLO(
        (1, 1), 32, num_classes=7, embed_dims=(12, 24), num_heads=(2, 2), stem_hidden_dim=8
    )
    return judged(model, randn(1, 3, 32, 32))


@case
def halo_attention() -> Case:
    """Overlapping windows, and relative logits made by padding and reshaping."""
    from timm.layers.halo_attn import HaloAttn

    return judged(HaloAttn(16, num_heads=2, block_size=4, halo_size=1), randn(1, 16, 8, 8))


@case
def gpt_neox() -> Case:
    """Rotary positions on a part of each head, at any length."""
    return on_text("gpt_neox", "AutoModelForCausalLM", dynamic=True, use_cache=False)


@case
def gemma3() -> Case:
    """A sliding window, at any length."""
    return language_model("gemma3_text", sliding_window=4, dynamic=True)


@case
def llama4() -> Case:
    """A rotary embedding in complex numbers, at any length."""
    settings = {"num_local_experts": 2, "intermediate_size_mlp": 48, "attention_chunk_size": 8}
    return language_model("llama4_text", dynamic=True, **settings)


@case
def bloom() -> Case:
    """Linear biases by distance."""
    return on_text("bloom", "AutoModelForCausalLM", use_cache=False)


@case
def mixtral() -> Case:
    """A mixture of experts."""
    return language_model("mixtral", num_local_experts=4)


@case
def mamba() -> Case:
    """A state-space model, stepped through time."""
    return on_text("mamba", "AutoModelForCausalLM", state_size=4, use_cache=False)


@case
def qwen3_next() -> Case:
    """Linear attention, whose triangular solve is a loop of writes to slices."""
    heads = {"linear_num_key_heads": 2, "linear_num_value_heads": 2}
    widths = {"linear_key_head_dim": 4, "linear_value_head_dim": 4}
    layers = {"num_hidden_layers": 2, "full_attention_interval": 2, "mlp_only_layers": [0, 1]}
    return language_model("qwen3_next", **heads, **widths, **layers)


@case
def deberta_v2() -> Case:
    """Disentangled attention with logarithmic buckets."""
    relative = {"relative_attention": True, "position_buckets": 8, "pos_att_type": ["p2c", "c2p"]}
    return on_text("deberta-v2", **relative)


@case
def roberta() -> Case:
    """Positions count the tokens that are not padding, at any length."""
    return on_text("roberta", dynamic=True)


@case
def convbert() -> Case:
    """A convolution whose kernel depends on the input."""
    return on_text("convbert", embedding_size=16)


@case
def t5() -> Case:
    """An encoder and a decoder with bucketed relative positions."""
    widths = {"d_model": 32, "d_kv": 8, "d_ff": 48, "vocab_size": 99}
    return translating("t5", num_layers=1, num_heads=4, use_cache=False, **widths)


@case
def bart() -> Case:
    """An encoder and a decoder with learned positions."""
    widths = {"d_model": 32, "encoder_ffn_dim": 48, "decoder_ffn_dim": 48, "vocab_size": 99}
    return translating("bart", **TWO_STACKS, **widths)


@case
def clip() -> Case:
    """Two towers, and a text that is pooled at its last token."""
    images = SMALL | {"image_size": 16, "patch_size": 8}
    return calling(
        transformer("clip", text_config=SMALL | {"eos_token_id": 2}, vision_config=images),
        lambda m, ids, mask, x: m(ids, x, mask).logits_per_image,
        *tokens(7),
        randn(3, 3, 16, 16),
    )


@case
def wavlm() -> Case:
    """Speech through convolutions with weight norm, and gated relative positions."""
    front = {"conv_dim": (8, 8), "conv_stride": (4, 2), "conv_kernel": (6, 3)}
    positions = {"num_conv_pos_embeddings": 8, "num_conv_pos_embedding_groups": 2}
    model = transformer("wavlm", **SMALL, **front, **positions)
    return calling(model, lambda m, sound: m(sound)[0], randn(1, 160))


@case
def segformer() -> Case:
    """Four scales, resized to one."""
    scales = {
        "hidden_sizes": [8, 8, 16, 16],
        "num_attention_heads": [1, 1, 2, 2],
        "depths": [1] * 4,
    }
    return on_image("segformer", "AutoModelForSemanticSegmentation", 64, **scales)


@case
def mobilevit() -> Case:
    """Feature maps are cut into patches and put together again."""
    widths = {"hidden_sizes": [8, 8, 8], "neck_hidden_sizes": [8] * 7}
    return on_image("mobilevit", side=64, **widths)


@case
def deformable_detr() -> Case:
    """A detector whose attention samples a grid."""
    stages = {"hidden_sizes": [8, 16], "depths": [1, 1], "out_features": ["stage1", "stage2"]}
    backbone = {"model_type": "resnet", "embedding_size": 8, **stages}
    widths = {"d_model": 32, "encoder_ffn_dim": 48, "decoder_ffn_dim": 48, "num_queries": 5}
    settings = {"backbone_config": backbone, "num_feature_levels": 2, **TWO_STACKS, **widths}
    settings["decoder_layers"] = 2
    return on_image("deformable_detr", "AutoModelForObjectDetection", **settings)
