"""Holds the capability tables to their runtimes.

Each graph of kernel_samples.py is compiled, run in onert, LiteRT or TICO, and compared with
graftc's evaluator. Every entry of onert's and LiteRT's tables must then have occurred in a file
that passed, with each of its types and at its greatest rank. Files of the profile `full` also pass
`--verify`.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from circle_schema import circle
from numpy.typing import NDArray

from compare import check_outputs
from corpus import Run
from flatfile import DTYPES, OPERATORS
from graftc import Graftc
from kernel_samples import PLAIN, STORED, Graph, graphs
from runtimes import execute
from tico_runtime import in_tico
from verdict import Failure, Verdict, last_line

KERNELS = Path(__file__).resolve().parents[2] / "include/graft/circle/profiles/kernels.hpp"
SETS = {
    "none_of": set(),
    "bools": {"bool"},
    "floats": {"float32"},
    "bytes": {"int8", "uint8"},
    "grids": {"int8", "uint8", "int16"},
    "numbers": {"float32", "int32", "int64"},
    "plain": set(PLAIN) - {"uint8"},
    "full_types": set(STORED),
    "litert_types": set(STORED),
} | {f"{name}s": {name} for name in ("int8", "uint8", "int16", "int32", "int64")}
SPECIAL = [np.nan, np.inf, -np.inf, 0, 1, -1, 0.5, 1e-6, 2.5]

Use = tuple[str, str]
"""An operator, and a type, "quantised TYPE" or "rank N"."""


def table_of(profile: str) -> set[Use]:
    def types(column: str) -> set[str]:
        return set().union(*(SETS[name] for name in column.split(" | ")))

    uses = set()
    rows = re.sub(r"if_static\((.*?)\)", r"{\1}", KERNELS.read_text())
    for code, cells in re.findall(r"\{builtin::(\w+),(.*?\})\},", rows, re.DOTALL):
        cell = re.findall(r"\{(.*?)\}", cells)[("onert", "full", "litert").index(profile)]
        if not cell:
            continue
        plain, rank, quantised = [*cell.split(", "), "none_of"][:3]
        entries = types(plain) | {f"quantised {t}" for t in types(quantised)}
        # The judge's own cases run IF, and look up packed weights.
        if code not in ("if_then_else", "embedding_lookup"):
            uses |= {(code.upper(), entry) for entry in (*entries, f"rank {rank}")}
    return uses


def uses_in(file: Path) -> Iterator[Use]:
    model = circle.Model.ModelT.InitFromPackedBuf(file.read_bytes())
    for graph in model.subgraphs:
        for op in graph.operators:
            name = OPERATORS[model.operatorCodes[op.opcodeIndex].builtinCode]
            position = {"TRANSPOSE_CONV": 2, "SELECT_V2": 1, "SCATTER_ND": 1}.get(name, 0)
            x = graph.tensors[op.inputs[position]]
            y = graph.tensors[op.outputs[0]]
            typed = y if name == "QUANTIZE" else x
            yield name, "quantised " * bool(typed.quantization) + DTYPES[typed.type].lower()
            yield name, f"rank {max(len(x.shape), len(y.shape))}"


def draw(random: Any, dtype: str, shape: list[int], values: Any, extreme: bool) -> NDArray[Any]:
    """`values` is "any", "finite", "nonzero", "small", or a number that indices stay below.

    Extreme integers fill their type, unless they are "small". Extreme floats include NaN and the
    infinities, if they may be "any".
    """
    if isinstance(values, int) or dtype == "bool":
        return np.asarray(random.integers(0, 2 if dtype == "bool" else values, shape), dtype)
    if values == "small":
        return np.asarray(random.integers(0, 4, shape), dtype)
    if dtype.startswith("float"):
        data = random.uniform(-3, 3, shape)
        if extreme and values == "any":
            data = np.where(random.random(shape) < 0.3, random.choice(SPECIAL, shape), data)
        return np.asarray(data, dtype)
    limits = np.iinfo(dtype)
    data = random.integers(limits.min + 1, limits.max, shape, dtype)
    data = data >> random.integers(0 if extreme else limits.bits - 5, limits.bits - 3, shape, dtype)
    return np.asarray(np.where(data == 0, 3, data) if values == "nonzero" else data, dtype)


def write_run(name: str, g: Graph, folder: Path, size: int, extreme: bool) -> list[Path]:
    random = np.random.default_rng(zlib.crc32(name.encode()) + size)
    folder.mkdir()
    files = [folder / f"input_{i}.npy" for i in range(len(g.inputs))]
    for file, (dtype, shape, values) in zip(files, g.inputs, strict=True):
        sizes = [sum(map(int, str(e).replace("n", str(size)).split("+"))) for e in shape]
        np.save(file, draw(random, dtype, sizes, values, extreme))
    return files


def verify(graftc: Graftc, source: Path, file: Path, inputs: list[Path]) -> None:
    flags = [word for path in inputs for word in ("--input", path)]
    command = [graftc.path, "compile", source, "-o", file, "--profile", "full", "--verify", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failure(Verdict.WRONG, last_line(done.stderr))


def run_in_tico(file: Path, inputs: list[Path], folder: Path) -> None:
    """It is NumPy, and so needs no process of its own."""
    try:
        outputs = in_tico(file, [np.load(path) for path in inputs])
    except Exception as error:
        raise Failure(Verdict.WRONG, f"TICO cannot run it: {error}") from error
    for i, output in enumerate(outputs):
        np.save(folder / f"output_{i}.npy", output)


def attempt(graftc: Graftc, profile: str, name: str, g: Graph, folder: Path) -> set[Use]:
    source = folder / "sample.graft"
    source.write_text("\n".join(["let n = 3..40", *g.lines, ""]))
    file = folder / ("sample.tflite" if profile == "litert" else "sample.circle")
    if profile != "full":
        graftc.compile(source, file)
    for size, extreme in ((4, False), (7, True)):
        wanted, got = folder / f"wanted_{size}", folder / f"got_{size}"
        inputs = write_run(name, g, wanted, size, extreme)
        graftc.run(source, inputs, wanted)
        got.mkdir()
        if profile == "full":
            verify(graftc, source, file, inputs)
            run_in_tico(file, inputs, got)
        else:
            execute(file, inputs, got, graftc.timeout)
        outputs = sorted(wanted.glob("output_*.npy"))
        # Tolerances are relative to the largest result. A quantised sample has one output.
        tolerance = 1.01 * g.step / np.abs(np.load(outputs[0])).max(initial=1) if g.step else 1e-5
        check_outputs(got, Run(inputs, outputs), tolerance)
    return set(uses_in(file))


def suits(profile: str, name: str) -> bool:
    """onert and ONE's compiler have neither these types nor BITCAST."""
    lacked = {"onert": "int16|float16|float64", "full": "float64"}.get(profile)
    return not (lacked and re.search(rf"(cast_|/)({lacked})/|bitcast", name))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", choices=["onert", "litert", "full"])
    parser.add_argument("--graftc", required=True, type=Path)
    parser.add_argument("-k", default="", metavar="REGEX", help="only these samples")
    parser.add_argument("--jobs", type=int, default=2, metavar="N")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the files there")
    options = parser.parse_args()
    graftc = Graftc(options.graftc, timeout=60)
    chosen = [s for s in graphs() if suits(options.profile, s[0]) and re.search(options.k, s[0])]

    def judge(entry: tuple[str, Graph]) -> set[Use] | None:
        name, g = entry
        with TemporaryDirectory(prefix="graft-kernels-") as scratch:
            folder = Path(options.keep or scratch) / name
            folder.mkdir(parents=True)
            try:
                return attempt(graftc, options.profile, name, g, folder)
            except Failure as failure:
                print(f"{name}: {failure}", flush=True)
                return None

    with ThreadPoolExecutor(options.jobs) as pool:
        passed = [uses for uses in pool.map(judge, chosen) if uses is not None]
    is_whole_run = not options.k and options.profile != "full"
    untried = table_of(options.profile).difference(*passed) if is_whole_run else set()
    for name, entry in sorted(untried):
        print(f"no sample ran {name} with {entry}")
    print(f"{options.profile}: {len(passed)} of {len(chosen)} pass, {len(untried)} entries untried")
    return int(len(passed) < len(chosen) or bool(untried))


if __name__ == "__main__":
    sys.exit(main())
