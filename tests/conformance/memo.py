"""Remembers which runs have passed. graftc's output is deterministic, so most are seen again."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from corpus import HERE, VECTORS


def digest(parts: Iterable[Path | str]) -> str:
    """Of the contents of files, and of texts."""
    whole = hashlib.sha256()
    for part in parts:
        if isinstance(part, str):
            whole.update(hashlib.sha256(part.encode()).digest())
        else:
            with part.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


@cache
def _judge_code() -> str:
    return digest(sorted(HERE.glob("*.py")))


@dataclass(frozen=True)
class Memo:
    folder: Path | None
    """Without one, nothing is remembered."""

    def once(self, check: Callable[[], None], *decided_by: Path | str) -> None:
        """Call a check, unless it has returned before on the same files and texts."""
        if self.folder is None:
            return check()
        stamp = self.folder / digest([_judge_code(), VECTORS, *decided_by])
        if not stamp.exists():
            check()
            self.folder.mkdir(parents=True, exist_ok=True)
            stamp.touch()
        return None
