"""The package's native files, and temporary ones."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]

EXECUTABLE = Path(__file__).parent / "_native/graftc"
VULKAN_RUNTIME = Path(__file__).parent / "_native/libgraft_vulkan.so"


def folder_for(owner: object) -> Path:
    """A new folder, which is removed with its owner or when Python ends."""
    folder = Path(tempfile.mkdtemp(prefix="graftc-")).absolute()
    weakref.finalize(owner, shutil.rmtree, folder, ignore_errors=True)
    return folder
