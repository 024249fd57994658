"""Runs a .pt2 or a .graft in the command's reference interpreter."""

import tempfile
from pathlib import Path

import numpy as np

from .._arrays import Array
from .._command import graftc
from .._files import folder_for
from .._options import flags
from .._signature import Signature, signatures_in
from .runtime import Runtime


class Interpreter(Runtime):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._path = path
        # Of an archive's further methods, inspect does not tell whether they have state.
        if len(self.signatures) > 1 or self.signatures[0].has_state:
            self._expose_state()

    def run(self, method: Signature, inputs: list[Array]) -> list[Array]:
        with tempfile.TemporaryDirectory(prefix="graftc-") as name:
            folder = Path(name)
            options = {"input": inputs, "output_dir": folder, "method": _choice_of(method)}
            graftc("run", self._path, *flags(options, folder))
            return [np.load(folder / f"output_{i}.npy") for i in range(len(method.outputs))]

    def _expose_state(self) -> None:
        """Each call is a process of its own, so the state has to travel as inputs and outputs."""
        folder = folder_for(self)
        options = {
            "output": folder / "model.graft",
            "quiet": True,
            "state_as_io": True,
            "initial_state": folder,
            "method": _choice_of(self.signatures[0]),
            "preserve": [method.name for method in self.signatures[1:]],
        }
        graftc("opt", self._path, *flags(options, folder))
        self._path = folder / "model.graft"
        self.signatures = signatures_in(graftc("inspect", self._path))
        self.first_state = {file.stem: np.load(file) for file in folder.glob("*.npy")}


def _choice_of(method: Signature) -> str | None:
    """The value of --method. An archive's only method is `forward`, whatever it was saved as."""
    return None if method.name == "forward" else method.name
