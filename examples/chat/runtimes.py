"""Runs the steps of a compiled language model in LiteRT, onert or graft's Vulkan runtime."""

from __future__ import annotations

import ctypes
import os
import subprocess
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BUILD = Path(os.environ.get("GRAFT_BUILD") or Path(__file__).parents[2] / "build-release")
CHUNK = 64
"""How many tokens the method prefill takes."""

Logits = NDArray[np.float32]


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

    def __init__(self, file: Path, threads: int) -> None:
        from ai_edge_litert.compiled_model import CompiledModel
        from ai_edge_litert.options import CpuOptions, Options

        options = Options(cpu_options=CpuOptions(num_threads=threads))
        self._model = CompiledModel.from_file(str(file), options=options)
        names = self._model.get_signature_list()["decode"]["inputs"]
        caches = {
            name: self._model.create_input_buffer_by_name("decode", name)
            for name in names
            if name not in ("tokens", "position")
        }
        for cache in caches.values():
            cache.write(np.zeros(cache.get_tensor_details()["shape"], np.float32))
        logits = self._model.create_output_buffer_by_name("decode", "output")
        self._vocabulary = logits.get_tensor_details()["shape"][-1]
        self._outputs = {"output": logits} | {f"{name}_1": caches[name] for name in caches}
        self._inputs = {
            method: caches
            | {name: self._model.create_input_buffer_by_name(method, name) for name in own}
            for method in ("decode", "prefill")
            for own in [("tokens", "position")]
        }

    def step(self, method: str, tokens: Sequence[int], position: int) -> Logits:
        inputs = self._inputs[method]
        inputs["tokens"].write(np.array(tokens, np.int64))
        inputs["position"].write(np.array([position], np.int64))
        self._model.run_by_name(method, inputs, self._outputs)
        return self._outputs["output"].read(self._vocabulary, np.float32)


class TensorInfo(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("rank", ctypes.c_int32), ("dims", ctypes.c_int32 * 6))


class Onert(Runtime):
    """Through its C interface, which takes buffers of our own. It runs only a file's first method."""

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
        self._next_caches = [cache.copy() for cache in self._caches]

    def step(self, method: str, tokens: Sequence[int], position: int) -> Logits:
        inputs = [np.array(tokens, np.int64), np.array([position], np.int64), *self._caches]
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
        requests.write(f"{method} {position} {' '.join(map(str, tokens))}\n".encode())
        requests.flush()
        if not (size := answers.readline()):
            raise RuntimeError("the Vulkan runtime failed")
        return np.frombuffer(answers.read(int(size)), np.float32)


def load(file: Path, threads: int) -> Runtime:
    if file.suffix == ".gvk":
        return Vulkan(file, threads)
    return LiteRT(file, threads) if file.suffix == ".tflite" else Onert(file, threads)
