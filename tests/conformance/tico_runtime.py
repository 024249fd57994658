"""Runs Circle files of the profile `full` in TICO's NumPy runtime.

TICO checks every result against the type and shape that the file declares. It computes quantised
operators in floats and rounds their results to their grids. The kernels that it lacks are given
to it here, so that a file with one of them is still judged.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from one_importer import objections

Arrays = list[NDArray[Any]]

PRELOAD = ["tico_runtime", "tico.circle.runtime"]
"""For a fork server. TICO imports torch, which takes seconds, so this module does so late."""

# Its runtime uses PyTorch only for convolutions.
warnings.filterwarnings("ignore", "TICO officially supports PyTorch")


class Unsupported(Exception):
    """The file is beyond TICO's runtime, which says nothing against the file."""


def _top_k(x: NDArray[Any], k: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """The earlier of two equal elements comes first."""
    rising = np.argsort(x[..., ::-1], axis=-1, kind="stable")
    order = x.shape[-1] - 1 - rising[..., ::-1][..., : k.item()]
    return np.take_along_axis(x, order, axis=-1), order.astype(np.int32)


WITHOUT_OPTIONS: dict[str, Callable[..., Any]] = {
    "CEIL": np.ceil,
    "FLOOR": np.floor,
    "FLOOR_DIV": np.floor_divide,
    "FLOOR_MOD": np.remainder,
    "HARD_SWISH": lambda x: x * np.clip(x + 3, 0, 6) / 6,
    "LOGICAL_OR": np.logical_or,
    "RANGE": lambda start, end, step: np.arange(start, end, step, dtype=start.dtype),
    "REVERSE_V2": lambda x, axes: np.flip(x, axes.tolist()),
    "SIGN": lambda x: (x > 0).astype(x.dtype) - (x < 0).astype(x.dtype),
    "TOPK_V2": _top_k,
}


def _kernel(function: Callable[..., Any]) -> Callable[[Any], tuple[Any, ...]]:
    def kernel(call: Any) -> tuple[Any, ...]:
        results = function(*call.inputs)
        return results if isinstance(results, tuple) else (results,)

    return kernel


def _mirror_pad(call: Any) -> tuple[Any, ...]:
    return (np.pad(*call.inputs, mode=("reflect", "symmetric")[call.options.mode]),)


def _if(call: Any) -> tuple[Any, ...]:
    condition, *operands = call.inputs
    branch = call.options.thenSubgraphIndex if condition.item() else call.options.elseSubgraphIndex
    return tuple(_run(call.program.document, branch, operands))


def _while(call: Any) -> tuple[Any, ...]:
    document, carried = call.program.document, list(call.inputs)
    while _run(document, call.options.condSubgraphIndex, carried)[0].item():
        carried = _run(document, call.options.bodySubgraphIndex, carried)
    return tuple(carried)


@cache
def _runtime(document: Any, subgraph: int) -> Any:
    from tico.circle import runtime as tico

    class Runtime(tico.CircleReferenceRuntime):
        def prepare(self) -> None:
            """TICO's own would refuse subgraphs. A missing kernel is still an error when met."""

    kernels = tico.default_kernel_registry()
    for name, function in WITHOUT_OPTIONS.items():
        kernels.register_named(name, _kernel(function))
    kernels.register_named("MIRROR_PAD", _mirror_pad)
    kernels.register_named("IF", _if)
    kernels.register_named("WHILE", _while)
    return Runtime(document, subgraph_index=subgraph, registry=kernels, verify=False)


def _run(document: Any, subgraph: int, inputs: Arrays) -> Arrays:
    from tico.circle import runtime as tico
    from tico.circle.runtime.quantization import dequantize_array, quantize_array

    runtime = _runtime(document, subgraph)

    def converted(convert: Callable[..., Any], arrays: Any, tensors: Any) -> Arrays:
        pairs = zip(arrays, tensors, strict=True)
        return [convert(x, tensor) if tensor.is_quantized_integer else x for x, tensor in pairs]

    reals = converted(dequantize_array, inputs, runtime.input_tensors)
    results = runtime.run(reals, mode=tico.ExecutionMode.FAKE_QUANTIZE).outputs
    return converted(quantize_array, results, runtime.output_tensors)


def in_tico(model: Path, inputs: Arrays) -> Arrays:
    """Any error but `Unsupported` is the file's fault, TICO's own "unsupported" ones included."""
    import torch
    from tico.circle import CircleDocument

    torch.set_num_threads(1)
    document = CircleDocument.from_bytes(model.read_bytes())
    if causes := sorted(set(objections(document.model))):
        raise ValueError(f"ONE would refuse the file: {'; '.join(causes)}")
    if any(buffer.offset for buffer in document.model.buffers):
        raise Unsupported("TICO reads no weights from beyond the FlatBuffer")
    document.verify(raise_on_error=True)
    return _run(document, 0, inputs)
