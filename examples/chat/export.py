"""Exports a causal language model as two methods that share a cache, and compiles them."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM, GenerationConfig
from transformers.integrations.executorch import TorchExportableModuleWithStaticCache

from runtimes import BUILD, CHUNK


class Step(TorchExportableModuleWithStaticCache):
    """Writes tokens into the cache from `position` on, and gives the logits of the next one."""

    def forward(self, tokens: torch.Tensor, position: torch.Tensor) -> torch.Tensor:
        for layer in self.static_cache.layers:
            layer.cumulative_length.copy_(position[0])
        step = self.model(tokens, cache=self.static_cache, use_cache=True, logits_to_keep=1)
        return step.logits


def export(model: str, tokenizer: Any, context: int, folder: Path) -> None:
    """Writes decode.pt2, which takes one token, and prefill.pt2, which takes a chunk of a prompt."""
    network = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32).eval()
    network.generation_config = GenerationConfig(use_cache=True, cache_implementation="static")
    step = Step(network, batch_size=1, max_cache_len=context, device="cpu")
    sample = tokenizer(" ".join(topics["assert"].split()), return_tensors="pt").input_ids
    for method, count in (("decode", 1), ("prefill", CHUNK)):
        inputs = (sample[:, :count].clone(), torch.tensor([0]))
        torch.export.save(torch.export.export(step, inputs, strict=True), folder / f"{method}.pt2")


def write_calibration(tokenizer: Any, tokens: int, folder: Path) -> None:
    """Passages from Python's own manual, which every machine has, as runs of prefill."""
    passages = (tokenizer(" ".join(text.split()[:CHUNK])).input_ids for text in sorted(topics.values()))
    chunks = [ids[:CHUNK] for ids in passages if len(ids) >= CHUNK]
    folder.mkdir(exist_ok=True)
    for i, chunk in enumerate(chunks[: tokens // CHUNK]):
        np.savez(folder / f"{i:03}.npz", tokens=np.array([chunk]), position=np.array([0]))


def compile_command(folder: Path, output: Path, options: Sequence[str]) -> list[str]:
    """Only the Vulkan runtime keeps state itself."""
    archives = [str(folder / f"{method}.pt2") for method in ("decode", "prefill")]
    state = ["--profile", "native"] if output.suffix == ".gvk" else ["--state-as-io"]
    return [str(BUILD / "graftc"), "compile", *archives, "-o", str(output), *state, *options]


def compile_model(folder: Path, output: Path, options: Sequence[str]) -> None:
    if subprocess.run(compile_command(folder, output, options), stdout=sys.stderr).returncode:
        raise SystemExit("graftc could not compile the model")
