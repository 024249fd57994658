"""The options of `graftc compile` as keywords. The command checks their names and values."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

import numpy as np

from ._arrays import to_array
from ._files import StrPath


class BackendOptions(TypedDict, total=False):
    """The options that only some formats take."""

    profile: str
    finite: bool
    precision: Literal["fp32", "fp16"]
    activations: Literal["fp32", "fp16"]
    dump_shaders: StrPath
    device: int | StrPath


class Options(BackendOptions, total=False):
    """The keywords of `convert` and `save`. `graftc compile --help` describes each."""

    weights: Literal["fp16", "int8", "int4"] | None
    keep_float: str | Sequence[str]
    calibrate: StrPath | Iterable[Any]
    quantize_activations: bool
    shape: Mapping[str, Sequence[int]] | str | Sequence[str]
    size_name: Mapping[str, str]
    state_as_io: bool
    initial_state: StrPath
    integer_io: bool
    int32_io: bool
    channels_last_io: bool
    pad_outputs: bool
    method: str
    preserve: str | Sequence[str]
    skip: str | Sequence[str]
    input: Any
    verify: bool
    tolerance: float
    reduce_for: float
    explain: str | Sequence[str]
    trace: bool
    stats: bool
    quiet: bool


def flags(options: Mapping[str, Any], folder: Path) -> Iterator[str]:
    """The words of the command line. Arrays are written to files in the folder."""
    for keyword, value in options.items():
        flag = "--" + keyword.replace("_", "-")
        if value is True:
            yield flag
        elif value is not None and value is not False:
            yield from (f"{flag}={text}" for text in _texts(keyword, value, folder))


def _texts(keyword: str, value: Any, folder: Path) -> list[str]:
    if isinstance(value, str | os.PathLike):
        return [os.fspath(value)]
    if keyword == "input":
        return _write_inputs(value, folder)
    if keyword == "calibrate":
        return [_write_runs(value, folder / "calibration")]
    if isinstance(value, Mapping):
        return [f"{name}={_joined(item)}" for name, item in value.items()]
    return [str(item) for item in value] if isinstance(value, Iterable) else [str(value)]


def _joined(item: Any) -> str:
    """A name as it is, and a shape as 1x128."""
    return item if isinstance(item, str) else "x".join(map(str, np.atleast_1d(item)))


def _in_order(inputs: Any) -> Sequence[Any]:
    return inputs if isinstance(inputs, tuple | list) else [inputs]


def _write_inputs(inputs: Any, folder: Path) -> list[str]:
    named = inputs.items() if isinstance(inputs, Mapping) else [("", x) for x in _in_order(inputs)]
    texts = []
    for position, (name, value) in enumerate(named):
        file = value
        if not isinstance(value, str | os.PathLike):
            file = folder / f"input_{position}.npy"
            np.save(file, to_array(value).copy(order="C"))
        texts.append(f"{name}={file}" if name else os.fspath(file))
    return texts


def _write_runs(runs: Iterable[Any], folder: Path) -> str:
    folder.mkdir()
    for number, run in enumerate(runs):
        if not isinstance(run, Mapping):
            run = {f"arr_{position}": value for position, value in enumerate(_in_order(run))}
        arrays: dict[str, Any] = {name: to_array(x).copy(order="C") for name, x in run.items()}
        np.savez(folder / f"{number:06}.npz", **arrays)
    return str(folder)
