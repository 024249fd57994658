"""Packs graftc, the judge's small cases, the benchmark's models and ncnn into one small folder."""

from __future__ import annotations

import argparse
import math
import pickle
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from ncnn_convert import convert
from side_by_side import MODELS

from corpus import HERE as CONFORMANCE
from corpus import Run, Trial, find_groups
from judge import exported_model, fill_cache
from options import CACHE

HERE = Path(__file__).resolve().parent
PYTHONS = ("3.11", "3.12", "3.13")
MOST_BYTES = 60_000_000
MOST_CASE_BYTES = 2_000_000
"""Random numbers do not compress, so a larger case stays behind."""


def files_of(trial: Trial) -> list[Path]:
    return [trial.model, *(file for run in trial.runs for file in (*run.inputs, *run.outputs))]


def moved(trial: Trial, root: Path, folder: Path) -> Trial:
    """A copy in a folder within `root`, with paths that are relative to that."""

    def copy(file: Path) -> Path:
        place = folder / file.relative_to(trial.model.parent)
        (root / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, root / place)
        return place

    runs = [Run([*map(copy, run.inputs)], [*map(copy, run.outputs)]) for run in trial.runs]
    return replace(trial, model=copy(trial.model), runs=runs)


def pack_cases(root: Path) -> None:
    groups = find_groups([CONFORMANCE / "cases"], [], CACHE)
    fill_cache(groups, "", ["plain"], CACHE, jobs=2)
    trials = [group.trial(name, "plain") for group in groups for name in group.names("")]
    trials = [trial for trial in trials if "plain" in trial.forms]
    small = [t for t in trials if sum(f.stat().st_size for f in files_of(t)) <= MOST_CASE_BYTES]
    packed = [moved(trial, root, Path("cases", trial.name)) for trial in small]
    (root / "cases.pickle").write_bytes(pickle.dumps(packed))
    print(f"{len(small)} of {len(trials)} cases")


@torch.no_grad()
def make_compressible(weights: dict[str, torch.Tensor]) -> None:
    """Each layer repeats a short run of random weights of its own, and norms scale by 1."""
    for name, tensor in weights.items():
        if tensor.dim() > 1:
            run = torch.randn(1021) * math.sqrt(1.5 / tensor[0].numel())
            tensor.copy_(run[torch.arange(tensor.numel()) % len(run)].view_as(tensor))
        elif name.endswith(("weight", "running_var", "running_mean")):
            tensor.fill_(0 if name.endswith("mean") else 1)


def pack_model(name: str, root: Path) -> None:
    trial = exported_model(name, CACHE)
    trial = moved(replace(trial, runs=trial.runs[:1]), root, Path(name))
    archive, x = root / trial.model, np.load(root / trial.runs[0].inputs[0])
    program = torch.export.load(archive)
    make_compressible(program.state_dict)
    torch.export.save(program, archive)
    with torch.no_grad():
        np.save(root / trial.runs[0].outputs[0], program.module()(torch.from_numpy(x)).numpy())
    with TemporaryDirectory() as scratch:
        convert(archive, x, Path(scratch))
        for file in Path(scratch).glob("m.ncnn.*"):
            shutil.copy(file, root / name)
    (root / name / "trial.pickle").write_bytes(pickle.dumps(trial))


def pack_programs(graftc: Path, root: Path) -> None:
    python = root / "python"
    python.mkdir()
    for script in (*CONFORMANCE.glob("*.py"), *HERE.parent.glob("vulkan/*.py"), HERE / "replay.py"):
        shutil.copy(script, python)
    for package in ("circle_schema", "flatbuffers"):  # The judge imports them.
        spec = find_spec(package)
        assert spec and spec.origin
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(spec.origin).parent, python / package, ignore=skipped)
    requirements = (HERE.parent / "vulkan/requirements.txt").read_text().split()
    (ncnn,) = (word for word in requirements if word.startswith("ncnn=="))
    with TemporaryDirectory() as wheels:
        for version in PYTHONS:
            download = ["download", "-q", "--no-deps", "--only-binary=:all:", "-d", wheels, ncnn]
            pip = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
            subprocess.run([*pip, *download, f"--python-version={version}"], check=True)
        for wheel in Path(wheels).iterdir():
            zipfile.ZipFile(wheel).extractall(python)

    subprocess.run(["strip", "-o", root / "graftc", graftc], check=True)
    libraries = subprocess.check_output(["ldd", graftc], text=True).split()
    (root / "loader").mkdir()
    shutil.copy(libraries[libraries.index("libvulkan.so.1") + 2], root / "loader")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--graftc", required=True, type=Path)
    options = parser.parse_args()
    torch.manual_seed(0)
    with TemporaryDirectory(prefix="graft-travel-") as scratch:
        root, archive = Path(scratch, "contents"), Path(scratch, "contents.tar.xz")
        root.mkdir()
        pack_programs(options.graftc, root)
        pack_cases(root)
        for name in MODELS:
            pack_model(name, root)
        # A dictionary that spans one build of ncnn makes the other two nearly free.
        xz = "--use-compress-program=xz --lzma2=preset=2,dict=64MiB"
        subprocess.run(["tar", "--sort=name", xz, "-C", root, "-cf", archive, "."], check=True)
        if (size := archive.stat().st_size) > MOST_BYTES:
            raise SystemExit(f"the contents take {size} bytes, and may take {MOST_BYTES}")
        options.folder.mkdir(parents=True, exist_ok=True)
        for file in (archive, HERE / "measure.sh"):
            shutil.copy(file, options.folder)
    print(f"{options.folder}: {size / 1e6:.1f} MB. Copy it to the machine, and run measure.sh there.")


if __name__ == "__main__":
    main()
