"""Checks that each header compiles alone.

Parsing all that each includes would take most of an hour. So the headers that many include are
precompiled, and each header starts from the largest of those that it includes anyway. That shows it
nothing that it would not have seen.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

INCLUDE = Path(__file__).resolve().parents[2] / "include"
FLAGS = ["-std=c++20", "-Wall", "-Wextra", "-Werror", f"-I{INCLUDE}"]
BASES = 20


def is_ours(name: str) -> bool:
    return name.startswith("graft/")


@cache
def reached_from(name: str) -> frozenset[str]:
    """All that a header includes, itself or through our other headers."""
    if not is_ours(name):
        return frozenset()
    direct = re.findall(r"^#include <(.+?)>", (INCLUDE / name).read_text("utf-8"), re.MULTILINE)
    return frozenset(direct).union(*map(reached_from, direct))


@cache
def weight(name: str | None) -> int:
    """A guess at the time to parse it, where one of our headers counts 1."""
    return sum(1 if is_ours(other) else 3 for other in reached_from(name)) if name else 0


def choose_bases(names: list[str]) -> dict[str, str | None]:
    """For each header, the one that it starts from."""
    base_of: dict[str, str | None] = dict.fromkeys(names)

    def helped_by(base: str) -> list[str]:
        return [n for n in names if base in reached_from(n) and weight(base) > weight(base_of[n])]

    def saving(base: str) -> int:
        return sum(weight(base) - weight(base_of[n]) for n in helped_by(base)) - weight(base)

    for _ in range(BASES):
        best = max(names, key=saving)
        base_of.update(dict.fromkeys(helped_by(best), best))
    return base_of


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiler", default="clang++-19", help="a clang")
    compiler = parser.parse_args().compiler
    names = sorted(file.relative_to(INCLUDE).as_posix() for file in INCLUDE.rglob("*.hpp"))
    base_of = choose_bases(names)
    bases = sorted({base for base in base_of.values() if base})

    with TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:

        def file_for(name: str, ending: str) -> Path:
            return Path(scratch, name.replace("/", "-") + ending)

        def compiles(name: str) -> bool:
            source = file_for(name, ".hpp" if name in bases else ".cpp")
            source.write_text(f"#include <{name}>\n")
            command: list[str | Path] = [compiler, *FLAGS, source]
            if name in bases:
                command += ["-fpch-instantiate-templates", "-o", file_for(name, ".pch")]
            else:
                base = base_of[name]
                command += ["-fsyntax-only"]
                command += ["-include-pch", file_for(base, ".pch")] if base else []
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                print(f"{done.stderr}{name} does not compile alone", file=sys.stderr, flush=True)
            return done.returncode == 0

        if not all(list(pool.map(compiles, bases))):
            return 1
        passed = len(bases) + sum(pool.map(compiles, [n for n in names if n not in bases]))
    print(f"{passed} of {len(names)} headers compile alone")
    return 0 if passed == len(names) else 1


if __name__ == "__main__":
    sys.exit(main())
