"""Scatters, searches, sorts and experts at sizes where they must not compare all pairs."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, inf, nan, randn, tensor

from casekit import Case, case
from parts import integers, net, size, weight

AUTO = torch.export.Dim.AUTO
REDUCTIONS = ("sum", "prod", "mean", "amax", "amin")


def with_extremes(*shape: int) -> Tensor:
    """Has repeats, both zeros, both infinities and NaN."""
    extremes = tensor([nan, inf, -inf, 0, -0.0, 1, 1, 1])[integers(0, 8, *shape)]
    return torch.where(torch.rand(shape) < 0.2, extremes, randn(shape))


def huge(*shape: int) -> Tensor:
    """Has repeats, and neighbors that no float tells apart."""
    return (
        integers(-3, 4, *shape) * 2**55 + integers(-2, 3, *shape) * 2**30 + integers(0, 3, *shape)
    )


def at_sizes(model: Callable[..., Any], draw: Callable[[int], Any], dynamic: Any, *sizes: int):
    """Exported at the first of the sizes."""
    return Case(model, draw(sizes[0]), dynamic, [draw(n) for n in sizes[1:]])


@case
def repetition_penalty() -> Case:
    """Tokens that were seen twice are penalised once."""
    inputs = (randn(1, 49152), integers(0, 49152, 1, 2048))
    return Case(
        lambda x, seen: x.scatter(1, seen, x.gather(1, seen) / 1.2), inputs, max_bytes=60_000
    )


@case
def the_last_write_wins() -> Case:
    """Along each axis, and a zero keeps its sign."""

    def model(x: Tensor, at: Tensor, source: Tensor) -> list[Tensor]:
        written = [x.scatter(axis, at, source) for axis in (0, 1)]
        return [*written, 1 / written[1] > 0]

    return Case(
        model, (with_extremes(40, 50, 2), integers(0, 40, 40, 50, 2), with_extremes(40, 50, 2))
    )


@case
def every_reduction() -> Case:
    """A NaN or an infinity stays with its own target."""

    def model(x: Tensor, at: Tensor, source: Tensor) -> list[Tensor]:
        kept = [x.scatter_reduce(1, at, source, kind) for kind in REDUCTIONS]
        return [*kept, x.scatter_reduce(1, at, source, "amin", include_self=False)]

    return Case(model, (randn(2, 60), integers(0, 60, 2, 90), with_extremes(2, 90)))


@case
def scatters_of_other_types() -> Case:
    """int64 stays exact, and bytes wrap."""

    def model(x: Tensor, at: Tensor, source: Tensor) -> list[Tensor]:
        return [
            x.scatter(0, at, source),
            x.scatter_add(0, at, source),
            x.scatter_reduce(0, at, source, "amax"),
            (x % 256).byte().scatter_add(0, at, (source % 256).byte()),
            (x > 0).scatter(0, at, source > 0),
            (x > 0).scatter_add(0, at, source > 0),
        ]

    return Case(model, (huge(50), integers(0, 50, 70), huge(70)))


@case
def writes_of_whole_rows() -> Case:
    """Indices that repeat along some axes are sorted once."""

    def model(x: Tensor, at: Tensor, each: Tensor, source: Tensor) -> list[Tensor]:
        return [
            x.index_add(1, at, source, alpha=2),
            x.index_fill(1, at, 7),
            x.index_reduce(1, at, source, "amax"),
            x.scatter(1, each[..., None].expand(-1, -1, 3), source),
            x.scatter_add(1, each.T[None].expand(2, -1, -1)[..., :1].expand(-1, -1, 3), source),
            x[0].index_put((at, at % 3), source[0, :, 0], accumulate=True),
        ]

    inputs = (randn(2, 50, 3), integers(0, 50, 60), integers(0, 50, 2, 60), randn(2, 60, 3))
    return Case(model, inputs)


@case
def scatter_with_a_dynamic_batch() -> Case:
    """Each line is sorted on its own."""
    return at_sizes(
        lambda x, at, source: (x.scatter(1, at, source), x.scatter_add(1, at, source)),
        lambda n: (randn(n, 400), integers(0, 400, n, 300), randn(n, 300)),
        ({0: AUTO},) * 3,
        *(2, 3),
    )


@case
def scatter_of_any_number_of_writes() -> Case:
    """The range allows none."""
    writes = {0: size("writes", min=0, max=300)}
    return at_sizes(
        lambda x, at, source: (x.scatter(0, at, source), x.scatter_add(0, at, source)),
        lambda n: (randn(200), integers(0, 200, n), randn(n)),
        (None, writes, writes),
        *(20, 1, 300),
    )


@case
def run_of_writes_into_a_cache() -> Case:
    """Neighboring positions need no sort."""
    return Case(
        lambda cache, keys, start: cache.index_copy(0, start + torch.arange(keys.size(0)), keys),
        (randn(600, 2), randn(5, 2), tensor(7)),
        (None, {0: size("tokens")}, None),
        [(randn(600, 2), randn(400, 2), tensor(200))],
        forms=("plain",),  # PyTorch's decomposition lets a position count from the end.
        max_bytes=20_000,
    )


@case
def unpooling_and_histogram() -> Case:
    """Both are scatters."""

    def model(x: Tensor) -> list[Tensor]:
        pooled, at = F.max_pool2d(x, 2, return_indices=True)
        return [F.max_unpool2d(pooled, at, 2), torch.histc(x, 50, -2, 2)]

    return Case(model, (randn(1, 2, 20, 24),))


@case
def many_bags() -> Case:
    """Some are empty, or hold only padding."""

    def model(table: Tensor, ids: Tensor, offsets: Tensor) -> list[Tensor]:
        modes = ("sum", "mean", "max")
        return [F.embedding_bag(ids, table, offsets, mode=mode, padding_idx=2) for mode in modes]

    offsets = F.pad(integers(0, 120, 49).sort()[0], (1, 0))
    return Case(model, (randn(9, 3), integers(0, 9, 120), offsets))


@case
def fold_of_an_image() -> Case:
    """The file holds no table of positions. PyTorch's decomposition would bring one of its own."""
    model = torch.nn.Fold((64, 64), 3, padding=1)
    return Case(model, (randn(1, 36, 64 * 64),), max_bytes=30_000, forms=("plain",))


