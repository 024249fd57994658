"""Runs a .gvk through the C interface of <graft/vulkan/runtime.h>."""

import ctypes
import weakref
from ctypes import POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Array
from .._errors import Refusal
from .._files import VULKAN_RUNTIME
from .._signature import Port, Signature
from .runtime import Runtime

_DTYPES = (
    *("bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "int64"),
    *("float16", "bfloat16", "float32", "float64"),
)
"""In the order of the header's constants."""


class _Error(ctypes.Structure):
    _fields_ = (("code", c_int32), ("message", c_char_p))


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("dtype", c_int32),
        ("rank", c_size_t),
        ("shape", POINTER(c_int64)),
        ("data", c_void_p),
        ("bytes", c_size_t),
    )


class Vulkan(Runtime):
    settings = ("device",)

    def __init__(self, path: Path, device: int | str = "") -> None:
        super().__init__(path)
        opened = c_void_p()
        try:
            _call("device_open", str(device).encode(), byref(opened))
        except Refusal as cause:
            if device != "":
                raise
            raise Refusal(
                f"{cause}\nA .gvk needs a Vulkan driver. Debian's mesa-vulkan-drivers has one that "
                "needs no GPU."
            ) from None
        self._model = c_void_p()
        try:
            _call("model_load", opened, bytes(path), byref(self._model))
        finally:
            _library().graft_vk_device_free(opened)  # The model keeps it open.
        weakref.finalize(self, _library().graft_vk_model_free, self._model)

    def run(self, method: Signature, inputs: list[Array]) -> list[Array]:
        handle = c_void_p()
        _call("model_method", self._model, method.name.encode(), byref(handle))
        for position, (port, array) in enumerate(zip(method.inputs, inputs)):
            _set_input(handle, position, port, array)
        _call("method_run", handle)
        return [_output(handle, position) for position in range(len(method.outputs))]

    def reset_state(self) -> None:
        _call("model_reset_state", self._model)


def _set_input(method: c_void_p, position: int, port: Port, array: Array) -> None:
    if port.dtype == "bfloat16":  # NumPy lacks it. It is the upper half of a float32.
        bits = array.view(np.uint32)
        if bits.astype(np.uint16).any():
            raise Refusal(f"the input {port.name} is bfloat16; round it with torch's .bfloat16()")
        array = np.asarray(bits >> 16, np.uint16)
    shape = c_size_t(array.ndim), (c_int64 * array.ndim)(*array.shape)
    data = c_void_p(array.ctypes.data), c_size_t(array.nbytes)
    _call(
        "method_set_input_at", method, c_size_t(position), _DTYPES.index(port.dtype), *shape, *data
    )


def _output(method: c_void_p, position: int) -> Array:
    pointer = POINTER(_Tensor)()
    _call("method_output_at", method, c_size_t(position), byref(pointer))
    tensor = pointer.contents
    dtype = _DTYPES[tensor.dtype]
    array = np.empty(tensor.shape[: tensor.rank], "uint16" if dtype == "bfloat16" else dtype)
    ctypes.memmove(array.ctypes.data, tensor.data, array.nbytes)
    if dtype == "bfloat16":
        return np.asarray(array.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return array


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(VULKAN_RUNTIME))


def _call(name: str, *arguments: Any) -> None:
    function = getattr(_library(), f"graft_vk_{name}")
    function.restype = POINTER(_Error)
    if error := function(*arguments):
        message = error.contents.message.decode(errors="replace")
        _library().graft_vk_error_free(error)
        raise Refusal(message)
