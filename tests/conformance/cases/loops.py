"""Loops that stay loops: `while_loop`, and long or dynamic scans and recurrent layers."""

from typing import Any

import torch
from torch import Tensor, nn, randn, tensor
from torch._higher_order_ops import map, scan, while_loop
from torch.export import Dim

from casekit import Case, case
from parts import integers, net, size


@case
def while_on_data() -> Case:
    """The inputs take several rounds, one round and none."""

    def model(x: Tensor) -> Any:
        start = (torch.zeros((), dtype=torch.int64), x)
        return while_loop(lambda i, y: y.sum() < 100, lambda i, y: (i + 1, y * 2 + 1), start)

    ones = torch.ones(2, 3)
    return Case(model, (ones / 8,), more_inputs=[(ones * 10,), (ones * 50,)], at_most={"MUL": 1})


@case
def while_with_weights_and_a_dynamic_batch() -> Case:
    """The body reads a layer, another input and a size, and the test reads a limit."""

    def forward(m: nn.Module, x: Tensor, rounds: Tensor) -> Tensor:
        def body(i: Tensor, y: Tensor) -> Any:
            return i + 1, (m.layer(y) + x).tanh() / x.size(0)

        return while_loop(lambda i, y: i < rounds, body, (torch.zeros_like(rounds), x.cos()))[1]

    return Case(
        net(forward, layer=nn.Linear(3, 3)),
        (randn(2, 3), tensor(3)),
        dynamic=({0: size("batch")}, None),
        more_inputs=[(randn(5, 3), tensor(7)), (randn(3, 3), tensor(0))],
    )


@case
def while_swaps_what_it_carries() -> Case:
    """Euclid's algorithm hands one value to the other's place, and a flag says when it is done."""

    def body(a: Tensor, b: Tensor, goes_on: Tensor) -> Any:
        return b.clone(), a % b, a % b != 0

    def model(a: Tensor, b: Tensor) -> Tensor:
        return while_loop(lambda a, b, goes_on: goes_on.clone(), body, (a, b, b != 0))[0]

    pairs = [(tensor(a), tensor(b)) for a, b in ((1071, 462), (5, 0), (89, 55))]
    return Case(model, pairs[0], more_inputs=pairs[1:])


@case
def greedy_decoding() -> Case:
    """A decoder writes tokens until it meets the last one or runs out of room."""

    def forward(m: nn.Module, h: Tensor) -> Any:
        def body(i: Tensor, token: Tensor, h: Tensor, tokens: Tensor) -> Any:
            h = m.cell(m.table(token), h)
            token = (m.head(h) * 9).argmax(-1)
            return i + 1, token, h, tokens.index_copy(0, i, token)

        def goes_on(i: Tensor, token: Tensor, h: Tensor, tokens: Tensor) -> Tensor:
            return ((i < 12) & (token != 6)).all()

        start = [torch.zeros(n, dtype=torch.int64) for n in (1, 1, 12)]
        count, _, _, tokens = while_loop(goes_on, body, (start[0], start[1], h, start[2]))
        return count, tokens

    model = net(forward, table=nn.Embedding(7, 4), cell=nn.GRUCell(4, 5), head=nn.Linear(5, 7))
    return Case(model, (randn(1, 5),), more_inputs=[(randn(1, 5) * 4,) for _ in range(3)])


@case
def while_within_a_branch_within_a_scan() -> Case:
    """Only positive rows are doubled until they are large. The others would never get there."""

    def grown(row: Tensor) -> Tensor:
        return while_loop(lambda y: y.sum() < 20, lambda y: (y * 2,), (row,))[0]

    def step(total: Tensor, row: Tensor) -> Any:
        y = torch.cond(row.sum() > 0, grown, torch.sin, (row,))
        return total + y, y * 2

    return Case(lambda x: scan(step, torch.zeros(3), x), (randn(11, 3),))


@case
def long_scan() -> Case:
    """It runs backwards over two sequences, and is too long for two loops of blocks."""

    def forward(m: nn.Module, x: Tensor, gate: Tensor) -> Any:
        def step(h: Tensor, rows: Any) -> Any:
            h = (m.layer(h) * rows[1] + rows[0]).sin()
            return h, (h.sum(), h * 2)

        return scan(step, torch.zeros(2, 3), (x, gate), reverse=True)

    model = net(forward, layer=nn.Linear(3, 3))
    return Case(model, (randn(530, 2, 3), torch.rand(530)), at_most={"SIN": 1})


@case
def scan_of_dynamic_length_and_batch() -> Case:
    """The lengths lie on both sides of a block's, and the body reads the length."""

    def model(x: Tensor) -> Any:
        def step(h: Tensor, row: Tensor) -> Any:
            return h / 2 + row, h - row / x.size(0)

        return scan(step, x[0].cos(), x)

    return Case(
        model,
        (randn(5, 2, 3),),
        dynamic=({0: Dim("steps"), 1: size("batch")},),
        more_inputs=[(randn(n, b, 3),) for n, b in ((1, 3), (16, 2), (17, 4), (270, 2))],
    )


