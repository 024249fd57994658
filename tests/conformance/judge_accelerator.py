"""Loads files of the profile `gpu` in LiteRT's GPU accelerator alone, and compares with PyTorch.

It needs a Vulkan driver that WebGPU accepts: tests/gpu/on.sh swiftshader python THIS --graftc PATH
"""

from __future__ import annotations

import argparse
import subprocess
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.gpu_options import GpuOptions
from ai_edge_litert.hardware_accelerator import HardwareAccelerator
from ai_edge_litert.options import Options
from torch import nn, randn
from torch.utils._pytree import tree_leaves

from casekit import Case
from compare import difference
from parts import integers, net

FLAGS = ("--profile", "gpu", "--finite", "--int32-io")


def attention_with_a_fused_projection() -> Case:
    def forward(self, x):
        q, k, v = self.qkv(x).reshape(2, 10, 3, 4, 8).permute(2, 0, 3, 1, 4).unbind(0)
        return F.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)

    return Case(net(forward, qkv=nn.Linear(32, 96)), (randn(2, 10, 32),))


def multihead_attention() -> Case:
    return Case(nn.TransformerEncoderLayer(32, 4, 64, batch_first=True), (randn(2, 10, 32),))


def pixel_shuffle() -> Case:
    layers = nn.Conv2d(3, 12, 3), nn.PixelShuffle(2), nn.Conv2d(3, 4, 3), nn.PixelUnshuffle(2)
    return Case(nn.Sequential(*layers), (randn(1, 3, 8, 6),))


def functions_that_are_repaired_for_nan() -> Case:
    return Case(lambda x, y: (x.exp() + 1).log().maximum(y).amax(1), (randn(3, 8), randn(3, 8)))


def bert() -> Case:
    from transformers import BertConfig, BertModel

    sizes = {"hidden_size": 32, "num_attention_heads": 4, "intermediate_size": 64}
    model = BertModel(BertConfig(vocab_size=100, num_hidden_layers=1, **sizes))
    mask = (torch.arange(10) < torch.tensor([[10], [6]])).long()
    return Case(
        net(lambda self, *words: tuple(self.bert(*words).values()), bert=model),
        (integers(0, 100, 2, 10), mask, integers(0, 2, 2, 10)),
    )


CASES = (
    attention_with_a_fused_projection,
    multihead_attention,
    pixel_shuffle,
    functions_that_are_repaired_for_nan,
    bert,
)


def on_gpu_alone(file: Path, inputs: list[Any], wanted: list[Any]) -> list[Any]:
    """Without the CPU among the accelerators, a file that is not taken whole fails to load."""
    options = Options(HardwareAccelerator.GPU, gpu_options=GpuOptions(enforce_f32=True))
    model = CompiledModel.from_file(str(file), options=options)
    sources, sinks = model.create_input_buffers(0), model.create_output_buffers(0)
    for buffer, array in zip(sources, inputs, strict=True):
        buffer.write(array.astype(np.int32) if array.dtype == np.int64 else array)
    model.run_by_index(0, sources, sinks)
    pairs = zip(sinks, wanted, strict=True)
    return [np.reshape(buffer.read(y.size, y.dtype), y.shape) for buffer, y in pairs]


def fault_of(case: Case, graftc: Path, folder: Path, flags: tuple[str, ...] = FLAGS) -> str | None:
    module = case.as_module().eval()
    with torch.no_grad():
        wanted = [y.numpy() for y in tree_leaves(module(*case.inputs))]
    archive, file = folder / "model.pt2", folder / "model.tflite"
    torch.export.save(torch.export.export(module, case.inputs), archive)
    subprocess.run([graftc, "compile", archive, "-o", file, "--quiet", *flags], check=True)
    try:
        found = on_gpu_alone(file, [x.numpy() for x in case.inputs], wanted)
    except RuntimeError:
        return "the accelerator does not take it whole"
    faults = (difference(*pair, 1e-4) for pair in zip(found, wanted, strict=True))
    return next(filter(None, faults), None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graftc", type=Path, required=True)
    graftc = parser.parse_args().graftc
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    with TemporaryDirectory() as name:
        faults = {make.__name__: fault_of(make(), graftc, Path(name)) for make in CASES}
        is_refused = fault_of(pixel_shuffle(), graftc, Path(name), flags=())
    faults["a file for the CPU is told apart"] = None if is_refused else "it was taken whole"
    for title, fault in faults.items():
        print(f"{title}: {fault or 'right'}")
    return int(any(faults.values()))


if __name__ == "__main__":
    raise SystemExit(main())
