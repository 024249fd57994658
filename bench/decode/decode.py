"""Times one token of SmolLM2 on one thread of Mesa's CPU driver, with the cache as state."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import export
import numpy as np
import peers
import torch
from llm import CONTEXT, MODEL, PROMPT
from transformers import AutoModelForCausalLM, AutoTokenizer

from runtimes import inputs_for


def graft_speed(graftc: Path, file: Path) -> float:
    inputs = [f"--input={path}" for path in sorted(file.parent.glob("input_*.npy"))]
    printed = subprocess.check_output([graftc, "run", file, *inputs, "--repeat=16", "-q"], text=True)
    return 1e3 / float(printed.split()[-1])


def llama_speed(programs: Path, file: Path) -> float:
    command: list[str | Path] = [programs / "bin/llama-bench", "-m", file, "-o", "json"]
    command += f"-t 1 -ngl 99 -p 0 -d {PROMPT} -n 8 -r 1".split()
    (row,) = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    if "llvmpipe" not in row["gpu_info"]:
        raise SystemExit(f"llama.cpp did not run on Mesa's CPU driver, but on '{row['gpu_info']}'")
    return float(row["avg_ts"])


def measure(options: argparse.Namespace, folder: Path) -> None:
    """The sides take turns, and each keeps its best round."""
    sides: dict[str, Callable[[], float]] = {}
    for name, graftc, flags in (
        ("float32", options.graftc, []),
        ("int4", options.graftc, ["--weights=int4"]),
        ("release", options.release, []),
    ):
        file = folder / f"{name}.gvk"
        command = [graftc, "compile", folder / "decode.pt2", "--profile=native", "-q", "-o", file]
        subprocess.run([*command, *flags], check=True)
        sides[name] = partial(graft_speed, graftc, file)
    sides["llama.cpp"] = partial(llama_speed, options.programs, folder / "q4_0.gguf")
    rounds = [{name: speed() for name, speed in sides.items()} for _ in range(options.rounds)]
    best = {name: max(each[name] for each in rounds) for name in sides}
    print("  tokens a second:", ", ".join(f"{name} {rate:.1f}" for name, rate in best.items()))
    for ours, theirs in (("float32", "release"), ("int4", "release"), ("int4", "llama.cpp")):
        print(f"  {ours} over {theirs}: {best[ours] / best[theirs]:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--graftc", type=Path, required=True)
    add("--release", type=Path, required=True, help="the graftc of release 0.1.0")
    add("--programs", type=Path, required=True, help="a folder with llama.cpp and a newer Mesa")
    add("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ |= {"LP_NUM_THREADS": "1", "GGML_VK_VISIBLE_DEVICES": "0"}

    with TemporaryDirectory(prefix="graft-decode-") as scratch:
        folder = Path(scratch)
        export.export(MODEL, AutoTokenizer.from_pretrained(MODEL), CONTEXT, folder)
        network = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
        peers.write_q4_0(network, folder / "q4_0.gguf")
        for i, array in enumerate(inputs_for([504], PROMPT)):
            np.save(folder / f"input_{i}.npy", array)
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        for prefix in (Path("/usr"), options.programs):
            (manifest,) = prefix.glob("share/vulkan/icd.d/lvp_icd*.json")
            os.environ["VK_ICD_FILENAMES"] = str(manifest)
            subprocess.run([options.graftc, "devices"], check=True)
            measure(options, folder)


if __name__ == "__main__":
    main()
