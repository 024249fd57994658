"""State that `--state-as-io` has made a further input and output."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from ._arrays import Array
from ._errors import Refusal
from ._files import StrPath
from ._signature import Port, Signature, array_for

InitialState: TypeAlias = StrPath | Mapping[str, Any] | Literal[0]


def buffer_of(port: Port) -> str:
    """The name of the buffer behind an input. It differs where another port had that name."""
    return port.name.removeprefix("self.")


def carried_outputs(signature: Signature) -> dict[int, Port]:
    """The position of each output that is the next value of an input, with that input."""
    inputs = {port.name: port for port in signature.inputs if port.name != "output"}
    return {
        position: port
        for position, output in enumerate(signature.outputs)
        if (port := inputs.get(output.name) or inputs.get(output.name.removesuffix("_1")))
    }


def state_inputs(signature: Signature, buffers: Collection[str]) -> list[Port]:
    """The inputs that hold these buffers. The model's own `cache` makes way for a `self.cache`."""
    names = {port.name for port in signature.inputs}
    return [
        port
        for port in signature.inputs
        if buffer_of(port) in buffers and f"self.{port.name}" not in names
    ]


def state_ports(signatures: Sequence[Signature]) -> dict[str, Port]:
    """An input for each buffer that some method writes."""
    return {buffer_of(port): port for s in signatures for port in carried_outputs(s).values()}


def first_values(given: InitialState, signatures: Sequence[Signature]) -> dict[str, Array]:
    """By the buffers' names. Each that is written needs one."""
    written = state_ports(signatures)
    if isinstance(given, str | os.PathLike):
        if not Path(given).is_dir():
            raise Refusal(f"initial_state names {given}, which is not a folder")
        given = {file.stem: np.load(file) for file in Path(given).glob("*.npy")}
    elif isinstance(given, int) and given == 0:
        given = {name: np.zeros(port.shape, port.dtype) for name, port in written.items()}
    elif not isinstance(given, Mapping):
        raise Refusal("initial_state is a folder, a dictionary of arrays, or 0")
    ports = {buffer_of(port): port for s in signatures for port in s.inputs} | written
    if missing := written.keys() - given.keys():
        raise Refusal(f"initial_state has no value for {', '.join(sorted(missing))}")
    if unknown := given.keys() - ports.keys():
        raise Refusal(f"initial_state has {', '.join(sorted(unknown))}, which the file lacks")
    return {name: array_for(ports[name], value).copy() for name, value in given.items()}
