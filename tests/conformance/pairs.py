"""graft takes and gives a complex tensor as reals, with a last axis for the two parts."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from corpus import Run, Trial


def is_complex(file: Path) -> bool:
    with file.open("rb") as contents:
        npy.read_magic(contents)
        return npy.read_array_header_1_0(contents)[2].kind == "c"


def in_pairs(trial: Trial, scratch: Path) -> Trial:
    """The trial with a real copy, under `scratch`, in the place of each complex file."""

    def real(file: Path) -> Path:
        if not is_complex(file):
            return file
        copy = scratch / file.parent.name / file.name
        copy.parent.mkdir(exist_ok=True)
        z = np.load(file)
        np.save(copy, np.stack([z.real, z.imag], -1))
        return copy

    runs = [Run([*map(real, run.inputs)], [*map(real, run.outputs)]) for run in trial.runs]
    return replace(trial, runs=runs)
