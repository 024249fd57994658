"""One small call of each PyTorch operator, for the table that backend_table.py writes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
import torch.ao.quantization.fx._decomposed  # Registers the operators.
import torch.nn.functional as F
import torchvision
from torch import Tensor, rand, tensor
from torch._higher_order_ops import map, scan, while_loop


@dataclass(frozen=True)
class Constant:
    """A tensor of the model. Every other tensor among the arguments is an input."""

    value: Tensor


@dataclass(frozen=True)
class Sample:
    name: str
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    form: str = ""
    """What sets it apart from the operator's other samples."""
    dynamic_axis: int | None = None
    """Of the first input."""


def of(names: str, *arguments: Any, form: str = "", dynamic: int | None = None) -> Iterator[Sample]:
    """The names are those of docs/operators.md."""
    for name in names.split():
        space, _, operator = name.rpartition("::")
        function = getattr(getattr(torch.ops, space or "aten"), operator)
        yield Sample(name, function, arguments, form, dynamic)


def weight(*shape: int) -> Constant:
    return Constant(rand(shape) + 0.5)


def indices(*shape: int) -> Tensor:
    return torch.zeros(shape, dtype=torch.int64)


torch.manual_seed(0)
ROW, X, CUBE = rand(4), rand(3, 4), rand(2, 3, 4)
SQUARE = rand(3, 3) / 8 + torch.eye(3)
MASK = X > 0.5
IMAGES = {1: rand(1, 4, 8), 2: rand(1, 4, 8, 8), 3: rand(1, 4, 8, 8, 8)}
IMAGE = IMAGES[2]


def of_any_number(x: Tensor, form: str) -> Iterator[Sample]:
    """These are sampled in float32, int32 and int64."""
    yield from of("abs neg sign", x, form=form)
    yield from of("add sub mul floor_divide remainder fmod pow maximum minimum", x, x, form=form)
    yield from of("eq ne lt le gt ge", x, x, form=form)
    yield from of("clamp", x, 1, 2, form=form)
    yield from of("where", MASK, x, x, form=form)
    yield from of("reshape", x, [12], form=form)
    yield from of("expand", x, [2, 3, 4], form=form)
    yield from of("permute", x, [1, 0], form=form)
    yield from of("slice", x, 1, 1, 4, 2, form=form)
    yield from of("slice_scatter", x, x[:, :2], 1, 1, 3, form=form)
    yield from of("cat", [x, x], 1, form=form)
    yield from of("constant_pad_nd", x, [1, 1], form=form)
    yield from of("reflection_pad1d replication_pad1d", x, [1, 1], form=form)
    yield from of("index_select", x, 1, indices(2), form=form)
    yield from of("gather", x, 1, indices(3, 4), form=form)
    yield from of("scatter", x, 1, indices(3, 4), x, form=form)
    yield from of("sum amax amin", x, [1], form=form)
    yield from of("prod cumsum cumprod argmax", x, 1, form=form)
    yield from of("topk", x, 2, form=form)
    yield from of("matmul", x, x.T, form=form)


