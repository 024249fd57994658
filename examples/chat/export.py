"""Exports a causal language model as two methods that share a cache, and compiles them."""

from __future__ import annotations

import subprocess
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AttentionInterface, AutoModelForCausalLM, GenerationConfig
from transformers.integrations.executorch import TorchExportableModuleWithStaticCache
from transformers.integrations.sdpa_attention import sdpa_attention_forward

from runtimes import BUILD, CHUNK, inputs_for


def attend_to_window(
    layer: Any, query: Tensor, keys: Tensor, values: Tensor, mask: Tensor, **more: Any
) -> Any:
    """Reads only as much of the cache as the mask covers."""
    width = mask.shape[-1]
    return sdpa_attention_forward(
        layer, query, keys[:, :, :width], values[:, :, :width], mask, **more
    )


class Step(TorchExportableModuleWithStaticCache):
    """Writes tokens into the cache from `position` on, and gives the logits of the next one.

    `window` holds the positions 0, 1, ... that attention reads. Its length is dynamic, so a step
    costs as much as the cache is full, while the cache itself keeps its size and its place.
    """

    def forward(self, tokens: Tensor, position: Tensor, window: Tensor) -> Tensor:
        for layer in self.static_cache.layers:
            layer.cumulative_length.copy_(position[0])
        positions = position + torch.arange(tokens.shape[1])
        mask = (window <= positions[:, None])[None, None]
        cache = self.static_cache
        return self.model(tokens, mask, cache=cache, use_cache=True, logits_to_keep=1).logits


def export(model: str, tokenizer: Any, context: int, folder: Path) -> None:
    """Writes decode.pt2, which takes one token, and prefill.pt2, which takes a chunk of a prompt."""
    warnings.filterwarnings("ignore", ".*side effects happened")  # In transformers' bookkeeping.
    AttentionInterface.register("window", attend_to_window)
    network = AutoModelForCausalLM.from_pretrained(
        model, dtype=torch.float32, attn_implementation="window"
    ).eval()
    network.generation_config = GenerationConfig(use_cache=True, cache_implementation="static")
    # PyTorch would guard against a window that is the whole cache, so that is one longer.
    step = Step(network, batch_size=1, max_cache_len=context + 1, device="cpu")
    sizes = (None, None, {0: torch.export.Dim("width", min=CHUNK, max=context)})
    sample = tokenizer(" ".join(topics["assert"].split()), return_tensors="pt").input_ids
    for method, count in (("decode", 1), ("prefill", CHUNK)):
        inputs = (sample[:, :count].clone(), torch.tensor([0]), torch.arange(context))
        program = torch.export.export(step, inputs, dynamic_shapes=sizes, strict=True)
        torch.export.save(program, folder / f"{method}.pt2")


def write_calibration(tokenizer: Any, tokens: int, folder: Path) -> None:
    """Passages from Python's own manual, which every machine has, as runs of prefill."""
    passages = (
        tokenizer(" ".join(text.split()[:CHUNK])).input_ids for text in sorted(topics.values())
    )
    chunks = [ids[:CHUNK] for ids in passages if len(ids) >= CHUNK]
    folder.mkdir(exist_ok=True)
    for i, chunk in enumerate(chunks[: tokens // CHUNK]):
        np.savez(folder / f"{i:03}.npz", *inputs_for(chunk, 0))


def compile_command(folder: Path, output: Path, context: int) -> list[str]:
    """Only the Vulkan runtime keeps state itself. onert runs one method, and has a kernel for
    writing to a cache only if all sizes are fixed."""
    decode, prefill = (str(folder / f"{method}.pt2") for method in ("decode", "prefill"))
    words = {
        ".tflite": [decode, prefill, "--state-as-io"],
        ".circle": [decode, "--state-as-io", f"--shape=window={context}"],
        ".gvk": [decode, prefill, "--profile=native"],
    }
    return [str(BUILD / "graftc"), "compile", *words[output.suffix], "-o", str(output)]


def compile_model(folder: Path, output: Path, context: int, options: Sequence[str]) -> None:
    command = [*compile_command(folder, output, context), *options]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise SystemExit("graftc could not compile the model")