@case
def folds_of_every_geometry() -> Case:
    """Gaps between patches, dilation, a remainder, and a kernel with more taps than windows."""
    geometries = [
        ((11, 13), (3, 2), (1, 1), (0, 1), (2, 3)),
        ((11, 13), (2, 3), (3, 2), (2, 0), (2, 1)),
        ((9, 8), (8, 7), (1, 1), (0, 0), (1, 2)),
        ((8, 9), (4, 4), (1, 1), (0, 0), (4, 4)),
    ]
    columns = [with_extremes(*F.unfold(randn(2, 2, *g[0]), *g[1:]).shape) for g in geometries]
    return Case(lambda xs: [F.fold(x, *g) for x, g in zip(xs, geometries, strict=True)], (columns,))


@case
def overlap_add_of_any_length() -> Case:
    """Frames of sound are joined."""
    return at_sizes(
        lambda x: F.fold(x, (1, (x.size(2) - 1) * 3 + 8), (1, 8), stride=(1, 3)),
        lambda n: (randn(2, 8, n),),
        ({2: AUTO},),
        *(5, 2, 40),
    )


@case
def search_among_extremes() -> Case:
    """A line that ends in NaN misleads the search as it does PyTorch's."""

    def model(lines: Tensor, x: Tensor, mixed: Tensor, sorter: Tensor) -> list[Tensor]:
        return [
            torch.searchsorted(lines, x),
            torch.searchsorted(lines, x, right=True, out_int32=True),
            torch.searchsorted(mixed, x, sorter=sorter),
            torch.searchsorted(lines[0, -7:].contiguous(), x),
        ]

    mixed = with_extremes(3, 100)
    lines, sorter = mixed.sort()
    return Case(model, (lines, with_extremes(3, 40), mixed, sorter))


