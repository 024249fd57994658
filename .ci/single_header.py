"""Writes single_include/graft.hpp from include/graft/, or checks that it is up to date.

Each header appears once, after those that it includes, under the macros of the parts that reach
it. System includes stay where they stand, so that they keep any condition around them.
"""

import argparse
import re
import sys
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ROOT / "include" / "graft"

ENGINE = ("engine", "debugging", "ir", "match", "rewrite", "pipeline", "calls")
TENSOR = ("support/terminal", "tensor", "passes")
PARTS = {
    "GRAFT_WITH_SATURATION": ("saturation",),
    "GRAFT_WITH_PROOFS": ("proofs",),
    "GRAFT_WITH_TERMINATION": ("termination",),
    "GRAFT_WITH_REDUCTION": ("reduction",),
    "GRAFT_WITH_TENSOR": TENSOR,
    "GRAFT_WITH_PT2": (*TENSOR, "pt2"),
    "GRAFT_WITH_CIRCLE": (*TENSOR, "circle"),
    "GRAFT_WITH_VULKAN": (*TENSOR, "vulkan"),
}
"""What each macro adds to the engine. A name stands for a folder and for the header beside it."""

PREAMBLE = """\
// graft in one header. Generated from include/graft/ by .ci/single_header.py: do not edit.
//
// By itself it gives the rewriting engine, which needs only Boost. Define these first for more:
//   GRAFT_WITH_SATURATION   equality saturation
//   GRAFT_WITH_PROOFS       proofs of rules; runs z3
//   GRAFT_WITH_TERMINATION  the check at build time that a pass ends
//   GRAFT_WITH_REDUCTION    the reducer of failing modules
//   GRAFT_WITH_TENSOR       tensor operators, their evaluator and passes
//   GRAFT_WITH_PT2          also the .pt2 reader; needs nlohmann/json
//   GRAFT_WITH_CIRCLE       also the Circle backend; needs FlatBuffers
//   GRAFT_WITH_VULKAN       also the Vulkan backend and runtime; needs FlatBuffers, Vulkan, glslang
#pragma once
"""

HOST_MACROS = (
    *("min", "max", "near", "far", "small", "interface", "pascal", "hyper"),  # windows.h
    *("emit", "signals", "slots", "foreach", "forever"),  # Qt
)
"""These are set aside while the header is read."""

COMPILED = re.compile(r"#ifdef GRAFT_COMPILED\n.*\n#endif\n")
"""The single header has no part of graft::compiled."""

OWN_INCLUDE = re.compile(r"#\s*include <graft/(.+?)>")


class Header:
    """One of our headers: which others it includes, and the rest of its text."""

    def __init__(self, name: str) -> None:
        self.includes: list[str] = []
        kept, depth = [], 0
        for line in COMPILED.sub("", (HEADERS / name).read_text(encoding="utf-8")).splitlines():
            depth += bool(re.match(r"#\s*if", line)) - bool(re.match(r"#\s*endif", line))
            if include := OWN_INCLUDE.match(line):
                if depth:
                    raise SystemExit(f"{name} includes {include[1]} under a condition")
                self.includes.append(include[1])
            elif line != "#pragma once":
                kept.append(line)
        self.text = "\n".join(kept).strip("\n")


def closure(parts: Iterable[str], headers: dict[str, Header]) -> list[str]:
    """The headers of the given parts and all that they include, each after its includes."""
    order: list[str] = []
    seen: set[str] = set()

    def visit(name: str) -> None:
        if name not in seen:
            seen.add(name)
            for included in headers[name].includes:
                visit(included)
            order.append(name)

    for part in parts:
        for name in headers:
            if name.startswith((f"{part}/", f"{part}.")):
                visit(name)
    return order


def generate() -> str:
    names = sorted(file.relative_to(HEADERS).as_posix() for file in HEADERS.rglob("*.hpp"))
    headers = {name: Header(name) for name in names if not name.startswith("compiled/")}
    always = set(closure(ENGINE, headers))
    reached = {macro: set(closure(parts, headers)) for macro, parts in PARTS.items()}
    order = closure([*ENGINE, *(part for parts in PARTS.values() for part in parts)], headers)
    if stray := sorted(set(headers) - set(order)):
        raise SystemExit(f"no part of the single header holds {', '.join(stray)}")

    def condition(name: str) -> str:
        macros = [] if name in always else [macro for macro in PARTS if name in reached[macro]]
        return " || ".join(f"defined({macro})" for macro in macros)

    hide = "".join(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in HOST_MACROS)
    restore = "".join(f'#pragma pop_macro("{name}")\n' for name in HOST_MACROS)
    sections = [PREAMBLE, hide]
    for test, members in groupby(order, condition):
        body = "\n".join(f"// ---- graft/{name}\n\n{headers[name].text}\n" for name in members)
        sections.append(f"#if {test}\n\n{body}\n#endif\n" if test else body)
    return "\n".join([*sections, restore])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the file is stale")
    parser.add_argument("--output", type=Path, default=ROOT / "single_include" / "graft.hpp")
    options = parser.parse_args()

    text = generate().encode()
    if not options.check:
        options.output.parent.mkdir(exist_ok=True)
        options.output.write_bytes(text)
    elif not options.output.exists() or options.output.read_bytes() != text:
        print(f"{options.output} is stale: run python3 .ci/single_header.py", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
