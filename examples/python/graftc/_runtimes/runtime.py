"""What the runtimes have in common."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from .._arrays import Array
from .._command import graftc
from .._signature import Signature, signatures_in


class Runtime(ABC):
    """A file in the runtime for its format."""

    settings: ClassVar[tuple[str, ...]] = ()
    """The keywords of `load` that it takes."""

    def __init__(self, path: Path) -> None:
        self.description = graftc("inspect", path)
        self.signatures = signatures_in(self.description)
        self.first_state: dict[str, Array] = {}
        """The first values of state that the caller must carry from outputs to inputs."""

    @abstractmethod
    def run(self, method: Signature, inputs: list[Array]) -> list[Array]:
        """Takes inputs that the signature has admitted. The results are the caller's own."""

    def reset_state(self) -> None:  # noqa: B027
        """Resets the state that the runtime holds itself. Most hold none."""
