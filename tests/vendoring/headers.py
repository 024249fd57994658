"""Checks that each header compiles alone.

Parsing all that each includes would take most of an hour. So clang precompiles each header on top of
the largest header that it includes anyway, which adds nothing that it would not have seen.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

FLAGS = ["-std=c++20", "-Wall", "-Wextra", "-Werror", "-fpch-instantiate-templates"]
OUTSIDE_WEIGHT = 20
"""A header of Boost or the like costs as much as this many of ours."""


class Checker:
    def __init__(self, compiler: str, include: Path, scratch: Path, pool: ThreadPoolExecutor):
        self.compiler, self.include, self.scratch, self.pool = compiler, include, scratch, pool
        self.started: dict[str, Future[bool]] = {}

    def start(self, name: str) -> Future[bool]:
        """Queues a header after its base, so that no job waits for one that has not begun."""
        if name not in self.started:
            ours = sorted(filter(is_ours, reached_from(self.include, name)))
            base = max(ours, key=lambda other: weight(self.include, other), default=None)
            if base:
                self.start(base)
            self.started[name] = self.pool.submit(self.compiles, name, base)
        return self.started[name]

    def compiles(self, name: str, base: str | None) -> bool:
        source = self.scratch / name
        source.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(f"#include <{name}>\n")
        command = [self.compiler, *FLAGS, f"-I{self.include}", source, "-o", f"{source}.pch"]
        if base:
            if not self.started[base].result():
                return False
            command += ["-include-pch", f"{self.scratch / base}.pch"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            print(f"{done.stderr}{name} does not compile alone", file=sys.stderr, flush=True)
        return done.returncode == 0


def is_ours(name: str) -> bool:
    return name.startswith("graft/")


@cache
def reached_from(include: Path, name: str) -> frozenset[str]:
    """All that a header includes, itself or through our other headers."""
    if not is_ours(name):
        return frozenset()
    direct = re.findall(r"^#include <(.+?)>", (include / name).read_text("utf-8"), re.MULTILINE)
    return frozenset(direct).union(*(reached_from(include, other) for other in direct))


def weight(include: Path, name: str) -> int:
    return sum(1 if is_ours(other) else OUTSIDE_WEIGHT for other in reached_from(include, name))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--include", type=Path, default=Path(__file__).parents[2] / "include")
    parser.add_argument("--compiler", default="clang++-19")
    options = parser.parse_args()

    include = options.include.resolve()
    names = [file.relative_to(include).as_posix() for file in include.rglob("*.hpp")]
    names.sort(key=lambda name: (weight(include, name), name))
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        checker = Checker(options.compiler, include, Path(scratch), pool)
        verdicts = [job.result() for job in [checker.start(name) for name in names]]
    print(f"{sum(verdicts)} of {len(verdicts)} headers compile alone")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
