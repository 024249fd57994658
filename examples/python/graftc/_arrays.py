"""Turns what a caller gives into NumPy arrays."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def to_array(value: Any) -> Array:
    """Takes tensors too. bfloat16 becomes float32, and a complex number a last axis of 2."""
    if hasattr(value, "detach"):
        value = (value.float() if str(value.dtype) == "torch.bfloat16" else value).numpy(force=True)
    array = np.asarray(value)
    return np.stack([array.real, array.imag], axis=-1) if array.dtype.kind == "c" else array


def type_text(array: Array) -> str:
    return f"{array.dtype}{list(array.shape)}"
