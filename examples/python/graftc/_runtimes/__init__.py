"""The runtime of each format."""

from pathlib import Path
from typing import Any

from .._errors import Refusal
from .interpreter import Interpreter
from .litert import LiteRT
from .onert import Onert
from .runtime import Runtime
from .vulkan import Vulkan

__all__ = ["Runtime", "open_runtime"]

_BY_ENDING: dict[str, type[Runtime]] = {
    ".gvk": Vulkan,
    ".tflite": LiteRT,
    ".circle": Onert,
    ".graft": Interpreter,
    ".pt2": Interpreter,
}


def open_runtime(path: Path, **settings: Any) -> Runtime:
    """A setting of None is one that was not given."""
    kind = _BY_ENDING.get(path.suffix.lower())
    if kind is None:
        raise Refusal(f"{path} must end in one of {', '.join(_BY_ENDING)}")
    settings = {name: value for name, value in settings.items() if value is not None}
    if unsuited := settings.keys() - kind.settings:
        raise Refusal(f"{' and '.join(sorted(unsuited))} cannot be given for a {path.suffix} file")
    return kind(path, **settings)
