"""Every name of a reduction, product, layer or loss, each called once."""

import torch
import torch.ao.quantization.fx._decomposed  # Registers the operators.
import torch.nn.functional as F
from torch import Tensor, nn, randn, tensor

from casekit import Case, case
from parts import integers, net

aten = torch.ops.aten
Q = torch.ops.quantized_decomposed


@case
def statistics() -> Case:
    """Each is taken along one axis of two."""
    return Case(
        lambda x: [
            *(f(x, [1]) for f in (aten.amin, aten.special_logsumexp, aten.frobenius_norm)),
            *aten.aminmax(x, dim=0),
            *aten.max.dim(x, 1),
            *aten.min.dim(x, 0),
            *aten.std_mean(x, [1]),
            *aten.var_mean(x, [0], correction=0),
            aten.prod(x, 1),
            torch.ops.prims.var(x, [1], 1.0),
            aten.count_nonzero(x.relu(), 1),
            *(f(x) for f in (aten.max, aten.min, aten.trace)),
            *(f(x, dx=0.5) for f in (aten.trapz, aten.trapezoid, aten.cumulative_trapezoid)),
        ],
        (randn(3, 4) + 0.5,),
    )


@case
def norms_and_distances() -> Case:
    """The orders differ from 2 where they can."""
    return Case(
        lambda x, y: [
            *(f(x, 3, [1]) for f in (aten.norm, aten.linalg_vector_norm)),
            aten.linalg_matrix_norm(x, 1),
            aten.linalg_norm(x, torch.inf),
            aten.norm_except_dim(x, 2, 1),
            *(f(x, y, 1) for f in (aten.dist, aten.cdist, aten.pairwise_distance)),
            aten._cdist_forward(x, y, 3, None),
            aten._euclidean_dist(x, y),
            aten.cosine_similarity(x, y, 0),
            *(f(x, 1) for f in (aten.pdist, aten._pdist_forward)),
        ],
        (randn(3, 4), randn(3, 4)),
    )


@case
def products() -> Case:
    """No matrix but that of the power is square."""

    def model(a: Tensor, b: Tensor, u: Tensor, v: Tensor) -> list[Tensor]:
        scaled = {"beta": 0.5, "alpha": -2}
        m, n = a[0], b[0]
        return [
            *(f(u, a, b, **scaled) for f in (aten.addbmm, aten.baddbmm)),
            aten.addmv(u, n.T, v, **scaled),
            aten.addr(n, v, u, **scaled),
            aten.bilinear(m, n[:2], b, u[:2]),
            *(f([m, n, n.T]) for f in (aten.chain_matmul, aten.linalg_multi_dot)),
            *(f(n, b[1]) for f in (aten.cross, aten.linalg_cross, aten.linalg_vecdot)),
            *(f(v, m[1]) for f in (aten.dot, aten.vdot)),
            *(f(u, v) for f in (aten.outer, aten.ger)),
            *(f(m, a[1, :1]) for f in (aten.inner, aten.kron)),
            *(f(n[:3], 3) for f in (aten.matrix_power, aten.linalg_matrix_power)),
            aten.linalg_matmul(a, n),
            aten.mv(m, v),
            aten.tensordot(a, b, [0, 2], [0, 1]),
            aten.einsum("bij,bjk,k->ib", [a, b, u]),
            aten.einsum("...ii->...", [b[:, :3]]),
        ]

    return Case(model, (randn(2, 2, 4), randn(2, 4, 3), randn(3), randn(4)))


@case
def product_of_bytes() -> Case:
    """The sums do not fit the operands' type."""
    a, b = (integers(-128, 128, *shape, dtype=torch.int8) for shape in ((3, 8), (8, 2)))
    return Case(lambda a, b: aten._int_mm(a, b), (a, b))


@torch.library.custom_op("transformers::grouped_mm_fallback", mutates_args=())
def grouped_mm_fallback(input: Tensor, weight: Tensor, offs: Tensor) -> Tensor:
    """What the package of that name registers: each run of rows meets its own matrix."""
    return torch.cat([x @ w for x, w in zip(input.tensor_split(offs.tolist()), weight)])


grouped_mm_fallback.register_fake(lambda x, w, offs: x.new_empty(len(x), w.size(2)))


@case
def products_by_group() -> Case:
    """The second expert gets no row."""
    return Case(
        lambda x, w, ends: (aten._grouped_mm(x, w, ends), grouped_mm_fallback(x, -w, ends)),
        (randn(5, 8), randn(3, 8, 4), tensor([2, 2, 5], dtype=torch.int32)),
    )


