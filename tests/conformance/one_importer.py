"""What ONE's importer and shape inference refuse in a file that the schema allows.

No package holds ONE's compiler, so these rules are read from its `compiler/luci/import` and
`compiler/luci/service`, as of April 2026. They cover the operators that graft can write.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from flatfile import DTYPES, OPERATORS

ABSENT = {"BITCAST", "BITWISE_XOR", "REDUCE_ALL"}
TYPES = {"BOOL", "FLOAT16", "FLOAT32", "INT4", "INT8", "INT16", "INT32", "INT64", "UINT4", "UINT8"}
OPERAND_COUNTS = {"CONV_2D": 3, "FULLY_CONNECTED": 3}
CONSTANT_OPERANDS = {"SLICE": (1, 2), "STRIDED_SLICE": (3,)} | dict.fromkeys(
    (
        *("ARG_MAX", "ARG_MIN", "TOPK_V2", "TRANSPOSE", "MIRROR_PAD"),
        *("MEAN", "SUM", "REDUCE_ANY", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_PROD"),
        *("RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"),
    ),
    (1,),
)


def objections(model: Any) -> Iterator[str]:
    """Each reason for which ONE would not take a `circle.Model.ModelT`."""
    for graph in model.subgraphs:
        for name in sorted({DTYPES[tensor.type] for tensor in graph.tensors or ()} - TYPES):
            yield f"it has no {name} tensors"
        for op in graph.operators or ():
            name = OPERATORS[model.operatorCodes[op.opcodeIndex].builtinCode]
            yield from _to_operator(name, [graph.tensors[i] if i >= 0 else None for i in op.inputs])
            if name == "WHILE" and len(op.inputs) != len(op.outputs):
                yield "its WHILE has a result for each operand"


def _to_operator(name: str, operands: list[Any]) -> Iterator[str]:
    if name in ABSENT:
        yield f"it has no {name}"
    if len(operands) != OPERAND_COUNTS.get(name, len(operands)):
        yield f"its {name} takes {OPERAND_COUNTS[name]} operands"
    if any(operands[i].buffer == 0 for i in CONSTANT_OPERANDS.get(name, ())):
        yield f"its {name} takes no computed sizes"
    if name == "IF" and len(operands) < 2:
        yield "its IF needs an operand beside the condition"
    if name == "SIGN" and not DTYPES[operands[0].type].startswith("FLOAT"):
        yield "its SIGN takes only floats"
    if name == "STRIDED_SLICE" and len(operands[0].shape) > 5:
        yield "its STRIDED_SLICE takes at most 5 axes"
