"""Compares a file with the PyTorch model."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from ._arrays import Array, to_array, type_text
from ._errors import Mismatch, Refusal
from ._files import StrPath
from ._model import Method, Model
from ._runtimes import open_runtime
from ._state import state_ports

_TOLERANCES = {"torch.float16": 5e-3, "torch.bfloat16": 4e-2}
_DEFAULT_TOLERANCE = 1e-4


def check(
    path: StrPath,
    model: Any,
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    tolerance: float | None = None,
    calls: int = 1,
    method: str | None = None,
    channels_last_io: bool = False,
    device: int | str | None = None,
) -> float:
    """Runs the file and a copy of the model, and returns the largest error or raises `Mismatch`.

    An error is the difference of two elements, as a share of the output's largest magnitude. The
    default `tolerance` suits the output's dtype; quantised weights need more. Integers, infinities
    and NaN must match exactly. Several `calls` in a row also test the state.
    """
    from . import _torch

    if calls < 1 or not (tolerance is None or 0 <= tolerance < np.inf):
        raise Refusal("check needs at least one call, and a finite tolerance of 0 or more")

    def in_layout(tensor: Any) -> Array:
        array = to_array(tensor)
        return array.transpose(0, 2, 3, 1) if channels_last_io and array.ndim == 4 else array

    reference = _torch.copy_of(model)
    runtime = open_runtime(Path(path).absolute(), device=device)
    buffers = {} if runtime.first_state else state_ports(runtime.signatures)
    state = {name: in_layout(_buffer(reference, name)) for name in buffers}
    run = Model(runtime, state or None).method(method)

    largest = 0.0
    for call in range(calls):
        own_args, own_kwargs = _torch.cloned(_torch.arguments_for(reference, args, kwargs))
        inputs = _torch.flatten(run.inputs, own_args, own_kwargs)
        outputs = run(**{name: in_layout(value) for name, value in inputs.items()})
        results = _torch.results_of(reference, own_args, own_kwargs)
        for name, got, want in zip(outputs.names, outputs, _expected(run, results, inputs)):
            default = _TOLERANCES.get(str(want.dtype), _DEFAULT_TOLERANCE)
            place = f"{name} of {path}" + (f", in call {call + 1}," if calls > 1 else "")
            allowed = default if tolerance is None else tolerance
            largest = max(largest, _compare(got, in_layout(want), allowed, place))
    return largest


def _buffer(model: Any, name: str) -> Any:
    try:
        return attrgetter(name)(getattr(model, "__self__", model))
    except AttributeError:
        raise Mismatch(f"the file has the state {name}, and the model does not") from None


def _expected(run: Method, results: list[Any], inputs: Mapping[str, Any]) -> list[Any]:
    """A file gives the results, and then each input that the model has written to."""
    after = {f"{name}_after": tensor for name, tensor in inputs.items()}
    written = [after[port.name] for port in run.outputs if port.name in after]
    if len(results) + len(written) != len(run.outputs):
        raise Mismatch(f"the file returns {run.outputs}, and the model {len(results)} tensors")
    return results + written


def _compare(got: Array, want: Array, tolerance: float, place: str) -> float:
    is_float = want.dtype.kind == "f"
    if got.shape != want.shape or got.dtype.kind != want.dtype.kind:
        raise Mismatch(f"{place} is {type_text(got)}, and PyTorch gives {type_text(want)}")
    errors = _errors(got, want) if is_float else np.where(got == want, 0, np.inf)
    largest = float(errors.max(initial=0))
    if largest > tolerance:
        at = np.unravel_index(errors.argmax(), errors.shape)
        raise Mismatch(
            f"{place} differs in {np.sum(errors > tolerance)} of {errors.size} elements. At "
            f"{list(map(int, at))} it is {got[at]!s}, and PyTorch gives {want[at]!s}"
            + (
                f": an error of {largest:.2g}, where {tolerance:g} passes. If the file is "
                "quantised, give the loss that you accept as tolerance="
                if largest < np.inf
                else ""
            )
        )
    return largest


def _errors(got: Array, want: Array) -> Array:
    """Large elements that are equal, as those of a mask are, excuse no error beside them."""
    got, want = got.astype(np.float64), want.astype(np.float64)
    is_equal = (got == want) | (np.isnan(got) & np.isnan(want))
    is_measured = ~is_equal & np.isfinite(got) & np.isfinite(want)
    sizes = np.abs(want[is_measured])
    scales = np.minimum(sizes.max(initial=0.01), 1000 * np.maximum(sizes, 1))
    errors = np.where(is_equal, 0, np.inf)
    errors[is_measured] = np.abs(got[is_measured] - want[is_measured]) / scales
    return errors
