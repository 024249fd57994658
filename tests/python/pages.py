"""Runs the code of a Markdown page: each Python block, and each sh block under `<!-- run -->`."""

import multiprocessing
import os
import re
import runpy
import sys
import textwrap
from pathlib import Path

BLOCK = re.compile(
    r"^(?P<mark> *<!-- run -->\n)? *```(?P<language>\S*)\n(?P<code>.*?)^ *```$", re.M | re.S
)
MOST_SECONDS = 600

# Each page gets a process of its own, forked from one that has done the slow imports.
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["torch", "torch._dynamo", "torch.export._trace", "graftc"])


def script_of(page: str) -> str:
    """The blocks as one script, in which each line has the number that it has in the page."""
    script = ""
    for block in BLOCK.finditer(page):
        code = textwrap.dedent(block["code"])
        if block["mark"] and block["language"] == "sh":
            words = ["bash", "-e", "-o", "pipefail", "-c", code]
            code = f"__import__('subprocess').run({words!r}, check=True)\n"
        elif block["language"] != "python":
            continue
        script += "\n" * (page.count("\n", 0, block.start("code")) - script.count("\n")) + code
    return script


def run(script: str, scratch: Path) -> tuple[int, str]:
    """Runs it in an empty folder, and gives its exit status and all that it printed."""
    (scratch / "page.py").write_text(script)
    child = CONTEXT.Process(target=_child, args=(scratch,))
    child.start()
    child.join(MOST_SECONDS)
    child.kill()
    child.join()
    return child.exitcode, (scratch / "log").read_text(errors="replace")


def _child(scratch: Path) -> None:
    import torch

    with (scratch / "log").open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    sys.stdout.reconfigure(line_buffering=True)
    (scratch / "empty").mkdir()
    os.chdir(scratch / "empty")
    os.environ["TMPDIR"] = str(scratch)  # A forked process ends without clearing up.
    torch.manual_seed(0)
    runpy.run_path(str(scratch / "page.py"), run_name="__main__")
