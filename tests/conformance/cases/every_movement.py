"""Every name of an operator that makes, moves or picks elements, each called once."""

import torch
from torch import Tensor, randn, tensor

from casekit import Case, case

aten = torch.ops.aten


@case
def views() -> Case:
    """Unequal extents show each axis that goes astray."""

    def model(x: Tensor, m: Tensor, v: Tensor) -> list[Tensor]:
        same = "alias conj conj_physical positive real resolve_conj resolve_neg lift_fresh"
        return [
            *(getattr(aten, name)(v + i) for i, name in enumerate(same.split())),
            *(f(x) for f in (aten.adjoint, aten.mH, aten.mT, aten.ravel)),
            *(f(m) for f in (aten.matrix_H, aten.numpy_T)),
            *(f(x, 0, 2) for f in (aten.moveaxis, aten.movedim, aten.swapaxes, aten.swapdims)),
            *(f(v[0]) for f in (aten.atleast_1d, aten.atleast_2d, aten.atleast_3d)),
            *aten.atleast_1d.Sequence([v[1], m]),
            *aten.atleast_2d.Sequence([v, x]),
            *aten.atleast_3d.Sequence([v, m]),
            *aten.broadcast_tensors([v, m[:, :1]]),
            *aten.meshgrid([v, m[:, 0]], indexing="xy"),
            aten.broadcast_to(v, [2, 4]),
            aten.expand_as(m, x),
            *(f(m, m.T) for f in (aten.reshape_as, aten.view_as)),
            aten._reshape_alias(m, [2, 6], [6, 1]),
            aten._unsafe_view(m, [6, 2]),
            aten.type_as(9 * v, m.int()),
            aten._to_copy(9 * v, dtype=torch.int64),
            torch.ops.prims.convert_element_type(7 * v, torch.int32),
        ]

    return Case(model, (randn(2, 3, 4), randn(3, 4), randn(4)))


@case
def slices_and_splits() -> Case:
    """Pieces are of unequal lengths where they can be."""
    return Case(
        lambda x, m: [
            *aten.vsplit(x, 2),
            *aten.hsplit(x, [1]),
            *aten.dsplit(x, [1, 4]),
            *aten.tensor_split(x, 3, 2),
            *aten.unsafe_chunk(x, 2, 2),
            *aten.unsafe_split(x, 2, 1),
            *aten.split(x, 4, 2),
            *aten.unsafe_split_with_sizes(x, [2, 3], 2),
            *aten.unbind(x, 1),
            aten.unfold(x, 2, 3, 2),
            aten.linalg_diagonal(x, offset=1),
            aten.select_scatter(x, m, 0, 1),
            aten.slice_scatter(m, x[0, :, :2], 1, 1, 5, 2),
            aten.diagonal_scatter(m, x[0, 0, :2], -1),
            aten.as_strided_scatter(m, x[0, :2, :2], [2, 2], [6, 2], 1),
        ],
        (randn(2, 3, 5), randn(3, 5)),
    )


@case
def new_tensors() -> Case:
    """What is made empty is overwritten before it is read."""

    def model(x: Tensor) -> list[Tensor]:
        empties = [
            aten.empty([3, 4]),
            aten.empty_like(x),
            aten.empty_permuted([3, 4], [1, 0]),
            aten.empty_strided([3, 4], [1, 3]),
            aten.new_empty(x, [3, 4]),
            aten.new_empty_strided(x, [3, 4], [1, 3]),
        ]
        return [
            *(empty.copy_(x + i) for i, empty in enumerate(empties)),
            *(f(x) + x for f in (aten.zero, aten.zeros_like, aten.ones_like)),
            *(f(x, [4]) + x for f in (aten.new_zeros, aten.new_ones)),
            *(f(4) * x for f in (aten.hann_window, aten.hamming_window)),
            aten.new_full(x, [2], 1.5),
            aten.fill(x, 2.5),
            aten.fill_diagonal_(x.clone(), 7),
            aten.eye(3, 4) * x,
            aten.linspace(-1, 2, 4) * x,
            aten.logspace(-1, 2, 4, 3) * x,
            aten.one_hot(x.argmax(1), 5),
            aten.tril_indices(3, 4, 1),
            aten.scalar_tensor(3) * x,
        ]

    return Case(model, (randn(3, 4),))


