"""Runs whole models through both Vulkan profiles and through ncnn, on one device.

Both sides compute in float32, pay for their transfers, and are checked against PyTorch. They
take turns, and each keeps its best round: ours is the median of a few runs, ncnn's a single run
under its best setting. Mesa's shader cache is empty, so that starting up is cold.
"""

from __future__ import annotations

import argparse
import os
import pickle
import resource
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from corpus import Trial
from judge import exported_model

MODELS = ("resnet18", "mobilenet_v2", "encoder")
PROFILES = ("native", "portable")
DECODER = "smollm2_decode"
TOLERANCE = 1e-3


def error_of(got: np.ndarray, trial: Trial) -> float:
    """As a share of the largest expected magnitude."""
    want = np.load(trial.runs[0].outputs[0]).ravel()
    return float(np.abs(got.ravel() - want).max() / np.abs(want).max())


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@dataclass(frozen=True)
class Contestant:
    name: str
    report: str
    milliseconds: Callable[[], float]
    """Times one round."""


@dataclass(frozen=True)
class Bench:
    options: argparse.Namespace
    scratch: Path
    program: Path

    def clock(self) -> float:
        return cpu_seconds() if self.options.cpu_time else time.perf_counter()

    def graftc(self, *words: str | Path, cached: bool = False) -> tuple[float, str]:
        """The seconds that a command takes, and the last line that it prints."""
        cache = {"MESA_SHADER_CACHE_DISABLE": "false", "MESA_SHADER_CACHE_DIR": str(self.scratch)}
        started = self.clock()
        text = subprocess.check_output(
            [self.program, *words, "--quiet"],
            env=os.environ | (cache if cached else {}),
            text=True,
        )
        return self.clock() - started, text.strip().rpartition("\n")[2]

    def run_time(self, run: list[str | Path]) -> float:
        """In milliseconds. CPU time is what the repeats add, in the best of three processes."""
        repeats = self.options.repeat
        if not self.options.cpu_time:
            return float(self.graftc(*run, "--repeat", str(repeats), cached=True)[1].split()[1])
        few, many = (
            min(self.graftc(*run, "--repeat", str(count), cached=True)[0] for _ in range(3))
            for count in (1, 1 + repeats)
        )
        return 1e3 * (many - few) / repeats

    def ours(self, trial: Trial, profile: str, name: str) -> Contestant:
        file, device = self.scratch / f"{name}.gvk", ("--device", str(self.options.device))
        target = ["--profile", profile, *(device if profile == "native" else ())]
        compiling, _ = self.graftc("compile", trial.model, "-o", file, *target)
        run: list[str | Path] = ["run", file, *device]
        for path in trial.runs[0].inputs:
            run += ["--input", path]
        starting, _ = self.graftc(*run, "--output-dir", self.scratch, cached=True)
        error = error_of(np.load(self.scratch / "output_0.npy"), trial)
        if not error <= TOLERANCE:
            raise SystemExit(f"{trial.name} is off by {error:.1e} under {name}")

        _, summary = self.graftc(*run, "--timings", cached=True)
        report = (
            f"error {error:.0e}, compiling {compiling:.1f} s,"
            f" loading and first run {starting:.1f} s\n{'':24}{summary}"
        )
        return Contestant(name, report, partial(self.run_time, run))

    def call_time(self, call: Callable[[], object]) -> float:
        started = self.clock()
        call()
        return 1e3 * (self.clock() - started)

    def theirs(self, model: str, trial: Trial) -> list[Contestant]:
        """One for each setting under which ncnn is right."""
        import ncnn_side

        x = np.load(trial.runs[0].inputs[0])
        folder = self.options.packed / model if self.options.packed else self.scratch
        if not self.options.packed:
            from ncnn_convert import convert

            convert(trial.model, x, folder)
        right = []
        for it in ncnn_side.start(x, folder, self.options.device, self.clock):
            error = error_of(it.output, trial)
            report = (
                f"error {error:.0e}, loading and first run {it.seconds:.1f} s, {it.setting};"
                f" on the CPU: {it.layers_on_cpu}"
            )
            if error <= TOLERANCE:
                right.append(Contestant("ncnn", report, partial(self.call_time, it.run)))
            else:
                print(f"  ncnn is wrong: {report}")
        if not right:
            raise SystemExit(f"ncnn disagrees with PyTorch on {trial.name}")
        return right

    def measure(self, model: str) -> None:
        if self.options.packed:
            trial = pickle.loads((self.options.packed / model / "trial.pickle").read_bytes())
        else:
            trial = exported_model(model, self.options.cache)
        print(model, flush=True)
        field = [self.ours(trial, profile, profile) for profile in PROFILES]
        if self.options.release:
            field.append(replace(self, program=self.options.release).ours(trial, "native", "release"))
        if model != DECODER and not self.options.without_ncnn:
            field += self.theirs(model, trial)
        rounds = [[each.milliseconds() for each in field] for _ in range(self.options.rounds)]
        best: dict[str, float] = {}
        for each, times in zip(field, zip(*rounds, strict=True), strict=True):
            print(f"  {each.name:9}{min(times):8.1f} ms  {each.report}")
            best[each.name] = min(best.get(each.name, times[0]), *times)
        if "release" in best:
            print(f"  native {best['release'] / best['native']:.2f} x the release's")
        if model == DECODER:
            print(" ", ", ".join(f"{name} {1e3 / best[name]:.1f} tokens/s" for name in PROFILES))
        elif peer := best.get("ncnn"):
            print(" ", ", ".join(f"{name} {peer / best[name]:.1f} x ncnn" for name in PROFILES))


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graft-judge"
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("models", nargs="*", default=MODELS, help=f"of the conformance cases; also try {DECODER}")
    add("--graftc", required=True, type=Path)
    add("--device", type=int, default=0, help="a number from 'graftc devices'")
    add("--rounds", type=int, default=5, help="turns that each side gets")
    add("--repeat", type=int, default=5, help="timed runs of each of our files in a round")
    add("--cpu-time", action="store_true", help="for a CPU driver on a busy machine")
    add("--without-ncnn", action="store_true")
    add("--release", type=Path, help="another graftc, whose native profile runs too")
    add("--packed", type=Path, help="take the models from what bench/travel/ has packed")
    add("--cache", type=Path, default=cache)
    options = parser.parse_args()
    os.environ.setdefault("LP_NUM_THREADS", "1")
    os.environ["MESA_SHADER_CACHE_DISABLE"] = "true"
    subprocess.run([options.graftc, "devices"], check=True)
    for model in options.models:
        with TemporaryDirectory(prefix="graft-bench-") as scratch:
            Bench(options, Path(scratch), options.graftc).measure(model)


if __name__ == "__main__":
    main()
