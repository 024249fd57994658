"""Runs clang-tidy on the sources of a build folder, unless the same text has passed before.

Nearly all of its time goes to the headers, so the sources are joined. Those that use only the
engine form a unit of their own, which a change to the tensor compiler leaves as it was.
"""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graft" / "tidy"
TIDY = "clang-tidy-19"
COMPILER = "clang-19"


@dataclass(frozen=True)
class Source:
    file: Path
    flags: tuple[str, ...]

    @property
    def stands_alone(self) -> bool:
        """Whether it is C, changes what a header means, or cannot stand in a namespace."""
        found = re.search("^(#define DOCTEST_CONFIG_IMPL|template class)", self.text, re.MULTILINE)
        flags = {"-DGRAFT_NO_SYSTEM_CALLS", "-DGRAFT_VK_EXPORTS", "-fno-exceptions"}
        return self.file.suffix == ".c" or bool(flags & set(self.flags) or found)

    @property
    def uses_tensors(self) -> bool:
        found = re.search(r"^#include <graft/(tensor|passes|pt2|circle|vulkan)", self.text, re.MULTILINE)
        return "-DGRAFT_COMPILED" in self.flags or bool(found)

    @property
    def text(self) -> str:
        return self.file.read_text()

    def includes(self) -> list[str]:
        here = re.sub(r"#ifdef _WIN32\n(#include .*\n)+", "", self.text)
        lines = re.findall(r'^#include (<.+>|".+")', here, re.MULTILINE)
        beside = {line: self.file.parent / line[1:-1] for line in lines}
        return [f'"{path}"' if path.exists() else line for line, path in beside.items()]


def sources_of(build: Path) -> list[Source]:
    sources = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        kept = ("-D", "-I", "-isystem", "-std", "-fno-exceptions")
        flags = tuple(word for word in words if word.startswith(kept))
        sources.append(Source(Path(entry["file"]).resolve(), flags))
    return sources


def namespaces_in(text: str) -> set[str]:
    return set(re.findall(r"^namespace (\w+)(?:::| \{)", text, re.MULTILINE))


def joined(sources: list[Source]) -> str:
    """All headers, then each source in a namespace of its own unless it adds to a header's."""
    headers = [h for top in ("examples", "tests", "bench") for h in (ROOT / top).rglob("*.hpp")]
    shared = {name for header in headers for name in namespaces_in(header.read_text())}
    includes = dict.fromkeys(line for source in sources for line in source.includes())
    apart, together = [], []
    for i, source in enumerate(sources):
        line = f'#include "{source.file}"\n'
        if namespaces_in(source.text) & shared:
            # What more than one program defines.
            names = ["main", "text_target"] if source.file.name == "planted.cpp" else ["main"]
            together += [f"#define {name} {name}_{i}\n" for name in names]
            together += [line, *(f"#undef {name}\n" for name in names)]
        else:
            apart.append(f"namespace source_{i} {{\n{line}}}\n")
    return "".join([*(f"#include {line}\n" for line in includes), *apart, *together])


def unit_of(sources: list[Source], file: Path) -> Source:
    file.write_text(joined(sources))
    flags = dict.fromkeys(flag for source in sources for flag in source.flags)
    return Source(file, ("-std=c++20", "-Wno-return-type", *flags))


def passes(source: Source) -> bool:
    """Check one translation unit, and print its findings."""
    keep_comments = "-C"  # They may say NOLINT.
    preprocess = [COMPILER, *source.flags, "-E", keep_comments, "-P", "-w", str(source.file)]
    settings = (ROOT / ".clang-tidy").read_bytes() + TIDY.encode()
    text = (settings + subprocess.check_output(preprocess)).replace(bytes(ROOT), b"")
    stamp = PASSED / hashlib.sha256(text).hexdigest()
    if stamp.exists():
        return True
    command = [TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", str(source.file), "--"]
    done = subprocess.run([*command, *source.flags], capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout, done.stderr, sep="", flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("containing", nargs="?", default="", help="only files with this in the path")
    options = parser.parse_args()

    sources = [s for s in sources_of(options.build) if options.containing in str(s.file)]
    units = [source for source in sources if source.stands_alone]
    for name, with_tensors in (("engine_sources.cpp", False), ("tensor_sources.cpp", True)):
        if members := [s for s in sources if not s.stands_alone and s.uses_tensors == with_tensors]:
            units.append(unit_of(members, options.build.resolve() / name))
    PASSED.mkdir(parents=True, exist_ok=True)
    verdicts = [passes(unit) for unit in units]
    print(f"clang-tidy: {len(sources)} files, {'clean' if all(verdicts) else 'with findings'}")
    return 0 if sources and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
