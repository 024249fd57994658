"""Measures SmolLM2 in 4 bits: its size, its quality, and its speed beside llama.cpp on one thread."""

from __future__ import annotations

import argparse
import os
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import export
import numpy as np
import peers
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from runtimes import CHUNK, Runtime, load

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 512
PROMPT = 32
"""Decoding fills the cache from here to its end."""


def compile_measured(name: str, folder: Path, options: Sequence[str]) -> Path:
    """Prints the file's size, and the time and the memory that making it took."""
    file, started = folder / name, time.perf_counter()
    command = [*export.compile_command(folder, file, CONTEXT), "--weights=int4", *options]
    peak = folder / "peak"
    subprocess.run(["time", "-f%M", "-o", peak, *command], check=True, capture_output=True)
    seconds, size = time.perf_counter() - started, file.stat().st_size / 1e6
    archives = sum(Path(word).stat().st_size for word in command if word.endswith(".pt2"))
    extra = (int(peak.read_text()) * 1024 - archives) / 1e6
    print(f"{name}: {size:.1f} MB in {seconds:.1f} s, and {extra:.0f} MB beyond the archives")
    return file


def by_q4_0(weights: torch.Tensor) -> torch.Tensor:
    """Each block of 32 puts its element of the largest magnitude at -8."""
    blocks = weights.view(-1, 32)
    scales = blocks.gather(1, blocks.abs().argmax(1, keepdim=True)) / -8
    codes = (blocks / scales + 8.5).floor().clamp(0, 15) - 8
    return (codes * scales.half().float()).view_as(weights)


def divergence(wanted: torch.Tensor, got: torch.Tensor) -> float:
    """The mean KL divergence over the positions, in nats."""
    exact = wanted.log_softmax(-1)
    return float((exact.exp() * (exact - got.log_softmax(-1))).sum(-1).mean())


def logits_of(runtime: Runtime, passages: torch.Tensor) -> torch.Tensor:
    rows = [
        [runtime.step("decode", [token], i).copy() for i, token in enumerate(passage)]
        for passage in passages.tolist()
    ]
    return torch.from_numpy(np.array(rows))


@torch.no_grad()
def report_quality(network: Any, passages: torch.Tensor, runtimes: dict[str, Runtime]) -> None:
    """The yardstick has its embedding and its activations in float. It changes `network`."""
    wanted = network(passages).logits
    for layer in network.model.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.weight.copy_(by_q4_0(layer.weight))
    yardstick = divergence(wanted, network(passages).logits)
    print(f"KL to float on {passages.numel()} tokens, Q4_0's formula: {yardstick:.3f}")
    for name, runtime in runtimes.items():
        measured = divergence(wanted, logits_of(runtime, passages))
        print(f"  {name}: {measured:.3f}, {measured / yardstick:.2f} times that")


def decoding(runtime: Runtime, prompt: Sequence[int]) -> float:
    """Tokens a second, each the likeliest after those before it."""
    for position, token in enumerate(prompt[:PROMPT]):
        logits = runtime.step("decode", [token], position)
    started = time.perf_counter()
    for position in range(PROMPT, CONTEXT):
        logits = runtime.step("decode", [int(logits.argmax())], position)
    return (CONTEXT - PROMPT) / (time.perf_counter() - started)


def reading(runtime: Runtime, prompt: Sequence[int]) -> float:
    repeats, started = 10, time.perf_counter()
    for _ in range(repeats):
        runtime.step("prefill", prompt[:CHUNK], 0)
    return repeats * CHUNK / (time.perf_counter() - started)


def report_speed(
    title: str, speed: Callable[[Runtime], float], runtimes: dict[str, Runtime], rounds: int
) -> None:
    """The sides take turns, and each keeps its best round. Ratios are the first's to each."""
    best = dict.fromkeys(runtimes, 0.0)
    for _ in range(rounds):
        for name, runtime in runtimes.items():
            best[name] = max(best[name], speed(runtime))
    first, ours = next(iter(best.items()))
    print(f"{title}, tokens a second")
    for name, rate in best.items():
        print(
            f"  {name}: {rate:.1f}" + f", {first} is {ours / rate:.2f} times that" * (name != first)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--release", type=Path, required=True, help="the graftc of release 0.1.0")
    add("--rounds", type=int, default=3)
    add("--text", type=Path, default="/usr/share/common-licenses/GPL-3", help="for the KL")
    add("--all-runtimes", action="store_true", help="also onert and Vulkan, which take long")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).eval()
    tokens = tokenizer(" ".join(options.text.read_text().split()), return_tensors="pt").input_ids
    passages = tokens[0, : 2 * CONTEXT].view(2, CONTEXT)
    prompt = passages[0].tolist()
    with TemporaryDirectory(prefix="graft-llm-") as scratch:
        folder = Path(scratch)
        export.export(MODEL, tokenizer, CONTEXT, folder)
        export.write_calibration(tokenizer, 2048, folder / "calibration")
        files = {
            end: compile_measured(f"int4.{end}", folder, []) for end in ("tflite", "circle", "gvk")
        }
        gptq = compile_measured("gptq.tflite", folder, ["--calibrate", str(folder / "calibration")])
        command = [options.release, "compile", folder / "decode.pt2", "--state-as-io", "-q"]
        subprocess.run([*command, "-o", folder / "release.tflite"], check=True)
        peers.write_q4_0(network, folder / "q4_0.gguf")
        print(f"llama.cpp's Q4_0: {(folder / 'q4_0.gguf').stat().st_size / 1e6:.1f} MB")

        sides: dict[str, Runtime] = {"LiteRT": load(files["tflite"], 1)}
        sides["llama.cpp"] = peers.LlamaCpp(folder / "q4_0.gguf", CONTEXT)
        title = f"A prompt of {CHUNK} tokens"
        report_speed(title, lambda side: reading(side, prompt), sides, 3 * options.rounds)
        if options.all_runtimes:
            sides |= {"onert": load(files["circle"], 1), "Vulkan": load(files["gvk"], 1)}
        release = {"float32 of 0.1.0": peers.Release(folder / "release.tflite")}
        title = f"Decoding from {PROMPT} to {CONTEXT}"
        report_speed(title, lambda side: decoding(side, prompt), sides | release, options.rounds)
        report_quality(network, passages, sides | {"LiteRT with GPTQ": load(gptq, 1)})


if __name__ == "__main__":
    main()
