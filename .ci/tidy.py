"""Runs clang-tidy on each file of a build folder, unless the same text has passed before."""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graft" / "tidy"
TIDY = "clang-tidy-19"

Entry = dict[str, str]
"""An entry of compile_commands.json."""


def fingerprint(entry: Entry) -> str:
    """A digest of all that decides the findings, which is the same in a clone elsewhere."""
    words = shlex.split(entry["command"])
    del words[words.index("-o") : words.index("-o") + 2]
    words.remove("-c")
    preprocess = [*words, "-E", "-C", "-P", "-w"]  # Comments stay: they may say NOLINT.
    source = subprocess.check_output(preprocess, cwd=entry["directory"])
    settings = (ROOT / ".clang-tidy").read_bytes() + " ".join([TIDY, *words]).encode()
    return hashlib.sha256((settings + source).replace(bytes(ROOT), b"")).hexdigest()


def passes(build: Path, entry: Entry) -> bool:
    """Check one file, and print its findings."""
    stamp = PASSED / fingerprint(entry)
    if stamp.exists():
        return True
    command = [TIDY, "--quiet", f"-p={build}", f"--config-file={ROOT}/.clang-tidy", entry["file"]]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        print(done.stdout, done.stderr, sep="", flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument(
        "containing", nargs="?", default="", help="only files with this in the path"
    )
    options = parser.parse_args()

    entries: list[Entry] = json.loads((options.build / "compile_commands.json").read_text())
    entries = [entry for entry in entries if options.containing in entry["file"]]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = list(pool.map(partial(passes, options.build), entries))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
