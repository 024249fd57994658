"""Draws docs/benchmarks.svg from the tables of docs/benchmarks.md, or checks that it is current."""

import argparse
import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs/benchmarks.md"
PLOT = PAGE.with_suffix(".svg")

# Middle tones on no background, so that one file suits a light page and a dark one.
INK = "#767c85"
COLOURS = ("#2f81f7", "#c8690a")
WIDTH, LABELS_END, AXIS_START, AXIS_END = 800, 350, 385, 750
BAR, GAP = 13, 5

Row = dict[str, str]


@dataclass(frozen=True)
class Panel:
    title: str
    series: tuple[str, ...]
    ratios: dict[str, tuple[float, ...]]
    """For each label, one ratio a series."""


def table(first_heading: str) -> list[Row]:
    """The rows of the first table whose first column has that heading."""
    text = PAGE.read_text(encoding="utf-8")
    found = re.search(rf"^\| {re.escape(first_heading)} \|.*\n(\|.*\n)+", text, re.MULTILINE)
    if not found:
        raise SystemExit(f"docs/{PAGE.name} has no table that starts with '{first_heading}'")
    headings, _, *lines = (
        [cell.strip() for cell in line.replace("`", "").split("|")[1:-1]]
        for line in found[0].splitlines()
    )
    return [dict(zip(headings, cells, strict=True)) for cells in lines]


def quantity(cell: str) -> float:
    """A plain number, milliseconds or mebibytes."""
    number, _, unit = cell.partition(" ")
    return float(number) * {"": 1, "ms": 1, "s": 1000, "MiB": 1}[unit]


def quotient(row: Row, theirs: str, ours: str) -> float:
    return quantity(row[theirs]) / quantity(row[ours])


def panels() -> Iterator[Panel]:
    yield Panel(
        "The engine beside MLIR",
        ("time",),
        {row["Workload"]: (quantity(row["MLIR / graft"]),) for row in table("Workload")},
    )
    yield Panel(
        "A graph's size beside MLIR's",
        ("memory",),
        {row["Graph"]: (quotient(row, "MLIR", "graft"),) for row in table("Graph")},
    )
    yield Panel(
        "Converting to Circle beside TICO",
        ("time", "peak memory"),
        {
            row["Conversion"]: (
                quotient(row, "TICO", "graftc"),
                quotient(row, "TICO's peak memory", "graftc's peak memory"),
            )
            for row in table("Conversion")
        },
    )
    yield Panel(
        "The file in onert beside TICO's",
        ("time",),
        {
            row["The file"]: (quotient(row, "TICO's in onert", "graftc's in onert"),)
            for row in table("The file")
            if row["TICO's in onert"] != "Does not run"
        },
    )
    yield Panel(
        "The file in LiteRT beside litert-torch's",
        ("time",),
        {row["In LiteRT"]: (quantity(row["litert-torch / graft"]),) for row in table("In LiteRT")},
    )
    yield Panel(
        "Vulkan on Mesa's CPU driver beside ncnn",
        ("time, native", "time, portable"),
        {
            f"{row['Model']}, Mesa {row['Mesa']}": (
                quantity(row["ncnn / native"]),
                quantity(row["ncnn / portable"]),
            )
            for row in table("Mesa")
        },
    )


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style and " "}{style}>{escape(words)}</text>'


def rectangle(x: float, y: float, width: float, height: float, style: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" {style}/>'


@dataclass(frozen=True)
class Axis:
    """Logarithmic, so that twice as fast and half as fast are bars of one length."""

    low: float
    high: float

    def x(self, ratio: float) -> float:
        share = math.log(ratio / self.low) / math.log(self.high / self.low)
        return AXIS_START + share * (AXIS_END - AXIS_START)

    def ticks(self) -> list[int]:
        return [10**power for power in range(math.floor(math.log10(self.high)) + 1)]


def draw_panel(panel: Panel, axis: Axis, top: int) -> tuple[list[str], int]:
    """The shapes, and the height at which they end."""
    shapes = [text(10, top, panel.title, 'font-size="14" font-weight="bold"')]
    for i, name in enumerate(panel.series):
        x = axis.x(1) + 120 * i
        shapes += [rectangle(x, top - 9, 9, 9, f'fill="{COLOURS[i]}"'), text(x + 14, top, name)]

    y = top + 10
    height = len(panel.ratios) * (BAR * len(panel.series) + GAP)
    for tick in axis.ticks():
        style = f'opacity="{1 if tick == 1 else 0.25}"'
        shapes.append(rectangle(axis.x(tick) - 0.5, y - 2, 1, height, style))
    for label, ratios in panel.ratios.items():
        shapes.append(text(LABELS_END, y + BAR * len(ratios) / 2 + 4, label, 'text-anchor="end"'))
        for ratio, colour in zip(ratios, COLOURS):
            left, right = sorted((axis.x(1), axis.x(ratio)))
            shapes.append(rectangle(left, y, right - left, BAR - 2, f'fill="{colour}"'))
            shapes.append(text(right + 5, y + 10, f"{ratio:.{1 if ratio < 100 else 0}f}x"))
            y += BAR
        y += GAP
    return shapes, y


def draw(all_panels: list[Panel]) -> str:
    ratios = [ratio for panel in all_panels for row in panel.ratios.values() for ratio in row]
    axis = Axis(min(0.5, *ratios), max(ratios))
    caption = "The peer's cost over graft's; above 1x, graft is ahead"
    shapes = [f"<title>{escape(caption)}</title>", text(10, 20, caption)]
    shapes += [text(axis.x(tick), 20, f"{tick}x", 'text-anchor="middle"') for tick in axis.ticks()]
    y = 20
    for panel in all_panels:
        drawn, y = draw_panel(panel, axis, y + 26)
        shapes += drawn
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + GAP}"'
        f' viewBox="0 0 {WIDTH} {y + GAP}" fill="{INK}"'
        ' font-family="Helvetica, Arial, sans-serif" font-size="12">'
    )
    return "\n".join([opening, "<!-- Drawn by bench/plot.py. -->", *shapes, "</svg>\n"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the plot is stale")
    options = parser.parse_args()

    plot = draw(list(panels())).encode()
    if not options.check:
        PLOT.write_bytes(plot)
    elif not PLOT.exists() or PLOT.read_bytes() != plot:
        print("docs/benchmarks.svg is stale: run python3 bench/plot.py", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
