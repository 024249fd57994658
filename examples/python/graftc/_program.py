"""Converting a model, and saving it."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

from ._command import graftc
from ._errors import Refusal, warn
from ._files import StrPath, folder_for
from ._model import Model, load
from ._options import BackendOptions, Options, flags


def convert(
    mod: Any,
    args: Sequence[Any] | None = None,
    kwargs: Mapping[str, Any] | None = None,
    dynamic_shapes: Any = None,
    strict: bool = False,
    config: Any = None,
    **options: Unpack[Options],
) -> Program:
    """Makes a program, which `save` compiles to any format.

    `mod` is a `torch.nn.Module` or one of its methods, which `torch.export.export` gets with the
    next four arguments. Or it is an `ExportedProgram`, the path of a .pt2 or a .graft, or a
    dictionary of programs by the names of their methods. The options hold for each `save`.
    `config` is TICO's, and has no effect.
    """
    if config is not None and (settings := vars(config)):
        warn(f"these settings switch TICO's passes, and have no effect: {', '.join(settings)}")
    program = Program()
    if _needs_no_export(mod):
        if any(given is not None for given in (args, kwargs, dynamic_shapes)):
            raise Refusal("only a module takes inputs and dynamic_shapes; this one is exported")
        program._take(mod)
    elif "torch" not in sys.modules:
        raise Refusal(f"convert takes a module, a program or a path, not a {type(mod).__name__}")
    else:
        from . import _torch

        archive = program._new_archive("forward")
        program._size_names = _torch.save(mod, archive, args, kwargs, dynamic_shapes, strict)
        program._buffers = _torch.buffers_of(mod)
    program._options |= options
    if isinstance(runs := options.get("calibrate"), Iterator):  # Each save reads them again.
        program._options["calibrate"] = list(runs)
    return program


@dataclass(frozen=True)
class Report:
    """What `save` did."""

    output: str
    bytes: int
    operators_before: int
    operators_after: int
    seconds: float
    verified: bool
    notes: list[str]


class Program:
    """An exported model, which `convert` makes. Later changes to the module do not reach it."""

    def __init__(self) -> None:
        self._archives: list[Path] = []
        self._size_names: dict[str, str] = {}
        self._options: dict[str, Any] = {}
        self._buffers: dict[str, Any] = {}
        self._parts: list[Program] = []
        """The programs whose archives this one uses, and so must keep."""

    def save(self, path: StrPath, **options: Unpack[Options]) -> Report:
        """Compiles to the format that the ending names: .gvk, .tflite, .circle or .graft.

        The file appears whole or not at all. The command's notes are printed on standard error.
        """
        chosen: dict[str, Any] = {**self._options, **options}
        if ours := chosen.keys() & {"help", "json", "output"}:
            raise Refusal(f"save has no keyword {ours.pop()}")
        if not isinstance(names := chosen.get("size_name") or {}, Mapping):
            raise Refusal('size_name is a dictionary, such as {"s77": "batch"}')
        answer = self._compile(
            chosen | {"size_name": {**self._size_names, **names}, "output": path}
        )
        return Report(**{field.name: answer[field.name] for field in fields(Report)})

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Runs in the reference interpreter. As in TICO, it gives an array or a list of them."""
        return call_as_in_tico(self._interpreted, args, kwargs)

    @cached_property
    def circle_binary(self) -> bytes:
        """The contents of the .circle file."""
        with tempfile.TemporaryDirectory(prefix="graftc-") as folder:
            return Path(self.save(Path(folder, "model.circle")).output).read_bytes()

    @cached_property
    def _folder(self) -> Path:
        return folder_for(self)

    @cached_property
    def _interpreted(self) -> Model:
        for_no_backend: dict[str, Any] = dict.fromkeys(BackendOptions.__annotations__)
        return load(self.save(self._folder / "model.graft", **for_no_backend).output)

    def _compile(self, options: Mapping[str, Any]) -> dict[str, Any]:
        with tempfile.TemporaryDirectory(prefix="graftc-") as folder:
            try:
                return graftc("compile", *self._archives, *flags(options, Path(folder)))
            except Refusal as refusal:
                cause = str(refusal)
        for archive in self._archives:  # The path of a temporary file would tell the user nothing.
            cause = cause.replace(str(archive), archive.name)
        raise Refusal(cause)

    def _new_archive(self, method: str) -> Path:
        """The command names a method after its file."""
        self._archives.append(self._folder / f"{method}.pt2")
        return self._archives[-1]

    def _take(self, source: Any) -> None:
        if isinstance(source, Mapping):
            self._take_methods(source)
        elif isinstance(source, Program):
            self._adopt(source)
            self._archives = source._archives
        elif _is_exported(source):
            sys.modules["torch"].export.save(source, self._new_archive("forward"))
        elif Path(source).is_file():
            self._archives = [Path(source).absolute()]
        else:
            raise Refusal(f"there is no file {source}")

    def _take_methods(self, methods: Mapping[str, Any]) -> None:
        if not methods:
            raise Refusal("the dictionary of methods is empty")
        if not all(map(_needs_no_export, methods.values())):
            raise Refusal('convert each method first, as in {"step": convert(model.step, (x,))}')
        parts = {name: convert(source) for name, source in methods.items()}
        for name, part in parts.items():
            if not name.isidentifier():
                raise Refusal(f"the name of a method must be an identifier, unlike {name!r}")
            if [archive.suffix.lower() for archive in part._archives] != [".pt2"]:
                raise Refusal(f"the method {name} must be one exported program, or one .pt2")
            self._adopt(part)
            self._new_archive(name).symlink_to(part._archives[0])
        _refuse_unshared_state(list(parts.values()))
        # The command renames a symbol in all methods, so they must agree on it.
        pairs = {pair for part in parts.values() for pair in part._size_names.items()}
        self._size_names = {
            symbol: name
            for symbol, name in sorted(pairs)
            if sum(symbol == other or name == given for other, given in pairs) == 1
        }

    def _adopt(self, part: Program) -> None:
        self._parts.append(part)
        self._size_names |= part._size_names
        self._options |= part._options
        self._buffers |= part._buffers


def _refuse_unshared_state(parts: Sequence[Program]) -> None:
    """Methods share a buffer by its name, so one that is written must have the same in each."""
    names: dict[int, set[str]] = {}
    for part in parts:
        for name, buffer in part._buffers.items():
            names.setdefault(id(buffer), set()).add(name)
    for part in parts:
        renamed = {name: names[id(x)] for name, x in part._buffers.items() if len(names[id(x)]) > 1}
        methods = graftc("inspect", part._archives[0])["methods"] if renamed else ()
        for name in (state["name"] for method in methods for state in method["state"]):
            if name in renamed:
                raise Refusal(
                    f"the methods know one buffer as {' and as '.join(sorted(renamed[name]))}, so "
                    "they would not share it; convert methods of one module, as in "
                    "convert(model.step, (x,))"
                )


def call_as_in_tico(model: Model, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """Takes the module's own arguments, which may be nested."""
    if "torch" in sys.modules:
        from . import _torch

        args, kwargs = (), _torch.flatten(model.inputs, args, kwargs)
    outputs = model(*args, **kwargs)
    return outputs[0] if len(outputs) == 1 else list(outputs)


def _needs_no_export(source: Any) -> bool:
    return isinstance(source, Mapping | Program | str | os.PathLike) or _is_exported(source)


def _is_exported(source: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(source, torch.export.ExportedProgram)
