"""Runs the steps of a compiled language model in LiteRT, onert or graft's Vulkan runtime."""

from __future__ import annotations

import ctypes
import math
import os
import subprocess
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

BUILD = Path(os.environ.get("GRAFT_BUILD") or Path(__file__).parents[2] / "build-release")
CHUNK = 64
"""How many tokens the method prefill takes. The window grows by as many, since a new size costs."""

Logits: TypeAlias = NDArray[np.float32]


def inputs_for(tokens: Sequence[int], position: int) -> list[NDArray[np.int64]]:
    """The tokens, their position, and a window that reaches past them."""
    width = math.ceil((position + len(tokens)) / CHUNK) * CHUNK
    return [np.array(numbers, np.int64) for numbers in ([tokens], [position], np.arange(width))]


class Runtime:
    """A model and its cache. Writing at a position forgets what followed it."""

    shortest_chunk = 8
    """Fewer tokens than this are decoded one by one, and not padded to a chunk."""

    def step(self, method: str, tokens: Sequence[int], position: int) -> Logits:
        raise NotImplementedError

    def feed(self, tokens: Sequence[int], position: int, context: int) -> Logits:
        """The logits of the token after these. `context` is the length of the cache."""
        while True:
            count = len(tokens) if len(tokens) == CHUNK else min(len(tokens) - 1, CHUNK)
            if count >= self.shortest_chunk and position + CHUNK <= context:
                logits = self.step("prefill", [*tokens[:count], *[0] * (CHUNK - count)], position)
            else:
                count, logits = 1, self.step("decode", tokens[:1], position)
            tokens, position = tokens[count:], position + count
            if not tokens:
                return logits


class LiteRT(Runtime):
    """Each cache is one buffer for its input and its output, so that it is written in place."""

    INPUTS = ("tokens", "position", "window")

    def __init__(self, file: Path, threads: int) -> None:
        from ai_edge_litert.compiled_model import CompiledModel
        from ai_edge_litert.options import CpuOptions, Options

        options = Options(cpu_options=CpuOptions(num_threads=threads))
        self.model = CompiledModel.from_file(str(file), options=options)
        self.caches: dict[str, Any] = {}
        for name in set(self.model.get_signature_list()["forward"]["inputs"]) - {*self.INPUTS}:
            cache = self.caches[name] = self.model.create_input_buffer_by_name("forward", name)
            details = cache.get_tensor_details()
            cache.write(np.zeros(details["shape"], details["dtype"]))
        self.outputs = {f"{name}_1": cache for name, cache in self.caches.items()}
        self.outputs["output"] = self.model.create_output_buffer_by_name("forward", "output")
        self._vocabulary = self.outputs["output"].get_tensor_details()["shape"][-1]
        self._inputs: dict[str, tuple[int, dict[str, Any]]] = {}

    def step(self, method: str, tokens: Sequence[int], position: int) -> Logits:
        arrays = inputs_for(tokens, position)
        width, inputs = self._inputs.get(method, (0, {}))
        if width != len(arrays[2]):
            self.model.resize_input_tensor_by_name(method, "window", arrays[2].shape)
            inputs = {n: self.model.create_input_buffer_by_name(method, n) for n in self.INPUTS}
            self._inputs[method] = len(arrays[2]), inputs
        for name, array in zip(self.INPUTS, arrays, strict=True):
            inputs[name].write(array)
        self.model.run_by_name(method, inputs | self.caches, self.outputs)
        return self.outputs["output"].read(self._vocabulary, np.float32)


class TensorInfo(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("rank", ctypes.c_int32), ("dims", ctypes.c_int32 * 6))


class Onert(Runtime):
    """Through its C interface, which takes buffers of our own. Its file has one method."""

    shortest_chunk = CHUNK + 1

    def __init__(self, file: Path, threads: int) -> None:
        os.environ["NUM_THREADS"] = str(threads)
        self._library = ctypes.CDLL(str(files("onert") / "native/libonert.so"))
        self._session = ctypes.c_void_p()
        self._library.nnfw_create_session(ctypes.byref(self._session))
        self._call("load_model_from_file", bytes(file))
        self._call("set_available_backends", b"cpu")
        self._call("prepare")
        count = ctypes.c_uint32()
        self._call("output_size", ctypes.byref(count))
        infos = [self._info("output", i) for i in range(count.value)]
        self._logits, *self._caches = [np.zeros(i.dims[: i.rank], np.float32) for i in infos]
        self._window = np.arange(self._info("input", 2).dims[0], dtype=np.int64)
        self._next_caches = [cache.copy() for cache in self._caches]

    def step(self, method: str, tokens: Sequence[int], position: int) -> Logits:
        inputs = [*inputs_for(tokens, position)[:2], self._window, *self._caches]
        for side, arrays in (("input", inputs), ("output", [self._logits, *self._next_caches])):
            for i, array in enumerate(arrays):
                memory = ctypes.c_void_p(array.ctypes.data), ctypes.c_size_t(array.nbytes)
                self._call(f"set_{side}", i, self._info(side, i).type, *memory)
        self._call("run")
        self._caches, self._next_caches = self._next_caches, self._caches
        return self._logits.flatten()

    def _info(self, side: str, index: int) -> TensorInfo:
        info = TensorInfo()
        self._call(f"{side}_tensorinfo", index, ctypes.byref(info))
        return info

    def _call(self, function: str, *arguments: Any) -> None:
        if getattr(self._library, f"nnfw_{function}")(self._session, *arguments):
            raise RuntimeError(f"onert failed in nnfw_{function}")


class Vulkan(Runtime):
    """The runtime is a C++ library, so vulkan_steps.cpp runs it."""

    def __init__(self, file: Path, threads: int) -> None:
        self._child = subprocess.Popen(
            [BUILD / "examples/chat/chat_vulkan", file],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"LP_NUM_THREADS": str(threads)},  # For Mesa's CPU driver.
        )

    def step(self, method: str, tokens: Sequence[int], position: int) -> Logits:
        requests, answers = self._child.stdin, self._child.stdout
        assert requests and answers
        width = len(inputs_for(tokens, position)[2])
        requests.write(f"{method} {position} {width} {' '.join(map(str, tokens))}\n".encode())
        requests.flush()
        if not (size := answers.readline()):
            raise RuntimeError("the Vulkan runtime failed")
        return np.frombuffer(answers.read(int(size)), np.float32)


def load(file: Path, threads: int) -> Runtime:
    if file.suffix == ".gvk":
        return Vulkan(file, threads)
    return LiteRT(file, threads) if file.suffix == ".tflite" else Onert(file, threads)