def elementwise() -> Iterator[Sample]:
    yield from of(
        """absolute acos acosh angle arccos arccosh arcsin arcsinh arctan arctanh asin asinh atan
        atanh ceil cos cosh deg2rad digamma erf erfc erfinv exp exp2 expm1 fix floor frac frexp i0
        isfinite isinf isnan isneginf isposinf isreal lgamma log log10 log1p log2 logit nan_to_num
        negative rad2deg reciprocal round rsqrt sgn signbit sin sinc sinh sqrt square tan tanh trunc
        special_bessel_j0 special_bessel_j1 special_bessel_y0 special_bessel_y1 special_digamma
        special_entr special_erf special_erfc special_erfcx special_erfinv special_exp2
        special_expit special_expm1 special_gammaln special_i0 special_i0e special_i1 special_i1e
        special_log1p special_log_ndtr special_logit special_modified_bessel_i0
        special_modified_bessel_i1 special_modified_bessel_k0 special_modified_bessel_k1
        special_ndtr special_ndtri special_psi special_round special_scaled_modified_bessel_k0
        special_scaled_modified_bessel_k1 special_sinc special_spherical_bessel_j0
        celu elu gelu glu hardshrink hardsigmoid hardswish hardtanh leaky_relu log_sigmoid mish relu
        relu6 rrelu selu sigmoid silu softplus softshrink""",
        X,
    )
    yield from of(
        """arctan2 atan2 copysign div divide float_power fmax fmin greater greater_equal heaviside
        hypot isclose ldexp less less_equal logaddexp logaddexp2 multiply not_equal rsub
        special_xlog1py special_xlogy special_zeta subtract true_divide xlogy""",
        X,
        X,
    )
    yield from of("addcdiv addcmul lerp", X, X, X)
    yield from of("clamp_max clamp_min", X, 0.5)
    yield from of("clip threshold", X, 1, 2)
    yield from of("masked_fill", X, MASK, 2)
    yield from of("mvlgamma special_multigammaln", X + 1, 2)
    yield from of("polygamma special_polygamma", 1, X)
    yield from of("prelu", X, weight(4), form="channels last")
    yield from of("prelu", IMAGE, weight(4), form="channels first")
    yield from of("alpha_dropout dropout feature_alpha_dropout feature_dropout", X, 0.5, False)
    yield from of("logical_not", MASK)
    yield from of("logical_and logical_or logical_xor", MASK, MASK)
    for x, form in ((MASK, "bool"), (X.int(), "int32"), (X.long(), "int64")):
        yield from of("bitwise_and bitwise_or bitwise_xor", x, x, form=form)
        yield from of("bitwise_not", x, form=form)
    yield from of("bitwise_left_shift bitwise_right_shift", X.int(), X.int(), form="int32")
    for dtype in ("float16", "bfloat16", "float64", "int16"):
        yield from of("add", *[X.to(getattr(torch, dtype))] * 2, form=dtype)


def views_and_copies() -> Iterator[Sample]:
    yield from of(
        """adjoint alias atleast_1d atleast_2d atleast_3d clone conj conj_physical contiguous detach
        diag diag_embed diagflat diagonal flatten fliplr flipud linalg_diagonal matrix_H mH mT
        numpy_T positive ravel real resolve_conj resolve_neg rot90 t tril triu unbind""",
        X,
    )
    yield from of("squeeze", X[None])
    yield from of("unsqueeze", X, 1)
    yield from of("view", X, [12])
    yield from of("view", X, torch.int32, form="as int32")
    yield from of("view", X, torch.uint8, form="as uint8")
    yield from of("to", X, torch.int32, form="to int32")
    yield from of("type_as", X, X.int(), form="to int32")
    yield from of("broadcast_to", X, [2, 3, 4])
    yield from of("expand_as", X, CUBE)
    yield from of("reshape_as view_as", X, rand(12))
    yield from of("unflatten", X, 1, [2, 2])
    yield from of("moveaxis movedim swapaxes swapdims transpose select", X, 1, 0)
    yield from of("broadcast_tensors block_diag", [X, ROW])
    yield from of("cartesian_prod meshgrid", [ROW, ROW])
    yield from of("column_stack concat concatenate dstack hstack row_stack stack vstack", [X, X])
    yield from of("pad_sequence", [X, X[:2]])
    yield from of("chunk split tensor_split unsafe_chunk unsafe_split", CUBE, 2, 2)
    yield from of("dsplit hsplit vsplit", rand(2, 2, 2), 2)
    yield from of("split_with_sizes unsafe_split_with_sizes", X, [1, 3], 1)
    yield from of("narrow unfold", X, 1, 2, 1)
    yield from of("as_strided", X, [2, 2], [4, 1])
    yield from of("as_strided_scatter", X, rand(2, 2), [2, 2], [4, 1])
    yield from of("diagonal_scatter", X, rand(3))
    yield from of("select_scatter", X, ROW, 0, 1)
    yield from of("combinations", ROW)
    yield from of("flip roll", X, [1])
    yield from of("repeat tile", X, [1, 2])
    yield from of("repeat_interleave", X, 2, 1)
    yield from of("channel_shuffle native_channel_shuffle pixel_shuffle pixel_unshuffle", IMAGE, 2)
    for mode in ("constant", "reflect", "replicate", "circular"):
        yield from of("pad", IMAGE, [1] * 4, mode, form=mode)
    for n in (2, 3):
        yield from of(f"reflection_pad{n}d replication_pad{n}d", IMAGES[n], [1] * 2 * n)


