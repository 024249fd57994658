"""Writes the tables of docs/backends.md from what graftc makes of one-operator graphs."""

from __future__ import annotations

import argparse
import difflib
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from flatfile import FlatFile

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGE = DOCS / "backends.md"
MARK = "<!-- tests/conformance/backend_table.py writes the rest of this page. -->\n"

COLUMNS = {
    "Circle `onert`": (".circle", "--profile", "onert"),
    "Circle `full`": (".circle", "--profile", "full"),
    "TFLite": (".tflite",),
    "Vulkan": (".gvk",),
}
VERDICTS = ("kernel", "repaired", "decomposed", "refused")
ADAPTERS = {"RESHAPE", "TRANSPOSE", "CAST", "SHAPE"}
"""Circle operators that only fit a tensor to a kernel."""
FIRED_RULE = re.compile(r"^ +\S+ +\d+ +[1-9]\d*  (\S+) \((\S+)\)$", re.MULTILINE)
"""A line of `--stats`, with the rule and its pass."""
TAKES_APART = re.compile("decompose-|conv3d-to-conv2d")

RESULT_COUNTS = {"top_k": 2, "rnn": 2, "gru": 2, "lstm": 3}
CALLEES = {
    "@branch": "function branch {\n%x = input : float32[]\noutput %x\n}\n",
    "@test": "function test {\n%x = input : bool[]\noutput %x\n}\n",
    "@body": "function body {\n%x = input : bool[]\n%y = constant() {data=bool[] false}\noutput %y\n}\n",
}
"""They compute nothing, since their operators would count as the sample's."""


@dataclass(frozen=True)
class Sample:
    operator: str
    operands: tuple[str, ...]
    """The type of an input, or a constant: a type and its elements."""
    attributes: str
    form: str
    """What sets it apart from the operator's other samples."""

    def text(self) -> str:
        lines = [
            f"%x{i} = "
            + (f"constant() {{data={operand}}}" if " " in operand else f"input : {operand}")
            for i, operand in enumerate(self.operands)
        ]
        operands = ", ".join(f"%x{i}" for i in range(len(self.operands)))
        results = [f"%y{i}" for i in range(RESULT_COUNTS.get(self.operator, 1))]
        lines.append(f"{', '.join(results)} = {self.operator}({operands}) {{{self.attributes}}}")
        if self.operator == "state":
            lines += ["%next = neg(%y0)", 'set_state(%next) {name="s"}']
        lines += [f"output {result}" for result in results]
        body = "\n".join(lines)
        callees = "".join(text for name, text in CALLEES.items() if name in body)
        return f"graft 1\nlet n = 2..8\nfunction forward {{\n{body}\n}}\n{callees}"


def of(operators: str, *operands: str, how: str = "", form: str = "") -> Iterator[Sample]:
    """An operand that is only a shape is float32."""
    typed = tuple("float32" * operand.startswith("[") + operand for operand in operands)
    return (Sample(operator, typed, how, form) for operator in operators.split())


def window(axes: int = 2, **settings: int) -> str:
    every = {"stride": 1, "pad_before": 0, "pad_after": 0} | settings
    return ", ".join(f"{name}={[number] * axes}" for name, number in every.items())


def of_any_number(dtype: str) -> Iterator[Sample]:
    x, positions = f"{dtype}[3,4]", "int64[3,4]"
    yield from of("abs neg sign", x)
    yield from of("add sub mul floor_divide remainder fmod pow maximum minimum", x, x)
    yield from of("equal not_equal less less_equal", x, x)
    yield from of("choose", "bool[3,4]", x, x)
    yield from of("reshape", x, how="shape=[12]")
    yield from of("expand", x, how="shape=[2,3,4]")
    yield from of("permute", x, how="axes=[1,0]")
    yield from of("slice", x, how="axis=1, start=1, length=2, step=2")
    yield from of("update_slice", x, f"{dtype}[3,2]", how="axis=1, start=1, step=1")
    yield from of("concat", x, x, how="axis=1")
    for mode in ("constant", "reflect", "replicate"):
        yield from of("pad", x, how=f"before=[0,1], after=[0,1], mode={mode}, fill=0", form=mode)
    yield from of("take gather", x, positions, how="axis=1")
    yield from of("scatter", x, positions, x, how="axis=1")
    for kind in ("sum", "prod", "max", "min"):
        yield from of("reduce", x, how=f"kind={kind}, axes=[1]", form=kind)
    yield from of("scan", x, how="kind=sum, axis=1", form="sum")
    yield from of("scan", x, how="kind=prod, axis=1", form="other kinds")
    yield from of("argmax", x, how="axis=1")
    yield from of("top_k", x, how="axis=1, k=2")
    yield from of("matmul", x, f"{dtype}[4,5]")


def of_integers(dtype: str) -> Iterator[Sample]:
    yield from of_any_number(dtype)
    yield from of("bit_and bit_or bit_xor", f"{dtype}[3]", f"{dtype}[3]")
    yield from of("clamp", f"{dtype}[3]", how="low=1, high=2")


