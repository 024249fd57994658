"""Writes the table of docs/backends.md from what graftc makes of one call of each operator."""

from __future__ import annotations

import argparse
import difflib
import logging
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import flatbuffers
import torch
from torch.utils._pytree import tree_flatten, tree_unflatten

from backend_samples import SAMPLES, UNSAMPLED, Constant, Sample
from flatfile import FlatFile
from listed_operators import listed_names

PAGE = Path(__file__).resolve().parents[2] / "docs/backends.md"
MARK = "<!-- tests/conformance/backend_table.py writes the rest of this page. -->\n"

COLUMNS = {
    "Circle `onert`": (".circle", "--profile", "onert"),
    "Circle `full`": (".circle", "--profile", "full"),
    "TFLite": (".tflite",),
    "Vulkan": (".gvk",),
}
ADAPTERS = {"RESHAPE", "TRANSPOSE", "CAST", "SHAPE"}
"""Circle operators that only fit a tensor to a kernel."""
METHODS, DISPATCHES = 7, 5
"""The positions of these fields in their tables, as docs/gvk.md gives them."""

Cells = tuple[str, ...]


def export(sample: Sample, archive: Path) -> None:
    leaves, structure = tree_flatten(sample.arguments)

    class Call(torch.nn.Module):
        def forward(self, *inputs: torch.Tensor) -> Any:
            remaining = iter(inputs)
            given = [next(remaining) if torch.is_tensor(leaf) else leaf for leaf in leaves]
            arguments = [leaf.value if isinstance(leaf, Constant) else leaf for leaf in given]
            return sample.function(*tree_unflatten(arguments, structure))

    # PyTorch would take two uses of one tensor for one input.
    inputs = tuple(leaf.contiguous().clone() for leaf in leaves if torch.is_tensor(leaf))
    shapes = None
    if sample.dynamic_axis is not None:
        shapes = torch.export.ShapesCollection()
        shapes[inputs[0]] = {sample.dynamic_axis: torch.export.Dim.DYNAMIC(max=64)}
    torch.export.save(torch.export.export(Call(), inputs, dynamic_shapes=shapes), archive)


def describe_circle(file: Path) -> str:
    operators = list(FlatFile.read(file).operators.elements())
    chief = [name for name in operators if name not in ADAPTERS] or operators
    is_short = len(chief) == len(set(chief)) <= 2
    return ", ".join(chief) if is_short else f"{len(operators)} operators"


def describe_gvk(file: Path) -> str:
    def field(table: flatbuffers.Table, position: int) -> int:
        return table.Offset(4 + 2 * position)

    data = file.read_bytes()[4:]
    program = flatbuffers.Table(data, int.from_bytes(data[:4], "little"))
    method = flatbuffers.Table(data, program.Indirect(program.Vector(field(program, METHODS))))
    count = method.VectorLen(field(method, DISPATCHES))
    return f"{count} dispatch{'' if count == 1 else 'es'}"


def cell(graftc: Path, archive: Path, suffix: str, *flags: str) -> str:
    file = archive.with_suffix(suffix)
    command = [graftc, "compile", archive, "-o", file, "--pad-outputs", *flags]
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode == 1:
        return "**refused**"
    done.check_returncode()
    return describe_gvk(file) if suffix == ".gvk" else describe_circle(file)


def cells_of_samples(graftc: Path) -> list[Cells]:
    def cells(archive: Path) -> Cells:
        return tuple(cell(graftc, archive, *column) for column in COLUMNS.values())

    with TemporaryDirectory(prefix="graft-table-") as scratch, ThreadPoolExecutor(2) as pool:
        pending = []
        for i, sample in enumerate(SAMPLES):
            archive = Path(scratch) / f"{i}.pt2"
            export(sample, archive)
            pending.append(pool.submit(cells, archive))
        return [job.result() for job in pending]


def table(graftc: Path) -> str:
    """An operator's forms share a row if the backends treat them alike."""
    forms: dict[tuple[str, Cells], list[str]] = {}
    for sample, cells in zip(SAMPLES, cells_of_samples(graftc), strict=True):
        forms.setdefault((sample.name, cells), []).append(sample.form)
    lines = [("Operator", "Form", *COLUMNS), ("---",) * (2 + len(COLUMNS))]
    for (name, cells), alike in sorted(forms.items(), key=lambda row: row[0][0].lower()):
        label = "; ".join(form or "usual" for form in alike) if any(alike) else ""
        lines.append((f"`{name}`", label, *cells))
    return "".join(f"| {' | '.join(line)} |\n".replace("|  |", "| |") for line in lines)


def operators_without_sample() -> set[str]:
    """Of ATen's public names. The reader's suite holds operators.md to the reader."""
    listed = {name.partition(".")[0] for names in listed_names() for name in names}
    public = {name for name in listed if re.fullmatch(r"[a-z]\w*", name)}
    return public - set(UNSAMPLED.split()) - {sample.name for sample in SAMPLES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graftc", required=True, type=Path)
    parser.add_argument("--check", action="store_true", help="fail if the page is stale")
    options = parser.parse_args()
    if missing := operators_without_sample():
        raise SystemExit(f"backend_samples.py has no sample of {', '.join(sorted(missing))}")

    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    old = PAGE.read_text()
    new = f"{old[: old.index(MARK)]}{MARK}\n{table(options.graftc)}"
    if not options.check:
        PAGE.write_text(new)
    elif new != old:
        sys.stdout.writelines(difflib.unified_diff(old.splitlines(True), new.splitlines(True), n=0))
        raise SystemExit("docs/backends.md is stale: run backend_table.py without --check")


if __name__ == "__main__":
    main()
