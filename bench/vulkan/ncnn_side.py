"""Starts ncnn's float32 Vulkan path under each setting."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ncnn
import numpy as np

HALF_PRECISION = ("fp16_packed", "fp16_storage", "fp16_arithmetic", "bf16_packed", "bf16_storage")
# What to switch off in each trial of a convolutional model. No other option has helped.
CONVOLUTION_TRIALS = ((), ("winograd23_convolution", "sgemm_convolution"), ("sgemm_convolution",))


@dataclass(frozen=True)
class Started:
    setting: str
    seconds: float
    output: np.ndarray
    layers_on_cpu: list[str]
    run: Callable[[], np.ndarray]


def load(folder: Path, switched_off: Sequence[str], device: int) -> ncnn.Net:
    net = ncnn.Net()
    net.opt.use_vulkan_compute = True
    net.opt.num_threads = 1
    net.set_vulkan_device(device)
    for option in (*HALF_PRECISION, *switched_off):
        setattr(net.opt, f"use_{option}", False)
    if net.load_param(str(folder / "m.ncnn.param")) or net.load_model(str(folder / "m.ncnn.bin")):
        raise SystemExit("ncnn cannot load the converted model")
    if not net.opt.use_vulkan_compute:
        raise SystemExit("ncnn refused to use Vulkan")
    return net


def infer(net: ncnn.Net, x: np.ndarray, axes: dict[str, int]) -> np.ndarray:
    with net.create_extractor() as extractor:
        extractor.input("in0", ncnn.Mat(x, batch_index=axes["in0"]).clone())
        status, y = extractor.extract("out0")
        if status:
            raise SystemExit("ncnn failed during inference")
        return y.numpy(batch_index=axes["out0"]).copy()


def start(x: np.ndarray, folder: Path, device: int, clock: Callable[[], float]) -> list[Started]:
    """Loads a converted model under each setting, and runs it once."""
    axes = json.loads((folder / "m.ncnn.json").read_text())
    convolves = "\nConvolution " in (folder / "m.ncnn.param").read_text()
    found = []
    for switched_off in CONVOLUTION_TRIALS if convolves else ((),):
        started = clock()
        net = load(folder, switched_off, device)
        output = infer(net, x, axes)
        seconds = clock() - started
        setting = "without " + ", ".join(switched_off) if switched_off else "defaults"
        on_cpu = sorted({layer.type for layer in net.layers() if not layer.support_vulkan})
        found.append(Started(setting, seconds, output, on_cpu, partial(infer, net, x, axes)))
    return found
