"""Keeps what takes torch to make."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from memo import digest


@cache
def home(root: Path, name: str, *sources: Path) -> Path:
    """The part of the cache for this torch, and for what the given files make with it."""
    return root.resolve() / f"torch-{version('torch')}" / f"{name}-{digest(sources)[:12]}"


def kept(file: Path, make: Callable[[], Any]) -> Any:
    """The JSON in a file, which is made first if it is missing."""
    if not file.exists():
        text = json.dumps(make())
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(f".{os.getpid()}")
        draft.write_text(text)
        draft.replace(file)
    return json.loads(file.read_text())