@case
def attention_kernels() -> Case:
    """Those for a GPU cannot run here, so the expected results come from the general operator."""

    def model(q: Tensor, k: Tensor, v: Tensor, bias: Tensor) -> list[Tensor]:
        if not torch.compiler.is_exporting():
            masks = ({"attn_mask": bias}, {"is_causal": True})
            return [F.scaled_dot_product_attention(q, k, v, scale=0.7, **m) for m in masks * 2]
        return [
            aten._scaled_dot_product_efficient_attention(q, k, v, bias, False, scale=0.7)[0],
            aten._scaled_dot_product_flash_attention_for_cpu(q, k, v, 0, True, scale=0.7)[0],
            aten._scaled_dot_product_cudnn_attention(q, k, v, bias, False, scale=0.7)[0],
            aten._scaled_dot_product_flash_attention(q, k, v, 0, True, scale=0.7)[0],
        ]

    return Case(model, (*(randn(1, 2, 3, 8) for _ in range(3)), randn(1, 2, 3, 3)))


@case
def normalisations() -> Case:
    """The statistics, gains and shifts all differ, and epsilon is large enough to matter."""

    def model(x: Tensor, w: Tensor, b: Tensor, mean: Tensor, var: Tensor) -> list[Tensor]:
        cudnn = aten.cudnn_batch_norm if torch.compiler.is_exporting() else aten.native_batch_norm
        with_mode = (
            aten.native_batch_norm,
            aten._native_batch_norm_legit,
            aten._native_batch_norm_legit_functional,
            cudnn,
        )
        without = (aten._batch_norm_no_update, aten._native_batch_norm_legit_no_training)
        return [
            *(f(x, w, b, mean.clone(), var.clone(), False, 0.1, 0.3)[0] for f in with_mode),
            *(f(x, w, b, mean, var, 0.1, 0.3)[0] for f in without),
            aten.instance_norm(x, w, b, None, None, True, 0.1, 0.3, False),
            aten.rms_norm(x.mT, [4], w, 0.3),
            aten._fused_rms_norm(x.mT, [4], b, 0.3)[0],
            aten._weight_norm(x, w.view(1, 4, 1), 1),
            aten._weight_norm_interface(x, w[:2].view(2, 1, 1), 0)[0],
        ]

    return Case(model, (randn(2, 4, 3), randn(4), randn(4), randn(4), torch.rand(4)))


@case
def convolutions() -> Case:
    """Strides and margins differ between the axes."""

    def model(x: Tensor, w: Tensor) -> list[Tensor]:
        window = ([2, 3], [1, 1], [1, 0], [2, 1])
        return [
            aten._convolution(x, w, None, [2, 1], [0, 1], [1, 1], False, [0, 0], 1, *[False] * 4),
            aten._convolution_mode(x, w, None, [1, 1], "same", [1, 1], 1),
            aten.conv_transpose1d(x[:, :, 0], w[:, :, 0], None, [2], [1], [1]),
            aten.conv_transpose3d(x[:, :, None], w[:, :, None], None, [1, 2, 1]),
            aten.col2im(aten.im2col(x, *window), [4, 5], *window),
        ]

    return Case(model, (randn(1, 2, 4, 5), randn(2, 2, 2, 3)))


@case
def pools() -> Case:
    """The adaptive windows overlap."""

    def model(x: Tensor) -> list[Tensor]:
        image, line = x[:, :, 0], x[:, :, 0, 0]
        flat, solid = aten.max_pool2d_with_indices(image, 2), aten.max_pool3d_with_indices(x, 2)
        return [
            *(f(line, [3]) for f in (aten.adaptive_avg_pool1d, aten.avg_pool1d, aten.max_pool1d)),
            aten._adaptive_avg_pool2d(image, [3, 2]),
            *(f(x, [1, 3, 2]) for f in (aten.adaptive_avg_pool3d, aten._adaptive_avg_pool3d)),
            *aten.adaptive_max_pool1d(line, [3]),
            *aten.adaptive_max_pool2d(image, [3, 2]),
            *aten.adaptive_max_pool3d(x, [1, 3, 2]),
            *aten.max_pool1d_with_indices(line, [3], [2]),
            aten.max_unpool2d(*flat, [4, 5]),
            aten.max_unpool3d(*solid, [2, 4, 5], [2, 2, 2], [0, 0, 0]),
        ]

    return Case(model, (randn(1, 2, 2, 4, 5),))