def of_floats() -> Iterator[Sample]:
    x = "[3,4]"
    yield from of("floor ceil round trunc sqrt rsqrt exp expm1 log log1p sin cos tanh erf", x)
    yield from of("sigmoid silu gelu gelu_tanh hardswish", x)
    yield from of("div atan2", x, x)
    yield from of_any_number("float32")
    yield from of("clamp", x, how="low=0, high=6", form="ReLU, ReLU6")
    yield from of("clamp", x, how="low=1, high=2", form="most other bounds")
    yield from of("cast", x, how="to=int32")
    yield from of("bitcast", x, how="to=int32", form="to int32")
    yield from of("reduce", x, how="kind=mean, axes=[1]", form="mean")
    yield from of("log_softmax", x, how="axis=1")
    yield from of("softmax", x, how="axis=1", form="plain")
    yield from of("softmax", x, how="axis=1, safe=true", form="safe")


def layers() -> Iterator[Sample]:
    x, row, image = "[2,3,4]", "[4] 0.5", "[1,4,8,8]"
    yield from of("linear", x, "[5,4] 0.5")
    yield from of("attention", x, x, x, how="scale=0.5", form="heads up to 256 wide")
    yield from of("attention", *["[2,3,512]"] * 3, how="scale=0.5", form="wider heads")
    yield from of("batch_norm", image, row, row, how="epsilon=0.01")
    yield from of("layer_norm rms_norm", x, row, how="epsilon=0.01")
    for form, operand, weight, how in (
        ("2-D", image, "[4,4,3,3]", f"{window(dilation=1)}, groups=1"),
        ("1-D", "[1,4,8]", "[4,4,3]", f"{window(1, dilation=1)}, groups=1"),
        ("3-D", "[1,4,8,8,8]", "[4,4,3,3,3]", f"{window(3, dilation=1)}, groups=1"),
        ("dilated", image, "[4,4,3,3]", f"{window(dilation=2)}, groups=1"),
        ("grouped", image, "[4,2,3,3]", f"{window(dilation=1)}, groups=2"),
        ("depthwise", image, "[4,1,3,3]", f"{window(dilation=1)}, groups=4"),
    ):
        yield from of("conv conv_transpose", operand, f"{weight} 0.5", how=how, form=form)
    yield from of("max_pool_indices", image, how=window(kernel=2, dilation=1))
    yield from of("max_pool", image, how=window(kernel=2, dilation=1), form="2-D")
    yield from of("max_pool", image, how=window(kernel=2, dilation=2), form="dilated")
    yield from of("max_pool", "[1,4,8,8,8]", how=window(3, kernel=2, dilation=1), form="3-D")
    yield from of("avg_pool", image, how=window(kernel=2), form="2-D")
    yield from of("avg_pool", "[1,4,8,8,8]", how=window(3, kernel=2), form="3-D")
    for form, size, mode in (
        ("nearest, by a power of two", 16, "nearest"),
        ("nearest, by another factor", 12, "nearest"),
        ("linear", 12, "linear"),
        ("cubic", 12, "cubic"),
        ("area", 3, "area"),
        ("antialiased", 3, "linear, antialias=true"),
    ):
        yield from of("resize", image, how=f"sizes={[size] * 2}, scales=[], mode={mode}", form=form)
    yield from of("rnn", x, "[3,4]", *["[4,4] 0.5"] * 2)
    yield from of("gru", x, "[3,4]", *["[12,4] 0.5"] * 2)
    yield from of("lstm", x, "[3,4]", "[3,4]", *["[16,4] 0.5"] * 2)
    for form, grid, axis in (
        ("one scale", ("[] 0.5", "int32[] 3"), ""),
        ("a scale for each channel", ("[4] [1,2,3,4]", "int32[4] 3"), ", axis=2"),
    ):
        yield from of("quantize", x, *grid, how=f"to=uint8, low=0, high=255{axis}", form=form)
        yield from of("dequantize", "uint8[2,3,4]", *grid, how=f"to=float32{axis}", form=form)
    blocks = ("uint8[2,4]", "[2,2] [1,2,3,4]", "int32[2,2] 3")
    yield from of("dequantize_blocks", *blocks, how="block=[1,2]")


