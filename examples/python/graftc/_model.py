"""Loading and calling a file."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ._arrays import Array
from ._errors import Refusal
from ._files import StrPath
from ._runtimes import Runtime, open_runtime
from ._signature import Port, Signature
from ._state import (
    InitialState,
    buffer_of,
    carried_outputs,
    first_values,
    state_inputs,
    state_ports,
)


def load(
    path: StrPath,
    *,
    device: int | str | None = None,
    threads: int | None = None,
    initial_state: InitialState | None = None,
) -> Model:
    """Loads a .gvk, .tflite, .circle, .graft or .pt2 in the runtime for its format.

    `device` picks the Vulkan device for a .gvk, and `threads` is for a .tflite. With
    `initial_state`, the model passes the state of a file that was saved with `state_as_io` from
    call to call. It is the folder that `save` wrote, a dictionary of arrays, or 0 for zeros.
    """
    return Model(open_runtime(Path(path).absolute(), device=device, threads=threads), initial_state)


class Outputs(tuple[Array, ...]):
    """The results of a call, by position or by name."""

    names: tuple[str, ...]

    def __new__(cls, arrays: Iterable[Array] = (), names: Iterable[str] = ()) -> Outputs:
        outputs = super().__new__(cls, arrays)
        outputs.names = tuple(names)
        return outputs

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self.names:
            raise KeyError(f"there is no output {key}, only {', '.join(self.names)}")
        return super().__getitem__(self.names.index(key) if isinstance(key, str) else key)


class Model:
    """A loaded file and its state. Calling it runs its first method."""

    def __init__(self, runtime: Runtime, initial_state: InitialState | None = None) -> None:
        self._runtime = runtime
        self._first_state = dict(runtime.first_state)
        if initial_state is not None:
            if not state_ports(runtime.signatures) or runtime.first_state:
                raise Refusal("initial_state is for a file that was saved with state_as_io=True")
            self._first_state = first_values(initial_state, runtime.signatures)
        self._state = dict(self._first_state)
        self._turn = threading.Lock()  # No runtime may be entered by two threads.

    def __call__(self, /, *args: Any, **kwargs: Any) -> Outputs:
        return self.method()(*args, **kwargs)

    @property
    def inputs(self) -> tuple[Port, ...]:
        """What the first method takes."""
        return self.method().inputs

    @property
    def outputs(self) -> tuple[Port, ...]:
        """What the first method returns."""
        return self.method().outputs

    @property
    def methods(self) -> tuple[str, ...]:
        """The names that `method` takes."""
        signatures = self._runtime.signatures
        return tuple(dict.fromkeys(name for s in signatures for name in (s.name, s.alias) if name))

    def method(self, name: str | None = None) -> Method:
        """The method of that name, or the first. All methods share the state."""
        for signature in self._runtime.signatures:
            if name in (None, signature.name, signature.alias):
                return Method(self, signature)
        raise Refusal(f"the file has no method {name}, only {', '.join(self.methods)}")

    def reset_state(self) -> None:
        """Gives the state the values that it had after loading."""
        with self._turn:
            self._runtime.reset_state()
            self._state = dict(self._first_state)


class Method:
    """A method of a loaded file. It takes arrays or tensors, by position or by name."""

    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]

    def __init__(self, model: Model, signature: Signature) -> None:
        self._model = model
        self._signature = signature
        self._reads = state_inputs(signature, model._state)
        self._writes = carried_outputs(signature) if model._state else {}
        self.inputs = tuple(port for port in signature.inputs if port not in self._reads)
        self.outputs = tuple(self._without_state(signature.outputs))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Outputs:
        values = self._bind(args, kwargs)
        model = self._model
        with model._turn:
            values |= {port.name: model._state[buffer_of(port)] for port in self._reads}
            results = model._runtime.run(self._signature, self._signature.admit(values))
            model._state |= {buffer_of(port): results[i] for i, port in self._writes.items()}
        return Outputs(self._without_state(results), (port.name for port in self.outputs))

    def _without_state(self, outputs: Sequence[Any]) -> list[Any]:
        return [output for position, output in enumerate(outputs) if position not in self._writes]

    def _bind(self, args: Sequence[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
        names = [port.name for port in self.inputs]
        values = dict(zip(names, args))
        if any(isinstance(argument, Mapping) for argument in args):
            raise self._misuse("got a dictionary; put ** before it to give the inputs by name")
        if len(args) > len(names):
            raise self._misuse(f"got {len(args)} inputs")
        for name in kwargs:
            if name in values or name not in names:
                raise self._misuse(f"got {name} twice" if name in values else f"got {name}")
        values |= kwargs
        if missing := [port for port in self.inputs if port.name not in values]:
            state = state_ports(self._model._runtime.signatures)
            cure = (
                "; to have the state kept for you, give load initial_state=FOLDER, or 0 for zeros"
            )
            raise self._misuse(
                f"got no {', '.join(port.name for port in missing)}"
                + (cure if any(buffer_of(port) in state for port in missing) else "")
            )
        return values

    def _misuse(self, fault: str) -> Refusal:
        name = self._signature.alias or self._signature.name
        return Refusal(f"{name} takes ({', '.join(map(repr, self.inputs))}), but {fault}")
