#!/usr/bin/env python3
"""Fails for each name in docs/operators.md that no judged export reaches.

An operator that is read is reached by an archive that calls it and has passed. One that is refused
by name is reached by one that calls it and was refused for one of the page's reasons.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PAGE = Path(__file__).resolve().parents[2] / "docs/operators.md"
REASONS = "it is random|depends on data|after run_decompositions"

BEYOND_EXPORT = {
    # PyTorch traces these as other operators.
    *("is_nonzero", "sym_numel", "python::not_", "python::pos", "python::sqrt", "python::sym_int"),
    *("sym_constrain_range", "sym_constrain_range_for_size"),
    # Its verifier rejects these, or it cannot save them.
    *("python::_sym_log2", "python::abs", "python::ceil", "python::floor", "python::round"),
    *("python::sym_sum", "python::xor"),
}
"""Names that the PyTorch of requirements.txt puts in no archive that graft reads."""


def listed_names() -> tuple[set[str], set[str]]:
    """Those that are read, and those that are refused."""
    lists = PAGE.read_text().split("\n## By family")[1]
    read, refused = (set(re.findall("`(.+?)`", p)) for p in lists.split("\n## Refused by name"))
    return read, refused


def targets_in(archive: str) -> set[str]:
    """What the nodes of its graphs and subgraphs call, such as `torch.ops.aten.add_.Tensor`."""
    with zipfile.ZipFile(archive) as files:
        graphs = [files.read(n) for n in files.namelist() if re.search(r"/models/.+\.json$", n)]
    return {target for g in graphs for target in re.findall(r'"target": *"(.+?)"', g.decode())}


def spellings_of(target: str) -> Iterator[str]:
    """The names that may stand for a target, in the order in which the reader tries them."""
    if not target.startswith("torch.ops."):
        yield "python::" + target.rpartition(".")[2]
        return
    space, name, *overload = target.removeprefix("torch.ops.").split(".")
    pure = re.sub(r"^__i(?!nvert)", "__", name) if name.endswith("__") else name.removesuffix("_")
    for twin in (name, pure, pure.removesuffix("_copy")):
        qualified = twin if space == "aten" else f"{space}::{twin}"
        yield ".".join([qualified, *overload])
        yield qualified


def not_called(listed: set[str], archives: set[str]) -> set[str]:
    targets = {target for archive in archives for target in targets_in(archive)}
    return listed - {next((n for n in spellings_of(t) if n in listed), "") for t in targets}


def unreached(records: list[dict[str, Any]]) -> set[str]:
    read, refused = listed_names()
    passed = {r["model"] for r in records if r["verdict"] == "pass"}
    declined = {
        r["model"]
        for r in records
        if r["verdict"] == "refused" and re.search(REASONS, r["reason"])
    }
    return not_called(read, passed) | not_called(refused, declined)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="+", help="from judge.py --json")
    reports = parser.parse_args().reports
    missed = unreached([record for file in reports for record in json.loads(file.read_text())])
    for name in sorted(missed - BEYOND_EXPORT):
        print(f"no judged export reaches {name}")
    for name in sorted(BEYOND_EXPORT - missed):
        print(f"{name} is reached or not on the page: take it out of BEYOND_EXPORT")
    total = sum(map(len, listed_names()))
    print(f"{total - len(missed)} of {total} names reached, {len(BEYOND_EXPORT)} beyond export")
    return int(missed != BEYOND_EXPORT)


if __name__ == "__main__":
    sys.exit(main())
