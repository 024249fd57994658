"""Tensors whose size depends on data. Most cases also run with everything and nothing selected.

What is not selected holds NaN, infinities or wild indices, so that padding shows if it leaks.
"""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from functorch.experimental import control_flow
from torch import Tensor, nn, randn, tensor

from casekit import TARGETS, Case, case
from parts import integers, net, size, trained

SOME = tensor([0, 1, 1, 0, 1, 0, 0, 1, 1]).bool()
ONE = torch.arange(9) == 6
ALL = torch.ones(9, dtype=torch.bool)


def rows(mask: Tensor, *shape: int) -> tuple[Tensor, Tensor]:
    """A row for each element of the mask, and the mask."""
    x = randn(len(mask), *shape)
    x[~mask] = tensor([torch.nan, torch.inf, -1e30]).repeat(x.numel())[: x[~mask].numel()].view_as(x[~mask])
    return x, mask


def selecting(model: Callable[..., Any], *shape: int, least: int = 0, **fields: Any) -> Case:
    """`model(x, mask)` on masks that select at least `least` of nine rows."""
    others = [rows(mask, *shape) for mask in (ALL, ONE, ~ALL) if mask.sum() >= least]
    return Case(model, rows(SOME, *shape), more_inputs=others, **fields)


@case
def sums_of_a_selection() -> Case:
    """Padding counts in no sum, product, mean or quantifier."""

    def forward(x, mask):
        y = x[mask]
        count = torch.full((), y.shape[0]) + y.numel()
        return y.sum(0), y.exp().sum(), y.prod(0), y.mean(0), y.sum(1).mean(), (y > 1).any(), (y < 2).all(0), count

    return selecting(forward, 3)


@case
def statistics_of_a_selection() -> Case:
    """Formulas that use the count, or a largest element."""

    def forward(x, mask):
        y = x[mask]
        torch._check(y.shape[0] > 0)  # PyTorch asks, for logsumexp.
        return y.var(0), y.std(), y.norm(), y.logsumexp(0), y.softmax(0).amax(0), y.log_softmax(0).sum(0)

    return selecting(forward, 3, least=2)


@case
def extremes_of_a_selection() -> Case:
    """Floats and integers, with their positions."""

    def forward(x, mask):
        y = x[mask]
        whole = (3 * y).long()
        return *y.max(0), y.min(), y.argmin(), y.T.argmax(), whole.amax(0), *whole.min(0), y[0], y[-1]

    return selecting(forward, 3, least=1)


@case
def sorted_selection() -> Case:
    """Padding sorts last, also behind ties, infinities and NaN."""

    def forward(x, mask):
        y = x[mask]
        whole = y.nan_to_num(0, 9, -9).int()
        down = y.sort(descending=True, stable=True)
        return *y.sort(stable=True), *down, whole.sort(stable=True)[1], whole.sort(descending=True)[0]

    x = tensor([5, -torch.inf, 2, 0, torch.nan, 7, 1, 2, torch.inf])
    others = [(x, ALL), (x, ~ALL), (x, ~SOME)]
    return Case(forward, (x, SOME), more_inputs=others, padded=dict.fromkeys(range(6), 9))


@case
def best_of_a_selection() -> Case:
    """A fixed number of elements, and as many as there are."""

    def forward(x, mask):
        y = x[mask]
        return *y.topk(2), y.topk(torch.sym_min(3, y.shape[0]), largest=False)[0].sum(), y.median()

    return selecting(forward, least=2)


@case
def slices_of_a_selection() -> Case:
    """Each slice has a bound of its own."""

    def forward(x, mask):
        y = x[mask]
        return y[:4], y[1:], y[-3:], y[:-1], y[::2], y.flip(0), y[:, 1], y.cumsum(0)

    return selecting(forward, 2, padded=dict(enumerate([4, 8, 3, 8, 5, 9, 9, 9])))


@case
def reshaped_selection() -> Case:
    """The selected axis is merged as the outer one, as the inner one, and with itself."""

    def forward(x, mask):
        y = x[mask]
        return y.flatten(), y.T.flatten(), y.view(-1, 2), (y[:, :1] * y[:, 1]).flatten(), y.repeat(2, 1)

    return selecting(forward, 4, padded=dict(enumerate([36, 36, 18, 81, 18])))


