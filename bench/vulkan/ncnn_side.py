"""Converts a .pt2 archive for ncnn, and starts ncnn's float32 Vulkan path under each setting."""

from __future__ import annotations

import re
import subprocess
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ncnn
import numpy as np
import pnnx
import torch
from torch.jit._trace import trace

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


def convert(archive: Path, x: np.ndarray, folder: Path) -> dict[str, int]:
    """Writes m.ncnn.param and m.ncnn.bin, and returns the batch axis of each input and output."""
    module = torch.export.load(archive).module(check_guards=False)
    with warnings.catch_warnings(action="ignore"):  # pnnx reads only TorchScript, now deprecated.
        trace(module, (torch.from_numpy(x),), check_trace=False).save(str(folder / "m.pt"))
    shape = ",".join(map(str, x.shape))
    command = [pnnx.EXEC_PATH, "m.pt", f"inputshape=[{shape}]", "fp16=0"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if not (folder / "m_ncnn.py").exists():
        raise SystemExit(f"pnnx failed:\n{done.stderr[-2000:]}")
    sample = (folder / "m_ncnn.py").read_text()
    found = re.findall(r"((?:in|out)\d+)\.numpy\(.*?batch_index=(\d+)", sample)
    return {blob: int(axis) for blob, axis in found}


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


def start(
    archive: Path, x: np.ndarray, folder: Path, device: int, clock: Callable[[], float]
) -> list[Started]:
    """Loads the model under each setting, and runs it once."""
    axes = convert(archive, x, folder)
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
