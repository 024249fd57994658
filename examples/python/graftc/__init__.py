"""Compiles PyTorch models to Circle, TFLite and Vulkan, and runs them.

graftc.convert(model, (x,)).save("model.gvk")
(y,) = graftc.load("model.gvk")(x.numpy())
graftc.check("model.gvk", model, (x,))
"""

from ._check import check
from ._errors import Error, Mismatch, Refusal
from ._model import Method, Model, Outputs, load
from ._options import Options
from ._program import Program, Report, convert
from ._signature import Port
from ._tico import (
    CircleModel,
    CompileConfigV1,
    convert_from_exported_program,
    convert_from_pt2,
    get_default_config,
)

__all__ = [
    "CircleModel",
    "CompileConfigV1",
    "Error",
    "Method",
    "Mismatch",
    "Model",
    "Options",
    "Outputs",
    "Port",
    "Program",
    "Refusal",
    "Report",
    "check",
    "convert",
    "convert_from_exported_program",
    "convert_from_pt2",
    "get_default_config",
    "load",
]
