"""Runs the command."""

import json
import re
import subprocess
import sys
from typing import Any

from ._errors import Error, Refusal, warn
from ._files import EXECUTABLE, StrPath
from ._options import Options


def graftc(command: str, *words: StrPath) -> dict[str, Any]:
    """The command's answer. Its notes and warnings are passed on, and its refusal is raised."""
    done = subprocess.run(
        [EXECUTABLE, command, "--json", *words],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode not in (0, 1, 2) or not done.stdout:
        raise Error(f"graftc {command} ended with status {done.returncode}\n{done.stderr}".strip())
    answer: dict[str, Any] = json.loads(done.stdout)
    for note in answer["notes"]:
        print(note, file=sys.stderr)
    if done.returncode == 0:
        _pass_on(done.stderr)
        return answer
    _pass_on(("\n" + done.stderr).rpartition("\ngraftc: ")[0][1:])  # The cause comes last.
    raise Refusal(answer["error"] + _keywords_in(answer["error"]))


def _pass_on(text: str) -> None:
    for line in text.splitlines():
        if line.startswith("warning: "):
            warn(line.removeprefix("warning: ") + _keywords_in(line))
        else:
            print(line, file=sys.stderr)


def _keywords_in(text: str) -> str:
    """Says how the options that a message names are written in Python."""
    named = dict.fromkeys(flag.replace("-", "_") for flag in re.findall(r"--([\w-]+)", text))
    known = [f"{keyword}=" for keyword in named if keyword in Options.__annotations__]
    return f"\nIn Python, options are keywords: {', '.join(known)}" if known else ""
