"""The further names that a script for TICO uses."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Unpack

from ._files import StrPath, folder_for
from ._model import Model, load
from ._options import Options
from ._program import Program, call_as_in_tico, convert


class CompileConfigV1(SimpleNamespace):
    """TICO's switches for its passes. `convert` warns that those which are set have no effect."""

    def get(self, name: str) -> Any:
        return getattr(self, name, None)

    def set(self, name: str, enabled: bool) -> None:
        setattr(self, name, enabled)


def get_default_config() -> CompileConfigV1:
    return CompileConfigV1()


def convert_from_exported_program(
    exported_program: Any, config: Any = None, **options: Unpack[Options]
) -> Program:
    """The same as `convert`."""
    return convert(exported_program, config=config, **options)


def convert_from_pt2(pt2_path: StrPath, config: Any = None, **options: Unpack[Options]) -> Program:
    """The same as `convert`."""
    return convert(pt2_path, config=config, **options)


class CircleModel:
    """The contents of a .circle file. A call runs in onert, and gives an array or a list."""

    def __init__(self, circle_binary: bytes) -> None:
        self.circle_binary = circle_binary

    @staticmethod
    def load(circle_path: StrPath) -> CircleModel:
        return CircleModel(Path(circle_path).read_bytes())

    def save(self, circle_path: StrPath) -> None:
        Path(circle_path).write_bytes(self.circle_binary)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return call_as_in_tico(self._loaded, args, kwargs)

    @cached_property
    def _loaded(self) -> Model:
        file = folder_for(self) / "model.circle"
        self.save(file)
        return load(file)