@case
def scan_of_other_dtypes() -> Case:
    """Integers beyond 32 bits, booleans, bytes and halves are carried, read and stacked."""

    def step(carried: Any, rows: Any) -> Any:
        (total, odd, half), (number, flag, byte) = carried, rows
        carried = (total + number, odd ^ flag, half + byte.half() / 4)
        return carried, (total - 1, ~odd, byte + 200, half * 2)

    def model(numbers: Tensor, flags: Tensor, octets: Tensor) -> Any:
        start = (numbers[0] * 2, ~flags[0], torch.zeros(2, dtype=torch.float16))
        (total, odd, half), (*rows, halves) = scan(step, start, (numbers, flags, octets))
        return total, odd, half.float(), rows, halves.float()

    octets = integers(0, 100, 20, 2, dtype=torch.uint8)
    return Case(model, (integers(0, 2**40, 20, 2), randn(20, 3) > 0, octets))


@case
def map_within_map() -> Case:
    """The inner loop has a dynamic length, and reads a row of the outer one."""

    def model(x: Tensor, y: Tensor) -> Tensor:
        return map(lambda row, y: map(lambda other, row: (other * row).sin(), y, row), x, y)

    return Case(
        model,
        (randn(18, 3), randn(4, 3)),
        dynamic=(None, {0: size("rows", max=40)}),
        more_inputs=[(randn(18, 3), randn(35, 3))],
        at_most={"SIN": 1},
    )


@case
def long_lstm() -> Case:
    """The file for an LSTM does not grow with the number of steps."""
    model = nn.LSTM(4, 6, batch_first=True)
    return Case(model, (randn(1, 40, 4),), at_most={"TANH": 2}, forms=("plain",))


@case
def long_lstm_bidirectional_with_projection() -> Case:
    """Two layers run in both directions from given states."""
    model = nn.LSTM(3, 5, 2, bidirectional=True, proj_size=2)
    inputs = (randn(19, 2, 3), (randn(4, 2, 2), randn(4, 2, 5)))
    return Case(model, inputs, at_most={"TANH": 8}, forms=("plain",))


@case
def long_gru_and_rnn_with_a_dynamic_batch() -> Case:
    """Only the last state of the second layer is read."""
    model = net(
        lambda m, x: m.rnn(m.gru(x)[0])[1],
        gru=nn.GRU(3, 4, bias=False, bidirectional=True),
        rnn=nn.RNN(8, 3, nonlinearity="relu"),
    )
    return Case(
        model,
        (randn(35, 2, 3),),
        dynamic=({1: size("batch")},),
        more_inputs=[(randn(35, 5, 3),)],
        at_most={"TANH": 2},
        forms=("plain",),
    )


@case
def branch_within_a_loop_of_dynamic_sizes() -> Case:
    """The branches read what the loop carries, a row, and a value from outside."""

    def model(x: Tensor) -> Any:
        outside = x.mean(0).exp()

        def step(h: Tensor, row: Tensor) -> Any:
            h = torch.cond(row.sum() > 0, lambda h: (h + row).sin(), lambda h: h / outside, (h,))
            return h, h.sum(0)

        return scan(step, x[0] * 2, x)

    dynamic = ({0: Dim("steps", max=99), 1: size("batch")},)
    others = [(randn(n, b, 3),) for n, b in ((1, 3), (40, 5), (3, 2))]
    return Case(model, (randn(5, 2, 3),), dynamic, others)


@case
def loops_in_a_row_of_dynamic_sizes() -> Case:
    """The second starts from what the first gives, and both read values that are used later."""

    def model(x: Tensor, rounds: Tensor) -> Any:
        scale, flags, zero = x.cos(), (x > 0).float(), torch.zeros_like(rounds)

        def goes_on(i: Tensor, y: Tensor) -> Tensor:
            return i < rounds

        _, first = while_loop(goes_on, lambda i, y: (i + 1, y * scale + flags), (zero, x.sin()))
        _, second = while_loop(goes_on, lambda i, y: (i + 2, (y - first).tanh()), (zero, first * 2))
        return first, second + scale

    others = [(randn(n, 3), tensor(rounds)) for n, rounds in ((7, 0), (2, 0), (9, 5), (1, 1))]
    return Case(model, (randn(4, 3), tensor(3)), ({0: size("batch")}, None), others)


@case
def loop_within_a_branch_of_dynamic_sizes() -> Case:
    """Only one branch has a loop."""

    def smoothed(x: Tensor) -> Tensor:
        return scan(lambda h, row: (h / 2 + row, h - row), x[0].cos(), x)[1].clone()

    def model(x: Tensor, test: Tensor) -> Tensor:
        return torch.cond(test, smoothed, torch.sin, (x * 2,))

    dynamic = ({0: Dim("steps", min=2, max=99), 1: size("batch")}, None)
    others = [(randn(40, 5), tensor(True)), (randn(3, 4), tensor(False))]
    return Case(model, (randn(5, 2), tensor(True)), dynamic, others)
