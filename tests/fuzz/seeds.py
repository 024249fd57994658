"""seeds.py FOLDER: writes a first corpus for each parser, from the files of the other tests.

The judge's exports, if its cache has them, bring most of PyTorch's operators.
"""

import hashlib
import io
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
EXPORTS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graft-judge"
LARGEST = 1 << 16
ENDINGS = (
    ("npy", "npy"),
    ("gvk", "gvk"),
    ("text", "graft"),
    ("circle", "circle"),
    ("circle", "tflite"),
)
CONDITIONS = (
    b"n % 2 == 0 or max(n, 3) < m*m",
    b"(n + 1) // 2 != min(m, 4) and n <= 2*m - 1",
    b"not 1 < k[1..64]**2 <= -n or False",
)


def inside(archive: bytes) -> Iterator[tuple[str, bytes]]:
    """The pickles, saved tensors and formulas of a zip file, and of the zip files in it."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            entries = {name: opened.read(name) for name in opened.namelist()}
    except zipfile.BadZipFile:
        return
    for name, contents in entries.items():
        if name.endswith(".pkl"):
            yield "pickle", contents
        if contents.startswith(b"PK"):
            yield "saved", contents
        for formula in re.findall(rb'"(?:expr_str": |guards_code": \[)"([^"]+)"', contents):
            yield "formula", formula
        yield from inside(contents)


def seeds() -> Iterator[tuple[str, bytes]]:
    for file in TESTS.rglob("*.pt2"):
        archive = file.read_bytes()
        yield from (("archive", archive), ("zip", archive), *inside(archive))
    for file in EXPORTS.rglob("*.pt2"):
        if file.stat().st_size <= LARGEST:
            yield "archive", file.read_bytes()
    for parser, ending in ENDINGS:
        yield from ((parser, file.read_bytes()) for file in TESTS.rglob(f"*.{ending}"))
    for page in TESTS.glob("*/examples/*.md"):
        for block in re.findall(rb"```diff\n(.*?)```", page.read_bytes(), re.DOTALL):
            for side in (rb"^[ -](.*\n)", rb"^[ +](.*\n)"):
                yield "text", b"".join(re.findall(side, block, re.MULTILINE))
    yield from (("condition", text) for text in CONDITIONS)


for parser, seed in seeds():
    if len(seed) <= LARGEST:
        folder = Path(sys.argv[1], parser)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