@case
def joined_selections() -> Case:
    """Along the selected axis the gaps close."""

    def forward(x, mask):
        y = x[mask]
        positive = y[y[:, 0] > 0]
        ones = torch.ones(2, 2)
        beside = torch.cat([y, x[mask][:, :1], torch.zeros_like(y)], 1)
        return torch.cat([y, ones, positive]), torch.cat([ones, y]), beside, torch.stack([y, -y], 1), F.pad(y, (1, 0, 2, 1), value=3)

    return selecting(forward, 2, padded=dict(enumerate([20, 11, 9, 9, 12])))


@case
def selection_padded_by_hand() -> Case:
    """A selection is written to the front of a tensor, or padded to a fixed size."""

    def forward(x, mask):
        y = x[mask][:6]
        out = torch.full((6, 2), -1.0)
        out[: y.shape[0]] = y
        return out, F.pad(y, (0, 0, 0, 6 - y.shape[0]))

    return selecting(forward, 2)


@case
def writes_to_a_selection() -> Case:
    """Views of a selection share its memory, and the source does not."""

    def forward(x, mask):
        y = x[mask]
        y[:, ::2].clamp_(min=0)
        y[:, 1] -= y[:, 3]
        y.reshape(-1).mul_(2)
        y[y > 1] = 7.0
        return y, x[mask].sum()

    return selecting(forward, 4, padded={0: 9})


