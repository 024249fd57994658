"""The exceptions and warnings."""

import inspect
import warnings
from itertools import takewhile
from pathlib import Path


class Error(Exception):
    """The base of this package's exceptions."""

    __module__ = "graftc"


class Refusal(Error):
    """A model, an option, a file or an input cannot be taken. The message says why."""

    __module__ = "graftc"


class Mismatch(Error):
    """A file's results differ from PyTorch's."""

    __module__ = "graftc"


def warn(text: str) -> None:
    """Warns at the line that called into this package."""
    package = Path(__file__).parent
    ours = takewhile(lambda call: package in Path(call.filename).parents, inspect.stack(0))
    warnings.warn(text, stacklevel=len(list(ours)) + 1)