def new_tensors() -> Iterator[Sample]:
    yield from of("arange eye scalar_tensor fft_fftfreq fft_rfftfreq", 4)
    yield from of("bartlett_window blackman_window hamming_window hann_window kaiser_window", 4)
    yield from of("empty ones zeros", [3, 4])
    yield from of("empty_permuted empty_strided", [3, 4], [1, 0])
    yield from of("full", [3, 4], 2.0)
    yield from of("linspace logspace", 0, 1, 4)
    yield from of("tril_indices triu_indices", 3, 4)
    yield from of("empty_like ones_like zeros_like zero", X)
    yield from of("fill full_like", X, 2.0)
    yield from of("new_empty new_ones new_zeros", X, [4])
    yield from of("new_empty_strided", X, [4], [1])
    yield from of("new_full", X, [4], 2.0)
    yield from of("copy", X, ROW)
    yield from of("one_hot", indices(3), 4)
    yield Sample("fill_diagonal", lambda x: x.clone().fill_diagonal_(2), (X,))


def indexing() -> Iterator[Sample]:
    rows = indices(3)
    yield from of("embedding", weight(5, 4), rows)
    yield Sample("embedding_bag", F.embedding_bag, (rows, weight(5, 4), indices(2)))
    yield from of("embedding_renorm", X, rows, 1.0, 2.0)
    yield from of("index", X, [rows])
    yield from of("index_add index_copy", X, 0, rows, X)
    yield from of("index_fill", X, 0, rows, 2.0)
    yield from of("index_put", X, [rows], X)
    yield from of("index_reduce", X, 0, rows, X, "amax")
    yield from of("masked_scatter", X, MASK, X)
    yield from of("put", X, rows, rand(3))
    yield from of("scatter", rand(32768), 0, indices(32768), rand(32768), form="32,768 writes")
    yield from of("scatter_add", X, 1, indices(3, 4), X)
    yield from of("scatter_reduce", X, 1, indices(3, 4), X, "amax")
    yield from of("take", X, rows)
    yield from of("take_along_dim", X, indices(3, 4), 1)
    yield from of("argwhere nonzero nonzero_numpy unique_consecutive", ROW)
    yield from of("masked_select", X, MASK)
    yield Sample("nonzero_static", lambda x: x.nonzero_static(size=4), (X,))
    yield Sample("unique", torch.unique, (ROW,))


def reductions() -> Iterator[Sample]:
    yield from of("all any", MASK, 1)
    yield from of(
        """argmin argsort count_nonzero cummax cummin logcumsumexp log_softmax max median min mode
        nanmedian softmax sort special_log_softmax special_softmax""",
        X,
        1,
    )
    yield from of("frobenius_norm logsumexp mean nanmean nansum special_logsumexp", X, [1])
    yield from of("std std_mean var var_mean", X, [1])
    yield from of(
        """aminmax cumulative_trapezoid diff gradient linalg_matrix_norm linalg_norm
        linalg_vector_norm msort norm pdist trace trapezoid trapz""",
        X,
    )
    yield from of("cdist cosine_similarity dist isin pairwise_distance", X, X)
    yield from of("bucketize", X, ROW)
    yield from of("searchsorted", ROW, X)
    yield from of("histc", X, 4, 0, 1)
    yield from of("histogram", X, 4)
    yield from of("histogramdd", rand(4, 2), [2, 2])
    yield from of("kthvalue", X, 2)
    yield from of("nanquantile quantile", X, 0.5, 1)
    yield from of("renorm", X, 2, 0, 1.0)
    yield from of("sum_to_size", X, [3, 1])
    yield from of("log_softmax", X, 1, form="dynamic batch", dynamic=0)
    yield from of("topk", X, 2, form="dynamic batch", dynamic=0)


