"""Runs a .circle through onert's C interface.

onert's Python interface allocates the outputs itself, and can then overwrite one that a later
operator reads. With buffers of our own the results are right.
"""

import ctypes
import mmap
import weakref
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Array
from .._errors import Refusal
from .._signature import Signature
from .runtime import Runtime

_MOST_BYTES = 2**31 - 1
_MAP_NORESERVE = 0x4000


class Onert(Runtime):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        package = find_spec("onert")
        if package is None or package.origin is None:
            raise Refusal(
                "a .circle runs in onert: pip install onert==0.2.0.dev250922 (Python 3.11 or 3.12)"
            )
        if self.description["producer"] == "graft, for full":
            raise Refusal(
                f"{path} has the profile full, which is for ONE's compiler, and onert may run it "
                "wrongly; to run it here, save it without a profile"
            )
        self._library = ctypes.CDLL(str(Path(package.origin).parent / "native/libonert.so"))
        self._path = path
        self._version = _version_of(path)
        self._shapes: list[tuple[int, ...]] | None = None
        self._session: _Session | None = None

    def run(self, method: Signature, inputs: list[Array]) -> list[Array]:
        if method is not self.signatures[0]:
            raise Refusal(
                f"onert runs only a file's first method; save another with method={method.name!r}"
            )
        for port, array in zip(method.inputs, inputs):
            if array.size == 0:
                raise Refusal(f"the input {port.name} has no elements, which onert does not take")
        shapes = [array.shape for array in inputs]
        # onert is right only at the sizes that a session was prepared for.
        if self._session is None or shapes != self._shapes:
            if _version_of(self._path) != self._version:
                raise Refusal(
                    f"onert must read {self._path} again, but it has changed; load it anew"
                )
            self._session = _Session(self._library, self._path, method, shapes)
            self._shapes = shapes
        return self._session.run(inputs)


def _version_of(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None


class _TensorInfo(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("rank", ctypes.c_int32), ("dims", ctypes.c_int32 * 6))


class _Session:
    """A file that is prepared for inputs of given shapes."""

    def __init__(
        self, library: ctypes.CDLL, path: Path, method: Signature, shapes: list[tuple[int, ...]]
    ) -> None:
        self._library = library
        self._handle = ctypes.c_void_p()
        library.nnfw_create_session(ctypes.byref(self._handle))
        weakref.finalize(self, library.nnfw_close_session, self._handle)
        self._call("load_model_from_file", bytes(path))
        self._call("set_available_backends", b"cpu")
        for position, shape in enumerate(shapes):
            if self._shape("input", position) != shape:
                info = self._info("input", position)
                info.dims[: len(shape)] = shape
                self._call("set_input_tensorinfo", position, ctypes.byref(info))
        self._call("prepare")
        self._dtypes = [port.dtype for port in method.outputs]
        is_static = all(port.is_static for port in method.inputs)
        self._buffers = [
            np.empty(self._shape("output", position), dtype) if is_static else _room_for_any_size()
            for position, dtype in enumerate(self._dtypes)
        ]

    def run(self, inputs: list[Array]) -> list[Array]:
        for side, arrays in (("input", inputs), ("output", self._buffers)):
            for position, array in enumerate(arrays):
                memory = ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes)
                self._call(f"set_{side}", position, self._info(side, position).type, *memory)
        self._call("run")
        return [
            np.ndarray(self._shape("output", position), dtype, buffer.data).copy()
            for position, (dtype, buffer) in enumerate(zip(self._dtypes, self._buffers))
        ]

    def _info(self, side: str, position: int) -> _TensorInfo:
        info = _TensorInfo()
        self._call(f"{side}_tensorinfo", position, ctypes.byref(info))
        return info

    def _shape(self, side: str, position: int) -> tuple[int, ...]:
        info = self._info(side, position)
        return tuple(info.dims[: info.rank])

    def _call(self, function: str, *arguments: Any) -> None:
        if getattr(self._library, f"nnfw_{function}")(self._handle, *arguments):
            raise Refusal(f"onert failed in nnfw_{function}, and has printed the cause")


def _room_for_any_size() -> Array:
    """A dynamic size is known only after the run. Pages that are not touched cost nothing."""
    return np.frombuffer(mmap.mmap(-1, _MOST_BYTES, mmap.MAP_PRIVATE | _MAP_NORESERVE), np.uint8)