@case
def resizes() -> Case:
    """One axis grows and another shrinks, by no whole factor."""

    def model(x: Tensor) -> list[Tensor]:
        image, line = x[:, :, 0], x[:, :, 0, 0]
        filtered = (aten._upsample_bicubic2d_aa, aten._upsample_bilinear2d_aa)
        return [
            *(f(line, [7]) for f in (aten.upsample_nearest1d, aten._upsample_nearest_exact1d)),
            *(f(image, [7, 3]) for f in (aten.upsample_nearest2d, aten._upsample_nearest_exact2d)),
            *(f(x, [3, 7, 3]) for f in (aten.upsample_nearest3d, aten._upsample_nearest_exact3d)),
            aten.upsample_linear1d(line, [7], True),
            *(f(image, [7, 3], False) for f in (aten.upsample_bicubic2d, *filtered)),
            aten.upsample_trilinear3d(x, [3, 7, 3], False),
        ]

    return Case(model, (randn(1, 2, 2, 4, 5),))


@case
def sampling() -> Case:
    """Some points lie outside the image."""

    def model(x: Tensor, theta: Tensor) -> list[Tensor]:
        flat = aten.affine_grid_generator(theta[:, :2, :3], [1, 2, 3, 2], False)
        solid = aten.affine_grid_generator(theta, [1, 2, 2, 3, 2], True)
        return [
            aten.grid_sampler(x[:, :, 0], flat, 0, 1, True),
            aten.grid_sampler_2d(x[:, :, 0], flat, 0, 2, False),
            aten.grid_sampler_3d(x, solid, 0, 0, False),
        ]

    return Case(model, (randn(1, 2, 2, 4, 5), 0.6 * randn(1, 3, 4)))


@case
def recurrent_cells() -> Case:
    """Each starts from a state that is not zero."""
    model = net(
        lambda m, x, h: (
            *(cell(x, h) for cell in (m.gru, m.tanh, m.relu)),
            m.lstm(x, (h, -h)),
            *(layer(x[None], h[None])[0] for layer in (m.tanh_layer, m.relu_layer)),
        ),
        gru=nn.GRUCell(3, 4),
        lstm=nn.LSTMCell(3, 4),
        tanh=nn.RNNCell(3, 4),
        relu=nn.RNNCell(3, 4, nonlinearity="relu"),
        tanh_layer=nn.RNN(3, 4),
        relu_layer=nn.RNN(3, 4, nonlinearity="relu"),
    )
    return Case(model, (randn(2, 3), randn(2, 4)))


@case
def grids() -> Case:
    """Each row has a grid of its own, and some numbers lie beyond it."""

    def model(x: Tensor, scales: Tensor, zeros: Tensor) -> list[Tensor]:
        return [
            aten.fake_quantize_per_channel_affine(x, scales, zeros, 0, -8, 7),
            aten.fake_quantize_per_channel_affine_cachemask(x, scales, zeros, 0, 0, 15)[0],
            aten.fake_quantize_per_tensor_affine_cachemask(x, 0.125, 2, -8, 7)[0],
            Q.quantize_per_channel(x, scales, zeros.long(), 0, 0, 255, torch.uint8),
        ]

    return Case(model, (randn(2, 9), tensor([0.125, 0.3]), tensor([1, 3], dtype=torch.int32)))


@case
def chosen_grid() -> Case:
    """The scale is a float64, as in dynamic quantisation."""

    def model(x: Tensor) -> tuple[Tensor, Tensor]:
        scale, zero = Q.choose_qparams.tensor(x, -128, 127, 1e-6, torch.int8)
        return scale.float(), zero

    return Case(model, (randn(9) + 0.5,))


@case
def losses() -> Case:
    """Classes have weights, and one of them is ignored."""

    def model(x: Tensor, y: Tensor, labels: Tensor, w: Tensor) -> list[Tensor]:
        image, pixels = x.T.reshape(1, 3, 2, 2), labels.view(1, 2, 2)
        return [
            *(f(x, y, 2) for f in (aten.l1_loss, aten.mse_loss)),
            *(f(x, y, 1, 0.6) for f in (aten.huber_loss, aten.smooth_l1_loss)),
            aten.binary_cross_entropy(x.sigmoid(), y, w),
            aten.binary_cross_entropy_with_logits(x, y, w, w + 1),
            *(f(x, labels, w, 1, 1) for f in (aten.nll_loss, aten.nll_loss_nd)),
            aten.nll_loss_forward(x, labels, w, 2, 1)[0],
            aten.nll_loss2d(image, pixels, w, 1, 1),
            aten.nll_loss2d_forward(image, pixels, w, 0, 1)[0],
            aten.multilabel_margin_loss_forward(x[0], labels[:3] - 1, 1)[0],
        ]

    return Case(model, (randn(4, 3), torch.rand(4, 3), tensor([2, 1, 0, 2]), torch.rand(3)))