def special_cases() -> Iterator[Sample]:
    yield from of("logical_not", "bool[3]")
    yield from of("bit_and bit_or bit_xor", "bool[3]", "bool[3]", form="bool")
    branches = "on_true=@branch, on_false=@branch, results=[float32[]]"
    yield from of("cond", "bool[]", "[]", how=branches)
    yield from of("while_loop", "bool[]", how="test=@test, body=@body, carried=1")
    yield from of("for_loop", "[20]", how="body=@branch, carried=0, sequences=1, rows=[float32[]]")
    yield from of("state", how='name="s", initial=float32[3] 0', form="written by `set_state`")
    for dtype in ("float16", "bfloat16", "float64", "int16"):
        yield from of("add", f"{dtype}[3]", f"{dtype}[3]", form=f"{dtype} inputs")
    yield from of("bitcast", "[4]", how="to=uint8", form="to another width")
    plain = f"{window(dilation=1)}, groups=1"
    yield from of("conv", "int32[1,4,8,8]", "int32[4,4,3,3] 2", how=plain, form="int32")
    yield from of("log_softmax", "[n,4]", how="axis=1", form="dynamic")
    yield from of("top_k", "[n,4]", how="axis=1, k=2", form="dynamic")
    yield from of("rnn", "[n,3,4]", "[3,4]", *["[4,4] 0.5"] * 2, form="dynamic steps")
    antialiased = "sizes=[3,3], scales=[], mode=linear, antialias=true"
    yield from of("resize", "[1,4,n,8]", how=antialiased, form="antialiased and dynamic")
    long = ("[32768]", "int64[32768]", "[32768]")
    yield from of("scatter", *long, how="axis=0", form="of many writes")


SECTIONS = {
    "Layers, in float32": list(layers()),
    "Other operators, in float32": list(of_floats()),
    "int32": list(of_integers("int32")),
    "int64": list(of_integers("int64")),
    "Other dtypes, dynamic sizes and state": list(special_cases()),
}
UNSAMPLED = {"constant", "iota", "sym_size", "set_state"}
"""The page speaks of these itself."""


def verdict(graftc: Path, source: Path, suffix: str, *flags: str) -> str:
    file = source.with_suffix(suffix)
    command = [graftc, "compile", source, "-o", file, "--stats", *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 1:
        return "refused"
    done.check_returncode()
    fired = dict(FIRED_RULE.findall(done.stdout))
    operators = [] if suffix == ".gvk" else list(FlatFile.read(file).operators.elements())
    # This repair is itself decomposed, so the passes do not tell.
    if "rank-nan-last" in fired and "TOPK_V2" in operators:
        return "repaired"
    if any(map(TAKES_APART.match, fired.values())):
        return "decomposed"
    if any(rule in fired for rule in ("repair-flaw", "restore-non-finite", "restore-nan", "restore-reduced-nan")):
        return "repaired"
    # Circle's lowering also splits some operators, such as a dilated convolution for onert.
    return "decomposed" if sum(name not in ADAPTERS for name in operators) > 1 else "kernel"


def verdicts(graftc: Path, sample: Sample) -> tuple[str, ...]:
    with TemporaryDirectory(prefix="graft-table-") as scratch:
        source = Path(scratch) / "sample.graft"
        source.write_text(sample.text())
        # A mistake in the sample must not pass for a refusal.
        subprocess.run([graftc, "opt", source, "-o", source, "--quiet"], check=True)
        return tuple(verdict(graftc, source, *column) for column in COLUMNS.values())


def labels(samples: list[Sample]) -> Iterator[str]:
    for operator in sorted({sample.operator for sample in samples}):
        forms = "; ".join(sample.form for sample in samples if sample.operator == operator)
        yield f"`{operator}` ({forms})" if forms else f"`{operator}`"


def table(graftc: Path, samples: list[Sample]) -> str:
    rows: dict[tuple[str, ...], list[Sample]] = {}
    with ThreadPoolExecutor(2) as pool:
        for sample, row in zip(samples, pool.map(lambda s: verdicts(graftc, s), samples)):
            rows.setdefault(row, []).append(sample)
    lines = [("Operators", *COLUMNS)]
    for row in sorted(rows, key=lambda row: [*map(VERDICTS.index, row)]):
        lines.append((", ".join(labels(rows[row])), *row))
    heading, *body = (f"| {' | '.join(line)} |\n" for line in lines)
    return heading + "|---" * len(lines[0]) + "|\n" + "".join(body)


def operators_without_sample() -> set[str]:
    """The tensor suite holds the table in tensors.md to the registry."""
    listing = (DOCS / "tensors.md").read_text().split("\n| Operator |")[1].split("\n\n")[0]
    named = re.findall(r"\w+", " ".join(re.findall(r"^\| (`.*?) \|", listing, re.MULTILINE)))
    return set(named) - UNSAMPLED - {s.operator for group in SECTIONS.values() for s in group}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graftc", required=True, type=Path)
    parser.add_argument("--check", action="store_true", help="fail if the page is stale")
    options = parser.parse_args()
    if missing := operators_without_sample():
        raise SystemExit(f"backend_table.py has no sample of {', '.join(sorted(missing))}")

    old = PAGE.read_text()
    tables = (f"\n## {title}\n\n{table(options.graftc, s)}" for title, s in SECTIONS.items())
    new = old[: old.index(MARK)] + MARK + "".join(tables)
    if not options.check:
        PAGE.write_text(new)
    elif new != old:
        sys.stdout.writelines(difflib.unified_diff(old.splitlines(True), new.splitlines(True), n=0))
        raise SystemExit("docs/backends.md is stale: run backend_table.py without --check")


if __name__ == "__main__":
    main()