@case
def search_in_any_length() -> Case:
    """Integers that no float holds, among any number of them."""
    return at_sizes(
        lambda line, x: torch.searchsorted(line, x, right=True),
        lambda n: (huge(n).sort()[0], huge(2, 30)),
        ({0: AUTO}, None),
        *(9, 2, 1000),
    )


@case
def long_search_and_membership() -> Case:
    """All pairs would be 900 million."""

    def model(line: Tensor, x: Tensor) -> list[Tensor]:
        return [torch.bucketize(x, line), torch.isin(x, line)]

    return Case(
        model, (integers(0, 50_000, 30_000).sort()[0].float(), integers(0, 50_000, 30_000).float())
    )


@case
def membership_of_extremes() -> Case:
    """NaN is in no set."""
    return Case(
        lambda x, y, i, j: (
            torch.isin(x, y),
            torch.isin(x, y.abs() + 1),
            torch.isin(i, j, invert=True),
        ),
        (with_extremes(4, 20), with_extremes(90), huge(60), huge(50)),
    )


@case
def top_100_with_a_dynamic_batch() -> Case:
    """The file holds no table as long as the vocabulary."""
    inputs = [(torch.stack([torch.randperm(20_000) for _ in range(n)]).float(),) for n in (2, 3)]
    return Case(lambda x: x.topk(100), inputs[0], ({0: AUTO},), inputs[1:], max_bytes=250_000)


@case
def stable_sort_with_a_dynamic_batch() -> Case:
    """Equal elements keep their order, along an axis that is no power of two."""
    return at_sizes(
        lambda x: x.sort(dim=0, stable=True),
        lambda n: (with_extremes(1100, n),),
        ({1: AUTO},),
        2,
        3,
    )


@case
def sort_of_any_length() -> Case:
    """The length has no bound."""
    return at_sizes(
        lambda x: x.sort(stable=True, descending=True),
        lambda n: (with_extremes(2, n),),
        ({1: AUTO},),
        *(9, 2, 3000),
    )


@case
def ranks_in_a_dynamic_length() -> Case:
    """int64 stays exact, and the smallest 70 are found in runs."""
    length = size("length", min=70, max=300)
    return at_sizes(
        lambda i, x: (*i.sort(stable=True), *x.topk(70, largest=False)),
        lambda n: (huge(n), randn(2, n)),
        ({0: length}, {1: length}),
        *(100, 70, 300),
    )


def _experts(count: int) -> torch.nn.Module:
    """They are stored as transformers stores them."""

    def forward(self: Any, x: Tensor, chosen: Tensor) -> Tensor:
        ends = (chosen[:, None] <= torch.arange(count)).sum(0).int()
        return torch._grouped_mm(x, self.experts.mT, offs=ends)

    return net(forward, experts=weight(count, 12, 8))


@case
def experts_for_one_token() -> Case:
    """Two of sixteen run."""
    more = [(randn(2, 8), tensor(chosen)) for chosen in ([0, 15], [7, 7])]
    inputs = (randn(2, 8), tensor([3, 11]))
    return Case(_experts(16), inputs, None, more, at_most={"FULLY_CONNECTED": 0, "BATCH_MATMUL": 1})


@case
def experts_for_many_tokens() -> Case:
    """The tiles suffice however the rows are shared out."""
    routes = [integers(0, 8, 41), tensor([5] * 41), tensor([*range(7), *[7] * 34])]
    runs = [(randn(41, 8), route) for route in routes]
    return Case(_experts(8), runs[0], None, runs[1:], at_most={"BATCH_MATMUL": 1})


@case
def experts_for_any_number_of_tokens() -> Case:
    """One file serves the prompt and each later token."""
    rows = ({0: AUTO},) * 2
    return at_sizes(_experts(8), lambda n: (randn(n, 8), integers(0, 8, n)), rows, 5, 2, 9, 100)
