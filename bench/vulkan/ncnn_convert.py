"""Converts a .pt2 archive for ncnn."""

from __future__ import annotations

import json
import re
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pnnx
import torch
from torch.jit._trace import trace


def convert(archive: Path, x: np.ndarray, folder: Path) -> None:
    """Writes m.ncnn.param and m.ncnn.bin, and the batch axis of each port into m.ncnn.json."""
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
    (folder / "m.ncnn.json").write_text(json.dumps({blob: int(axis) for blob, axis in found}))