def linear_algebra() -> Iterator[Sample]:
    a, batch, vector = SQUARE, rand(2, 3, 3), rand(3)
    factors, pivots = torch.linalg.lu_factor(a)
    yield from of("dot ger inner linalg_vecdot outer vdot", ROW, ROW)
    yield from of("cross linalg_cross", vector, vector)
    yield from of("kron linalg_matmul mm", a, a)
    yield from of("addmm", a, a, a)
    yield from of("addbmm baddbmm", a, batch, batch)
    yield from of("addmv", vector, a, vector)
    yield from of("addr", a, vector, vector)
    yield from of("bmm", batch, batch)
    yield from of("mv", a, vector)
    yield from of("chain_matmul linalg_multi_dot", [a, a, a])
    yield from of("einsum", "ij,jk->ik", [a, a])
    yield from of("tensordot", a, a, [1], [0])
    yield from of("linalg_matrix_power matrix_power", a, 3)
    yield from of(
        """cholesky_inverse det inverse linalg_cholesky linalg_cholesky_ex linalg_det linalg_inv
        linalg_inv_ex linalg_lu linalg_lu_factor linalg_lu_factor_ex linalg_matrix_exp
        linalg_slogdet logdet matrix_exp slogdet""",
        a,
        form="3 by 3",
    )
    solvers = "cholesky_solve linalg_solve linalg_solve_ex triangular_solve"
    yield from of(solvers, a, a, form="3 by 3")
    yield from of("linalg_lu_solve", factors, pivots, a, form="3 by 3")
    yield from of("lu_solve", a, factors, pivots, form="3 by 3")
    yield from of("lu_unpack", factors, pivots, form="3 by 3")
    yield from of("linalg_tensorinv", a, 1, form="3 by 3")
    yield from of("linalg_tensorsolve", a, vector, form="3 by 3")
    yield from of("linalg_vander vander", vector)
    triangular = torch.linalg.solve_triangular
    yield Sample("linalg_solve_triangular", lambda a, b: triangular(a, b, upper=True), (a, a))


