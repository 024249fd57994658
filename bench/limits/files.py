"""Files that are past one limit each."""

import io
import json
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOUND_ARCHIVE = Path(__file__).resolve().parents[2] / "examples" / "digits" / "digits.pt2"
GRAPH = "models/model.json"
MIB = 1 << 20


@dataclass(frozen=True)
class Case:
    name: str
    ending: str
    write: Callable[[Path], object]
    refusal: str | None
    """Words of the message, or None for a file that must compile."""


def text(name: str, refusal: str | None, make: Callable[[], str]) -> Case:
    return Case(name, ".graft", lambda path: path.write_text(make()), refusal)


def archive(
    name: str, refusal: str, entry: str, change: Callable[[bytes], Iterable[bytes]]
) -> Case:
    """The sound archive, deflated, with one entry changed."""

    def write(path: Path) -> None:
        with (
            zipfile.ZipFile(SOUND_ARCHIVE) as sound,
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as changed,
        ):
            for item in sound.namelist():
                contents = sound.read(item)
                with changed.open(item, "w", force_zip64=True) as out:
                    out.writelines(change(contents) if item.endswith(entry) else [contents])

    return Case(name, ".pt2", write, refusal)


def graph(name: str, refusal: str, change: Callable[[Any], object]) -> Case:
    """The sound archive, with `change` applied to its graph."""

    def changed(contents: bytes) -> list[bytes]:
        document = json.loads(contents)
        change(document["graph_module"]["graph"])
        return [json.dumps(document).encode()]

    return archive(name, refusal, GRAPH, changed)


def input_sizes(name: str, refusal: str, sizes: list[dict[str, Any]]) -> Case:
    def change(nodes: Any) -> None:
        meta = nodes["tensor_values"][nodes["inputs"][-1]["as_tensor"]["name"]]
        meta.update(sizes=sizes, strides=[{"as_int": 1}] * len(sizes))

    return graph(name, refusal, change)


def input_of(shape: str) -> str:
    return f"let n = 1..9\nlet m = 1..9\n%x = input : float32[{shape}]\noutput %x\n"


def branches(depth: int) -> str:
    start = "function {} {{\n%t = input : bool[]\n"
    branch = (
        "%y = cond(%t, %t) {{on_true=@f{0}, on_false=@f{0}, results=[bool[]]}}\noutput %y\n}}\n"
    )
    names = ["forward", *(f"f{i}" for i in range(1, depth + 1))]
    inner = "".join(start.format(name) + branch.format(i + 1) for i, name in enumerate(names[:-1]))
    return f"{inner}{start.format(names[-1])}output %t\n}}\n"


def chain(nodes: int) -> str:
    return "%0 = input : int8[]\n" + "".join(f"%{i + 1} = neg(%{i})\n" for i in range(nodes))


def saved(pickle: bytes) -> list[bytes]:
    """As `torch.save` wraps a pickle."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as wrapper:
        wrapper.writestr("archive/data.pkl", pickle)
    return [file.getvalue()]


HUGE_CONSTANT = """%x = input : float32[1]
%ones = constant() {data=float32[100000,100000] 1}
%y = exp(%ones)
%z = add(%x, %y)
output %z
"""

CASES = (
    text("rank", "rank", lambda: input_of(",".join("1" * 10_000))),
    text("elements", "overflows", lambda: input_of(f"{1 << 32},{1 << 32}")),
    text("nodes", "limit", lambda: chain(1 << 23)),
    text("functions", "limit", lambda: "".join(f"function f{i} {{}}\n" for i in range(1 << 17))),
    text("branches", "limit", lambda: branches(10_000)),
    text("nested size", "nest", lambda: input_of("(" * 20_000 + "n" + ")" * 20_000)),
    text("power of a sum", "limit", lambda: input_of("((n + m + 1)**8)**8")),
    text("huge fold", None, lambda: HUGE_CONSTANT),
    archive("inflated size", "limit", "weight_0", lambda _: (bytes(MIB) for _ in range(600))),
    archive("nested JSON", "nest", GRAPH, lambda _: [b"[" * (16 * MIB)]),
    archive("JSON values", "limit", GRAPH, lambda _: [b"[", b"0," * (1 << 25), b"0]"]),
    archive("pickle objects", "limit", "model.pt", lambda _: saved(b"N" * (64 * MIB))),
    input_sizes("rank", "rank", [{"as_int": 1}] * 10_000),
    input_sizes("elements", "overflows", [{"as_int": 1 << 32}] * 4),
    input_sizes(
        "nested size", "nest", [{"as_expr": {"expr_str": "Abs(" * 9999 + "1" + ")" * 9999}}]
    ),
)
