"""Runs a .tflite in LiteRT."""

from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Array
from .._errors import Refusal
from .._signature import Signature
from .runtime import Runtime


class LiteRT(Runtime):
    settings = ("threads",)

    def __init__(self, path: Path, threads: int | None = None) -> None:
        super().__init__(path)
        try:
            from ai_edge_litert.interpreter import Interpreter
        except ModuleNotFoundError as cause:
            raise Refusal("a .tflite runs in LiteRT: pip install ai-edge-litert") from cause
        try:
            self._interpreter = Interpreter(str(path), num_threads=threads)
        except ValueError as cause:
            raise Refusal(f"LiteRT cannot load {path}: {cause}") from cause
        if not self._interpreter.get_signature_list():
            raise Refusal(
                f"{path} has no signatures, so graftc did not write it; use LiteRT itself"
            )

    def run(self, method: Signature, inputs: list[Array]) -> list[Array]:
        runner = self._interpreter.get_signature_runner(method.name)
        try:
            results = runner(**{port.name: array for port, array in zip(method.inputs, inputs)})
        except RuntimeError as cause:
            raise Refusal(f"LiteRT failed in {method.name}: {cause}") from cause
        except ValueError:  # After the run, the binding cannot read an output without elements.
            details = runner.get_output_details()
            if all(tensor["shape"].all() for tensor in details.values()):
                raise
            results = {name: self._read(tensor, method) for name, tensor in details.items()}
        return [results[port.name] for port in method.outputs]

    def _read(self, tensor: dict[str, Any], method: Signature) -> Array:
        if not tensor["shape"].all():
            return np.empty(tensor["shape"], tensor["dtype"])
        return self._interpreter.get_tensor(tensor["index"], self.signatures.index(method))
