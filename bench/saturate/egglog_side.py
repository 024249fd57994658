"""egglog_side.py math|sum: prints what saturate_bench does, but for extraction, from egglog.

Only egglog's compiled module is loaded, so that its Python library counts in neither time nor memory.
"""

import importlib.util
import resource
import sys
import time
from pathlib import Path
from types import ModuleType
from typing import Any

LANGUAGE = """
(datatype Math (Const i64) (Var String) (Add Math Math) (Sub Math Math) (Mul Math Math) (Div Math Math)
  (Pow Math Math) (Diff Math Math) (Integral Math Math) (Ln Math) (Sqrt Math) (Sin Math) (Cos Math))
(rewrite (Add x y) (Add y x))
(rewrite (Add x (Add y z)) (Add (Add x y) z))
"""

MATH = """
(rewrite (Mul x y) (Mul y x))
(rewrite (Mul x (Mul y z)) (Mul (Mul x y) z))
(rewrite (Sub x y) (Add x (Mul (Const -1) y)))
(rewrite (Add x (Const 0)) x)
(rewrite (Mul x (Const 0)) (Const 0))
(rewrite (Mul x (Const 1)) x)
(rewrite (Sub x x) (Const 0))
(rewrite (Mul x (Add y z)) (Add (Mul x y) (Mul x z)))
(rewrite (Add (Mul x y) (Mul x z)) (Mul x (Add y z)))
(rewrite (Mul (Pow x y) (Pow x z)) (Pow x (Add y z)))
(rewrite (Pow x (Const 1)) x)
(rewrite (Pow x (Const 2)) (Mul x x))
(rewrite (Diff z (Add x y)) (Add (Diff z x) (Diff z y)))
(rewrite (Diff z (Mul x y)) (Add (Mul x (Diff z y)) (Mul y (Diff z x))))
(rewrite (Diff x (Sin x)) (Cos x))
(rewrite (Diff x (Cos x)) (Mul (Const -1) (Sin x)))
(rewrite (Integral (Const 1) x) x)
(rewrite (Integral (Cos x) x) (Sin x))
(rewrite (Integral (Sin x) x) (Mul (Const -1) (Cos x)))
(rewrite (Integral (Add x y) z) (Add (Integral x z) (Integral y z)))
(rewrite (Integral (Sub x y) z) (Sub (Integral x z) (Integral y z)))
(rewrite (Integral (Mul x y) z) (Sub (Mul x (Integral y z)) (Integral (Mul (Diff z x) (Integral y z)) z)))
(Integral (Ln (Var "x")) (Var "x"))
(Integral (Add (Var "x") (Cos (Var "x"))) (Var "x"))
(Integral (Mul (Cos (Var "x")) (Var "x")) (Var "x"))
(Diff (Var "x") (Add (Const 1) (Mul (Const 2) (Var "x"))))
(Diff (Var "x") (Sub (Pow (Var "x") (Const 3)) (Mul (Const 7) (Pow (Var "x") (Const 2)))))
(Add (Mul (Var "y") (Add (Var "x") (Var "y"))) (Sub (Add (Var "x") (Const 2)) (Add (Var "x") (Var "x"))))
(Div (Const 1) (Sub (Div (Add (Const 1) (Sqrt (Var "five"))) (Const 2))
                    (Div (Sub (Const 1) (Sqrt (Var "five"))) (Const 2))))
"""


def load_bindings() -> ModuleType:
    package = importlib.util.find_spec("egglog")
    assert package and package.origin, "egglog is not installed"
    (library,) = Path(package.origin).parent.glob("bindings.*.so")
    spec = importlib.util.spec_from_file_location("bindings", library)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def sum_of(leaves: int) -> str:
    term = '(Var "x0")'
    for i in range(1, leaves):
        term = f'(Add (Var "x{i}") {term})'
    return term


def main() -> None:
    is_math = sys.argv[1] == "math"
    egraph = load_bindings().EGraph()

    def run(text: str) -> Any:
        return egraph.run_program(*egraph.parse_program(text))

    def size() -> int:
        return sum(count for _, count in run("(print-size)")[0].sizes)

    run(LANGUAGE + (MATH if is_math else sum_of(11)))
    nodes, seconds = [size()], 0.0
    for _ in range(11 if is_math else 100):
        start = time.perf_counter()
        (outcome,) = run("(run 1)")
        seconds += time.perf_counter() - start
        nodes.append(size())
        if not outcome.report.updated:
            break
    print(*nodes)
    print(seconds)
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


if __name__ == "__main__":
    main()