@case
def selected_indices() -> Case:
    """Indices that were not selected may be out of range, and divisors 0."""

    def forward(table, ids, mask):
        chosen = ids[mask]
        zeros = torch.zeros(5)
        return (
            table[chosen].sum(0),
            table[:, 0].gather(0, chosen).sum(),
            zeros.index_fill(0, chosen, 1),
            zeros.index_add(0, chosen, table[chosen, 1]),
            table.index_put((chosen,), table[chosen] * 2),
            (100 // chosen).sum(),
            (chosen % mask.sum()).sum(),
        )

    def inputs(mask):
        return randn(5, 2), integers(1, 5, 9).where(mask, tensor([0, 99, -99]).repeat(3)), mask

    return Case(forward, inputs(SOME), more_inputs=[inputs(ALL), inputs(~ALL)])


@case
def nonzero_and_its_kin() -> Case:
    """Coordinates as rows and as a tuple, and the elements at them."""

    def forward(x):
        mask = x > 0
        rows, _, columns = torch.where(mask)
        by_tuple = x[x.relu().nonzero(as_tuple=True)]
        return mask.nonzero(), torch.argwhere(x[0, 0].relu()), rows * 4 + columns, by_tuple, x.masked_select(mask[0, 0]), x[mask[..., 0]]

    others = [(torch.ones(2, 3, 4),), (-torch.ones(2, 3, 4),)]
    padded = dict(enumerate([24, 4, 24, 24, 24, 6]))
    return Case(forward, (randn(2, 3, 4),), more_inputs=others, padded=padded)


@case
def nonzero_static() -> Case:
    """Fewer rows than there are elements, and more."""

    def forward(x):
        return (
            torch.nonzero_static(x > 0, size=4),
            torch.nonzero_static(x.relu(), size=15, fill_value=7),
            torch.nonzero_static(x[0] > 0, size=2, fill_value=0),
        )

    return Case(forward, (randn(3, 4),), more_inputs=[(-torch.ones(3, 4),), (torch.ones(3, 4),)])


@case
def masks_beside_other_indices() -> Case:
    """A mask is the indices of its set elements."""

    def forward(x, mask):
        y = x.clone()
        y[mask, :, tensor([1])] = 5.0
        y[mask, 0] = x[mask, 1].flip(0)
        return x[mask, :, tensor([2])], x[mask, tensor([[0], [1]])].sum(1), y[mask]

    return selecting(forward, 2, 3, padded={0: 9, 2: 9})


@case
def write_under_another_mask() -> Case:
    """What one mask selects goes where another is set."""

    def forward(x, mask):
        y = torch.zeros_like(x)
        y[mask.flip(0)] = x[mask].cumsum(0)
        return y

    return selecting(forward, 2)


@case
def layers_on_a_selection() -> Case:
    """Selected rows are a batch."""
    image = nn.Sequential(nn.Conv2d(2, 4, 3, padding=1), trained(nn.BatchNorm2d(4)), nn.ReLU(), nn.MaxPool2d(2))
    head = nn.Sequential(nn.Flatten(), nn.Linear(16, 5), trained(nn.LayerNorm(5)), nn.Dropout(), nn.Softmax(1))

    def forward(m, x, mask):
        y = x[mask]
        torch._check(y.shape[0] > 0)  # PyTorch asks, for the batch norm.
        return m.head(m.image(y))

    return selecting(net(forward, image=image, head=head), 2, 4, 4, least=1, padded={0: 9})


@case
def products_over_a_selection() -> Case:
    """Padding is no term of a product, and no key of attention."""

    def forward(x, mask):
        y = x[mask]
        heads = y[None, None]
        return F.scaled_dot_product_attention(heads, heads, heads)[0, 0], y.T @ y, (y @ y.T).sum()

    return selecting(forward, 4, least=1, padded={0: 9})


@case
def selection_from_a_dynamic_size() -> Case:
    """The bound is that of each run."""

    def forward(x, mask):
        y = x[mask]
        again = y[y[:, 0] > 0]
        return y[:5].sum(0), again.mean(0), torch.cat([again, y]).cumsum(0).sum(0), torch.nonzero_static(mask, size=6)

    others = [rows(SOME[:3], 2), rows(SOME.repeat(4), 2), rows(~ALL, 2)]
    return Case(forward, rows(SOME, 2), ({0: size("n")}, {0: size("n")}), others)


@case
def slices_that_a_number_ends() -> Case:
    """A slice is at most as long as its axis."""

    def forward(x, ends):
        first, last = ends.tolist()
        return x[:last], x[first:last:2].sum(0), x[first:].mean(0)

    others = [(randn(7, 2), tensor(ends)) for ends in ([0, 99], [5, 2], [-3, -1])]
    return Case(forward, (randn(7, 2), tensor([1, 5])), more_inputs=others, padded={0: 7})


@case
def distinct_elements() -> Case:
    """There are at most as many as elements."""

    def forward(x):
        values, inverse, counts = x.unique(return_inverse=True, return_counts=True)
        runs, lengths = x.flatten().unique_consecutive(return_counts=True)
        return values, counts, runs, lengths, torch.ops.aten._unique(x.float())[0], inverse

    others = [(torch.full((2, 5), 3),), (torch.randperm(10).view(2, 5),)]
    return Case(forward, (integers(-1, 3, 2, 5),), more_inputs=others, padded=dict.fromkeys(range(5), 10))


@case
def check_tightens_the_bound() -> Case:
    """`torch._check` makes the padding shorter, or the size fixed."""

    def forward(x, mask):
        few, exact = x[mask], x[~mask]
        torch._check(few.shape[0] <= 6)
        torch._check(exact.shape[0] == 4)
        return few, exact

    return Case(forward, (randn(9, 2), SOME), padded={0: 6})


@case
def selection_in_a_branch() -> Case:
    """Each branch has a count of its own."""

    def forward(x):
        return torch.cond(x.sum() > 0, lambda y: y[y > 0].mean(), lambda y: y[y < 0].mean(), (x,))

    x = randn(3, 6)
    return Case(forward, (x,), more_inputs=[(-x,)])


@case
def selection_in_each_step() -> Case:
    """Each step of a loop selects anew."""

    def step(row):
        chosen = row[row > 0]
        return (chosen * torch.arange(chosen.shape[0])).sum()

    return Case(lambda x: control_flow.map(step, x), (randn(4, 6),))


@case
def window_over_a_selection() -> Case:
    """A window would reach the padding, so it is refused or right."""
    return selecting(lambda x, mask: F.pad(x[mask][None], (1, 1), "replicate").sum(), least=1, may_refuse=TARGETS)
