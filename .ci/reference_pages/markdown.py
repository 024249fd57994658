"""Lays declarations out as Markdown: an index, and a page for each layer."""

import re
import subprocess
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from .declarations import CLASSES, Declaration

HERE = Path(__file__).resolve().parent
NOTICE = "<!-- Written by .ci/reference.py from the comments in the headers. Edit those. -->"
LONGEST_INITIALIZER = 160
PRIVATE_VALUE = re.compile(r"detail::|define<|\[\]\(")
GATHERING_HEADER = re.compile(r"graft/(\w+|vulkan/runtime)\.hpp")
CODE_BLOCK = re.compile(r"(?<=^```hpp\n).*?(?=^```$)", re.M | re.S)

# Each page's title, and the start of its headers' paths. The longest start that fits wins, and
# `$` stands for the path's end.
LAYERS = {
    "ir": ("Graphs, operators and modules", "ir/", "engine.hpp"),
    "match": ("Patterns and matches", "match/"),
    "rewrite": ("Rules and the driver", "rewrite/"),
    "pipeline": ("Passes, pipelines and observers", "pipeline/", "debugging.hpp"),
    "calls": ("Passes on calls", "calls"),
    "saturation": ("Equality saturation", "saturation"),
    "proofs": ("Proofs", "proofs"),
    "termination": ("Termination", "termination"),
    "reduction": ("Reducing a failing module", "reduction"),
    "support": ("Errors, options, sizes and files", "support/"),
    "tensor": ("Tensors and their operators", "tensor"),
    "passes": ("Tensor passes and decompositions", "passes"),
    "pt2": ("The PyTorch reader", "pt2"),
    "circle": ("The Circle and LiteRT backend", "circle"),
    "vulkan": ("The Vulkan backend", "vulkan"),
    "vulkan-runtime": ("The Vulkan runtime", "vulkan/runtime"),
    "c": ("The Vulkan runtime in C", "vulkan/runtime.h$"),
}


def layer_of(header: str) -> str:
    path = header.removeprefix("graft/") + "$"
    starts = ((start, layer) for layer, (_, *own) in LAYERS.items() for start in own)
    return max((len(start), layer) for start, layer in starts if path.startswith(start))[1]


def comment(marker: str, text: str) -> str:
    return "".join(f"{marker} {line}\n" for line in text.splitlines())


def body_of(scope: Declaration) -> str:
    body, previous = "", ""
    for member in scope.members:
        if member.own_name == "summary" and scope.summary:
            continue
        if member.preface:
            body += f"\n{comment('//', member.preface)}\n"
        if member.description != previous:
            body += comment("///", member.description)
        body += synopsis(member)
        previous = member.description
    if scope.kind == "enum" and "///" not in body:
        return body.replace("\n", " ").removesuffix(", ")
    return f"public:\n{body}" if scope.kind == "class" else body


def synopsis(each: Declaration) -> str:
    """The declaration, with its members and their comments. A value shows if it tells anything."""
    code = each.code.replace("graft::", "")
    if each.kind in (*CLASSES, "enum"):
        return f"{code} {{\n{body_of(each)}}};\n"
    if len(each.initializer) <= LONGEST_INITIALIZER and not PRIVATE_VALUE.search(each.initializer):
        code += f" {each.initializer}"
    return code + {"enumerator": ",\n", "define": "\n"}.get(each.kind, ";\n")


def families(entries: list[Declaration]) -> list[list[Declaration]]:
    """Neighbors share an entry if they share a description, or if the later one lacks its own."""
    found: list[list[Declaration]] = []
    for each in entries:
        if found and (
            each.description == found[-1][0].description
            if each.description
            else each.name == found[-1][-1].name
        ):
            found[-1].append(each)
        else:
            found.append([each])
    return found


def names_in(entries: list[Declaration]) -> list[str]:
    return [f"`{name}`" for name in dict.fromkeys(e.name.removeprefix("graft::") for e in entries)]


def section(header: str, entries: list[Declaration], include: Path) -> Iterator[str]:
    lines = takewhile(
        lambda line: line.startswith("//"), (include / header).read_text().split("\n")
    )
    yield f"## `<{header}>`"
    yield "\n".join(line[3:] for line in lines)
    heading = ""
    for family in families(entries):
        first, names = family[0], names_in(family)
        yield f"---\n\n{first.preface}" if first.preface else ""
        previous = heading
        heading = ", ".join(names) if len(names) < 4 else f"{names[0]} to {names[-1]}"
        yield f"### {heading}" if heading != previous else ""
        yield f"{first.summary}." if first.summary else ""
        yield first.description
        yield f"```hpp\n{''.join(map(synopsis, family))}```"


def formatted(page: str) -> str:
    """Has clang-format lay out all of the page's code in one run."""
    divider = "\n// ----\n"
    done = subprocess.run(
        ["clang-format-19", f"--assume-filename={HERE / 'page.hpp'}"],
        input=divider.join(CODE_BLOCK.findall(page)),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    blocks = iter(done.stdout.split(divider))
    return CODE_BLOCK.sub(lambda _: next(blocks).strip() + "\n", page)


def document(paragraphs: list[str]) -> str:
    return "\n\n".join(filter(None, [NOTICE, *paragraphs])) + "\n"


def page_of(layer: str, headers: dict[str, list[Declaration]], include: Path) -> str:
    """A header that gathers a layer comes first. Others without names are only listed."""
    gathering = [header for header in headers if GATHERING_HEADER.fullmatch(header)]
    declaring = [header for header, entries in headers.items() if entries]
    page = [f"# {LAYERS[layer][0]}", "[The index](README.md) says how to read this page."]
    for header in dict.fromkeys(gathering + declaring):
        page += section(header, headers[header], include)
    if rest := sorted(headers.keys() - {*gathering, *declaring}):
        page += ["## Other headers", "These are public too, but declare no public name themselves."]
        page.append(",\n".join(f"`<{header}>`" for header in rest) + ".")
    return formatted(document(page))


def index_of(layer: str, headers: dict[str, list[Declaration]]) -> str:
    rows = [f"## [{LAYERS[layer][0]}]({layer}.md)", "", "| Header | Names |", "|---|---|"]
    for header, entries in headers.items():
        if entries:
            link = f"[{header.removeprefix('graft/')}]({layer}.md#{re.sub('[/.]', '', header)})"
            rows.append(f"| {link} | {', '.join(names_in(entries))} |")
    return "\n".join(rows)


def pages_of(entries: list[Declaration], headers: set[str], include: Path) -> dict[str, str]:
    """The text of each file, by its name."""
    layers: dict[str, dict[str, list[Declaration]]] = {layer: {} for layer in LAYERS}
    for header in sorted(headers | {each.header for each in entries}):
        layers[layer_of(header)][header] = [each for each in entries if each.header == header]
    index = [(HERE / "introduction.md").read_text().strip()]
    index += (index_of(layer, own) for layer, own in layers.items())
    pages = {f"{layer}.md": page_of(layer, own, include) for layer, own in layers.items()}
    return {"README.md": document(index), **pages}
