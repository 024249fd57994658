"""What a method takes and gives, and whether given inputs suit it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._arrays import Array, to_array, type_text
from ._errors import Refusal
from ._sizes import Formula

UNKNOWN = "?"
"""A dynamic size of which the file says nothing more."""


@dataclass(frozen=True)
class Port:
    """An input or an output. A dynamic size is text, such as "batch" or "2*n"."""

    name: str
    dtype: str
    shape: tuple[int | str, ...]

    @property
    def is_static(self) -> bool:
        return all(isinstance(size, int) for size in self.shape)

    def __repr__(self) -> str:
        return f"{self.name}: {self.dtype}[{', '.join(map(str, self.shape))}]"


@dataclass(frozen=True)
class Signature:
    name: str
    alias: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    has_state: bool
    ranges: Mapping[str, tuple[int, int | None]]
    guards: tuple[str, ...]

    def admit(self, values: Mapping[str, Any]) -> list[Array]:
        """The inputs in order, dense and of the right dtypes. Refuses any that do not suit."""
        arrays = [array_for(port, values[port.name]) for port in self.inputs]
        self._check_sizes(arrays)
        return arrays

    def _check_sizes(self, arrays: Sequence[Array]) -> None:
        axes = [
            (port, array, Formula(size), actual)
            for port, array in zip(self.inputs, arrays, strict=True)
            for size, actual in zip(port.shape, array.shape, strict=True)
            if isinstance(size, str) and size != UNKNOWN
        ]
        sizes: dict[str, int] = {}
        for port, array, formula, actual in sorted(axes, key=lambda axis: len(axis[2].symbols)):
            if len(unsolved := formula.symbols - sizes.keys()) == 1:
                (symbol,) = unsolved
                if (solution := formula.solve(symbol, actual, sizes)) is not None:
                    sizes[symbol] = solution
                    self._check_range(symbol, solution, port, array)
            if not formula.symbols <= sizes.keys() or formula(sizes) != actual:
                raise _unsuited(port, array, f", where {_sizes_text(sizes)}" if sizes else "")
        for guard in self.guards:
            if not Formula(guard)(sizes):
                raise Refusal(
                    f"the inputs' sizes ({_sizes_text(sizes)}) break the guard {guard}, "
                    "under which the model was exported"
                )

    def _check_range(self, symbol: str, size: int, port: Port, array: Array) -> None:
        low, high = self.ranges.get(symbol, (0, None))
        if size < low or (high is not None and size > high):
            bound = f"at least {low}" if size < low else f"at most {high}"
            raise _unsuited(port, array, f", and was exported for a {symbol} of {bound}")


def signatures_in(description: Mapping[str, Any]) -> list[Signature]:
    """The methods that `graftc inspect` describes, with `forward` first."""
    signatures = [
        Signature(
            method["name"],
            method["alias"],
            _ports(method["inputs"], "input"),
            _ports(method["outputs"], "output"),
            bool(method["state"]),
            {size["name"]: (size["min"], size["max"]) for size in method["sizes"]},
            tuple(method["guards"]),
        )
        for method in description["methods"]
    ]
    return sorted(signatures, key=lambda signature: signature.name != "forward")


def array_for(port: Port, value: Any) -> Array:
    """Converts a value only where nothing is lost, and checks its fixed sizes."""
    given = to_array(value)
    wanted = np.dtype("float32" if port.dtype == "bfloat16" else port.dtype)
    if given.dtype.kind not in "biuf":
        raise Refusal(f"the input {port.name} must be one array, not a {type(value).__name__}")
    if wanted.kind in "iu" and given.dtype.kind in "iu":
        limits = np.iinfo(wanted)
        if given.size and not limits.min <= int(given.min()) <= int(given.max()) <= limits.max:
            raise Refusal(f"the input {port.name} has values that do not fit its {wanted}")
    elif not _is_convertible(value, given.dtype, wanted):
        raise _unsuited(port, given, f"; convert it with .astype(numpy.{wanted})")
    if given.ndim != len(port.shape) or any(
        isinstance(size, int) and size != actual for size, actual in zip(port.shape, given.shape)
    ):
        raise _unsuited(port, given)
    return np.require(given, wanted, ["C_CONTIGUOUS", "ALIGNED"])


def _is_convertible(value: Any, given: np.dtype[Any], wanted: np.dtype[Any]) -> bool:
    if isinstance(value, list | tuple | int | float) and wanted.kind == "f":
        return given.kind in "if"  # Python's numbers have no width, as in torch.tensor.
    return given.kind == wanted.kind and given.itemsize <= wanted.itemsize


def _ports(described: Sequence[Mapping[str, Any]], side: str) -> tuple[Port, ...]:
    return tuple(
        Port(port["name"] or f"{side}_{position}", port["dtype"], tuple(port["shape"]))
        for position, port in enumerate(described)
    )


def _unsuited(port: Port, array: Array, more: str = "") -> Refusal:
    return Refusal(f"the input {port.name} is {type_text(array)}, but the model takes {port}{more}")


def _sizes_text(sizes: Mapping[str, int]) -> str:
    return ", ".join(f"{symbol} = {size}" for symbol, size in sizes.items())
