"""Gives the shaders of whole models to Mesa's compilers for five GPUs, and fails if one spills."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from judge import exported_model
from options import CACHE

HERE = Path(__file__).resolve().parent
SPILLS = {
    "adreno": ("STP Count",),
    "amd": ("Spilled VGPRs", "Spilled SGPRs", "Scratch size"),
    "nvidia": ("Spills to memory", "SLM size"),
    "apple": ("Spills", "Scratch"),
    "mali": ("Spills",),
}
"""Each driver's statistics that count what does not fit its registers."""
PRODUCTS = ("conv", "linear", "vector_product")
"""Mali has so few registers that only these are held to it."""
MODELS = ("resnet18", "mobilenet_v2", "minilm", "whisper_tiny_encoder", "resnet18_int8")
LANGUAGE_MODELS = ("smollm2_prefill", "smollm2_decode")


def on(gpu: str, build: Path, *arguments: str | Path) -> str:
    tool = build / "tests" / ("shader_statistics_arm64" if gpu == "mali" else "shader_statistics")
    command = [HERE / "on.sh", gpu, tool, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"the compiler for {gpu} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def spills_on(gpu: str, build: Path, sources: dict[str, list[str | Path]]) -> list[str]:
    """In `portable`, in the GPU's `native`, and in that with float16 activations."""
    found, count = [], 0
    with TemporaryDirectory(prefix="graft-spills-") as scratch:
        device, file = Path(scratch, "device.json"), Path(scratch, "model.gvk")
        device.write_text(on(gpu, build))
        native = ["--profile=native", f"--device={device}"]
        profiles = {"portable": [], "native": native, "float16": [*native, "--activations=fp16"]}
        for name, source in sources.items():
            for profile, flags in profiles.items():
                command = [build / "graftc", "compile", *source, *flags, "-q", "-o", file]
                subprocess.run(command, check=True)
                lines = on(gpu, build, file, *(PRODUCTS if gpu == "mali" else ())).splitlines()
                count += len(lines)
                for row in map(json.loads, lines):
                    if spilled := {key: row[key] for key in SPILLS[gpu] if row[key]}:
                        found.append(f"{gpu}, {name}, {profile}: {row['shader']} has {spilled}")
    print(*found, f"{gpu}: {len(found)} of {count} shaders spill", sep="\n", flush=True)
    return found if count else [f"no shader was compiled for {gpu}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpus", nargs="*", default=list(reversed(SPILLS)))
    parser.add_argument("--build", type=Path, required=True, help="the folder that holds graftc")
    parser.add_argument("-k", default="", metavar="SUBSTRING", help="only models with this name")
    options = parser.parse_args()
    sources: dict[str, list[str | Path]] = {"wide_heads": [HERE / "wide_heads.graft"]}
    for name in (*MODELS, *LANGUAGE_MODELS):
        sources[name] = [exported_model(name, CACHE).model]
    sources |= {f"{name} in int4": [*sources[name], "--weights=int4"] for name in LANGUAGE_MODELS}
    sources = {name: source for name, source in sources.items() if options.k in name}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        found = list(pool.map(lambda gpu: spills_on(gpu, options.build, sources), options.gpus))
    return int(any(found))


if __name__ == "__main__":
    sys.exit(main())