def layers() -> Iterator[Sample]:
    row = weight(4)
    yield from of("linear", CUBE, weight(5, 4), weight(5))
    yield from of("bilinear", X, X, weight(5, 4, 4))
    for width, form in ((4, "heads up to 256 wide"), (512, "wider heads")):
        yield from of("scaled_dot_product_attention", *[rand(1, 2, 3, width)] * 3, form=form)
    yield from of("batch_norm", IMAGE, row, row, row, row, False, 0.1, 0.01, False)
    yield from of("instance_norm", IMAGE, row, row, None, None, True, 0.1, 0.01, False)
    yield from of("group_norm", IMAGE, 2, row, row)
    yield from of("layer_norm rms_norm", CUBE, [4], row)
    yield from of("norm_except_dim", X)

    for n, x in IMAGES.items():
        yield from of(f"conv{n}d conv_transpose{n}d", x, weight(4, 4, *[3] * n))
        yield from of(f"avg_pool{n}d max_pool{n}d max_pool{n}d_with_indices", x, [2] * n)
        yield from of(f"adaptive_avg_pool{n}d adaptive_max_pool{n}d", x, [2] * n)
    one, none = [1, 1], [0, 0]
    for form, step, groups in (("dilated", 2, 1), ("grouped", 1, 2), ("depthwise", 1, 4)):
        head = (IMAGE, weight(4, 4 // groups, 3, 3), None, one, none)
        yield from of("conv2d", *head, [step, step], groups, form=form)
        yield from of("conv_transpose2d", *head, none, groups, [step, step], form=form)
    yield from of("conv2d", IMAGE.int(), Constant(indices(4, 4, 3, 3).int() + 2), form="int32")
    yield from of("convolution", IMAGE, weight(4, 4, 3, 3), None, one, none, one, False, none, 1)
    yield from of("max_pool2d", IMAGE, [2, 2], one, none, [2, 2], form="dilated")
    yield from of("max_unpool2d", IMAGE, IMAGE.long(), [16, 16])
    yield from of("max_unpool3d", IMAGES[3], IMAGES[3].long(), [16] * 3, [2] * 3, [0] * 3)
    yield from of("im2col", IMAGE, [2, 2], one, none, one)
    yield from of("col2im", rand(1, 4, 9), [4, 4], [2, 2], one, none, one)

    state, steps = rand(1, 3, 4), rand(20, 3, 4)
    for name, gates in (("rnn_relu", 1), ("rnn_tanh", 1), ("gru", 3), ("lstm", 4)):
        weights = [weight(4 * gates, 4), weight(4 * gates, 4)]
        first, cell = ([state, state], [X, X]) if name == "lstm" else (state, X)
        rest = (first, weights, False, 1, 0.0, False, False, False)
        yield from of(name, steps[:2], *rest, form="2 steps")
        yield from of(name, steps, *rest, form="20 steps")
        yield from of(f"{name}_cell", X, cell, *weights)


def resampling() -> Iterator[Sample]:
    for n, x in IMAGES.items():
        yield from of(f"upsample_nearest{n}d", x, [16] * n, None, form="by a power of two")
    yield from of("upsample_nearest2d", IMAGE, [12, 12], None, form="by another factor")
    for n, mode in ((1, "linear"), (2, "bilinear"), (2, "bicubic"), (3, "trilinear")):
        yield from of(f"upsample_{mode}{n}d", IMAGES[n], [12] * n, False, None)

    def antialiased(x: Tensor) -> Tensor:
        return F.interpolate(x, (3, 3), mode="bilinear", antialias=True)

    yield Sample("upsample_bilinear2d", antialiased, (IMAGE,), "antialiased")
    yield Sample("upsample_bilinear2d", antialiased, (IMAGE,), "antialiased, dynamic height", 2)
    yield from of("affine_grid_generator", rand(1, 2, 3), [1, 4, 8, 8], False)
    yield from of("grid_sampler grid_sampler_2d", IMAGE, rand(1, 3, 3, 2), 0, 0, False)
    yield from of("grid_sampler_3d", IMAGES[3], rand(1, 3, 3, 3, 3), 0, 0, False)

    boxes = tensor([[0.0, 1, 1, 6, 6]])
    yield from of("torchvision::nms", rand(8, 4), rand(8), 0.5)
    for name in ("roi_align", "ps_roi_align", "roi_pool", "ps_roi_pool"):
        yield Sample(f"torchvision::{name}", getattr(torchvision.ops, name), (IMAGE, boxes, 2))
    deformed = (IMAGE, rand(1, 18, 6, 6), weight(4, 4, 3, 3))
    yield Sample("torchvision::deform_conv2d", torchvision.ops.deform_conv2d, deformed)


def signals() -> Iterator[Sample]:
    z, window = torch.complex(X, X), Constant(torch.hann_window(16))
    yield from of("complex polar", X, X)
    yield from of("view_as_complex", rand(3, 2))
    yield from of("imag view_as_real", z)
    yield from of("fft_fftshift fft_ifftshift", X)
    for ending in ("", "2", "n"):
        yield from of(f"fft_rfft{ending} fft_ihfft{ending}", X)
        yield from of(f"fft_fft{ending} fft_ifft{ending} fft_irfft{ending} fft_hfft{ending}", z)
    spectrum = torch.stft(rand(64), 16, 4, window=window.value, return_complex=True)
    yield from of("stft", rand(64), 16, 4, 16, window, False, True, True)
    yield from of("istft", spectrum, 16, 4, 16, window)


def losses() -> Iterator[Sample]:
    classes = indices(3)
    yield from of(
        """binary_cross_entropy binary_cross_entropy_with_logits hinge_embedding_loss huber_loss
        kl_div l1_loss mse_loss smooth_l1_loss soft_margin_loss""",
        X,
        X,
    )
    yield from of("cross_entropy_loss multi_margin_loss nll_loss nll_loss_nd", X, classes)
    yield from of("margin_ranking_loss triplet_margin_loss", X, X, X)
    yield from of("cosine_embedding_loss", X, X, rand(3))
    yield from of("multilabel_margin_loss", X, indices(3, 4))
    yield from of("nll_loss2d", IMAGE, indices(1, 8, 8))
    yield from of("poisson_nll_loss", X, X, True, False, 1e-8, 1)


def quantisation() -> Iterator[Sample]:
    space, limits = "quantized_decomposed::", (0, 255, torch.uint8)
    per_channel = (weight(4), Constant(indices(4) + 3), 1)
    yield from of("fake_quantize_per_tensor_affine", X, 0.5, 3, 0, 255)
    fake = (weight(4), Constant(indices(4).int() + 3), 1, 0, 255)
    yield from of("fake_quantize_per_channel_affine", X, *fake)
    for name, x in (("quantize", X), ("dequantize", X.byte())):
        yield from of(f"{space}{name}_per_tensor", x, 0.5, 3, *limits)
        yield from of(f"{space}{name}_per_channel", x, *per_channel, *limits)
    groups = (weight(3, 2), Constant(indices(3, 2) + 3), *limits, 2)
    yield from of(f"{space}quantize_per_channel_group", X, *groups)
    yield from of(f"{space}dequantize_per_channel_group", X.byte(), *groups, torch.float32)


def control_flow() -> Iterator[Sample]:
    def cond(test: Tensor, x: Tensor) -> Any:
        return torch.cond(test, torch.sin, torch.cos, (x,))

    def loop(x: Tensor) -> Any:
        return while_loop(lambda x: x < 9, lambda x: (x + x,), (x,))

    def running_sum(x: Tensor) -> Any:
        return scan(lambda total, row: (total + row, total - row), torch.zeros(4), x)

    yield Sample("cond", cond, (tensor(True), X))
    yield Sample("while_loop", loop, (tensor(1.0),))
    yield Sample("scan", running_sum, (rand(20, 4),), "20 steps")
    yield Sample("map", lambda x: map(torch.sin, x), (rand(20, 4),), "20 steps")


def refused() -> Iterator[Sample]:
    yield from of("bernoulli exponential normal poisson rand_like randn_like random uniform", X)
    yield from of("multinomial randint_like", X, 2)
    yield from of("rand randn", [4])
    yield from of("randint", 2, [4])
    yield from of("randperm", 4)
    yield from of("bincount", indices(3))
    yield from of("unique_dim", X, 0)


SAMPLES = [
    *of_any_number(X, ""),
    *of_any_number(X.int() + 1, "int32"),
    *of_any_number(X.long() + 1, "int64"),
    *elementwise(),
    *views_and_copies(),
    *new_tensors(),
    *indexing(),
    *reductions(),
    *linear_algebra(),
    *layers(),
    *resampling(),
    *signals(),
    *losses(),
    *quantisation(),
    *control_flow(),
    *refused(),
]

UNSAMPLED = """cudnn_batch_norm fake_quantize_per_channel_affine_cachemask
    fake_quantize_per_tensor_affine_cachemask flatten_dense_tensors is_nonzero item lift_fresh
    log_sigmoid_forward multilabel_margin_loss_forward native_batch_norm native_dropout
    native_group_norm native_layer_norm nll_loss2d_forward nll_loss_forward normal_functional
    rrelu_with_noise rrelu_with_noise_functional sym_constrain_range sym_constrain_range_for_size
    sym_numel sym_size unflatten_dense_tensors"""
"""PyTorch's inner forms of other operators, and those that give a Python number or nothing."""
