"""Computes dynamic sizes and guards, which graftc writes in Python's notation."""

import ast
import math
from collections.abc import Mapping
from functools import cache
from types import BuiltinFunctionType, CodeType
from typing import Any

from ._errors import Refusal

_FUNCTIONS = {
    f"{function.__name__}()": function
    for function in (abs, bool, max, min, round, *vars(math).values())
    if isinstance(function, BuiltinFunctionType) or function is bool
}
# The text comes from a file, so it may hold nothing but arithmetic.
_OPERATIONS = (ast.BinOp, ast.BoolOp, ast.Call, ast.Compare, ast.UnaryOp)
_OPERATORS = (ast.operator, ast.boolop, ast.cmpop, ast.unaryop)
_ARITHMETIC = (*_OPERATIONS, *_OPERATORS, ast.Constant, ast.Expression, ast.Load, ast.Name)


class Formula:
    """A size such as `2*n + 1`, or a guard such as `n % 2 == 0`."""

    def __init__(self, text: str) -> None:
        self._code, self.symbols = _compile(text)

    def __call__(self, sizes: Mapping[str, int]) -> Any:
        """None where it has no value, as after a division by zero."""
        try:
            return eval(self._code, {"__builtins__": {}, **_FUNCTIONS, **sizes})
        except (ArithmeticError, ValueError):
            return None

    def solve(self, symbol: str, value: int, sizes: Mapping[str, int]) -> int | None:
        """The symbol's value that gives this result. None unless a linear solution fits."""
        at_zero, at_one = (self({**sizes, symbol: trial}) for trial in (0, 1))
        if at_zero is None or at_one is None or at_zero == at_one:
            return None
        solution = (value - at_zero) // (at_one - at_zero)
        return solution if self({**sizes, symbol: solution}) == value else None


@cache
def _compile(text: str) -> tuple[CodeType, frozenset[str]]:
    try:
        tree = ast.parse(text, mode="eval")
    except SyntaxError:
        raise Refusal(f"the file has the size {text!r}, which is not arithmetic") from None
    symbols = set()
    for node in ast.walk(tree):  # A call comes before its function's name.
        if not isinstance(node, _ARITHMETIC):
            raise Refusal(f"the file has the size {text!r}, which is not arithmetic")
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            node.func.id += "()"  # So that a size may be called `max`.
        elif isinstance(node, ast.Name) and node.id.isidentifier():
            symbols.add(node.id)
    return compile(tree, "<size>", "eval"), frozenset(symbols)