@case
def joins_and_rearrangements() -> Case:
    """Vectors and matrices are joined along different axes."""

    def model(image: Tensor, m: Tensor, v: Tensor) -> list[Tensor]:
        stacks = (aten.column_stack, aten.dstack, aten.hstack, aten.row_stack, aten.vstack)
        return [
            *(f([x, -x]) for f in stacks for x in (m, v)),
            *(f([m, -m], 1) for f in (aten.concat, aten.concatenate)),
            *(f(image, 2) for f in (aten.channel_shuffle, aten.native_channel_shuffle)),
            *(f(image, 2) for f in (aten.pixel_shuffle, aten.pixel_unshuffle)),
            *(f(m, 1) for f in (aten.diag, aten.diag_embed, aten.diagflat)),
            *(f(m) for f in (aten.fliplr, aten.flipud, aten.rot90)),
            aten.repeat_interleave(m, 2, 1),
            aten.tile(m, [2]),
            aten.block_diag([m, v]),
            aten.cartesian_prod([v, m[:, 0]]),
        ]

    return Case(model, (randn(1, 8, 2, 4), randn(2, 3), randn(3)))


@case
def pads() -> Case:
    """No two margins of an axis are equal."""
    return Case(
        lambda x: [
            aten.constant_pad_nd(x, [1, -1], 0.5),
            aten._pad_circular(x, [1, 2, 0, 1]),
            *(f(x[0], [1, 2]) for f in (aten.reflection_pad1d, aten.replication_pad1d)),
            *(f(x, [1, 2, 2, 0]) for f in (aten.reflection_pad2d, aten.replication_pad2d)),
            *(f(x, [1, 2, 2, 0, 0, 1]) for f in (aten.reflection_pad3d, aten.replication_pad3d)),
        ],
        (randn(1, 2, 3, 4),),
    )


@case
def reads_by_index() -> Case:
    """Indices repeat and are out of order."""

    def model(x: Tensor, i: Tensor, offsets: Tensor) -> list[Tensor]:
        bags = (aten.embedding_bag, aten._embedding_bag, aten._embedding_bag_forward_only)
        return [
            aten.index_select(x, 1, i),
            aten._unsafe_index(x, [None, i]),
            aten.take(x, 5 * i),
            aten.take_along_dim(x, i[:, None], 1),
            *(f(x, i, offsets, False, mode)[0] for mode, f in enumerate(bags)),
            aten.embedding_renorm(x, i, 1.5, 2),
        ]

    return Case(model, (randn(4, 3), tensor([2, 0, 2, 1]), tensor([0, 1])))


@case
def writes_by_index() -> Case:
    """Only the writes that combine repeat an index."""

    def model(x: Tensor, rows: Tensor, once: Tensor, twice: Tensor) -> list[Tensor]:
        spread = twice[:, None].expand(3, 2)
        return [
            aten.index_fill(x, 0, twice, -3),
            aten.index_copy(x, 0, once, rows),
            aten.index_add(x, 0, twice, rows, alpha=2),
            aten.index_reduce(x, 0, twice, rows, "prod"),
            aten._index_put_impl_(x.clone(), [once], rows),
            aten._unsafe_index_put(x, [twice], rows, True),
            aten.put(x, 2 * once, rows[:, 0]),
            aten.masked_scatter(x, x > 0, rows.repeat(2, 1)),
            aten.scatter_reduce(x, 0, spread, rows, "amax"),
            aten.scatter_reduce(x, 0, spread, rows, "mean", include_self=False),
        ]

    return Case(model, (randn(4, 2), randn(3, 2), tensor([3, 0, 1]), tensor([2, 0, 2])))


@case
def sorting_and_searching() -> Case:
    """The rows are of even length, so the median is the lower of two."""

    def model(x: Tensor, edges: Tensor) -> list[Tensor]:
        return [
            aten.argsort(x, 1, True),
            aten.msort(x),
            *aten.cummax(x, 1),
            *aten.cummin(x, 1),
            aten.cumprod(x, 1),
            *aten.kthvalue(x, 2),
            aten.median(x),
            *aten.median.dim(x, 1),
            aten.bucketize(x.round(), edges),
            aten.searchsorted(edges, x.round(), right=True),
            aten.isin(x.round(), edges),
        ]

    return Case(model, (randn(3, 6), tensor([-1, 0.5, 1])))
