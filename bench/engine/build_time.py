"""Times the compiler on generated programs, beside a file that only includes Boost.Graph and Hana."""

import os
import random
import resource
import statistics
import subprocess
import sys
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
ROUNDS = 3
BASELINE = "#include <boost/graph/adjacency_list.hpp>\n#include <boost/hana.hpp>\nint main() {}\n"
ATTRIBUTE_TYPES = ["int", "double", "std::vector<int>", "bool"]


def operator_text(number: int) -> str:
    """Operator N has N % 5 attributes."""
    fields = "".join(f", ({kind}, a{i})" for i, kind in enumerate(ATTRIBUTE_TYPES[: number % 5]))
    return f"""
struct op{number} {{
  static constexpr op_signature signature{{.name = "op{number}", .operands = 1, .pure = true}};
  {f"BOOST_HANA_DEFINE_STRUCT(op{number}{fields});" if fields else ""}
  shape infer(const shape& a) const {{ return a; }}
}};
inline constexpr op<op{number}> f{number};
"""


def rule_text(number: int, operators: int, chance: random.Random) -> str:
    """One to four operators deep. Actions are trees and lambdas in turn; a third have a guard."""
    root = number % operators
    below = "x"
    for _ in range((number + 1) % 4):
        below = f"f{chance.randrange(operators)}({below})"
    pattern = f"f{root}[outer]({below})"
    if number % 3 == 2:
        pattern = f'where({pattern}, guard<"small">([](auto m) {{ return m.type(x).size() < 3; }}))'
    action = "[](auto m) { return m.make(m[outer], x); }" if number % 2 else f"f{root}[outer](x)"
    return f'inline constexpr rule r{number}{{"r{number}", {pattern}, {action}}};\n'


def program_text(operators: int, rules: int, passes: int) -> str:
    chance = random.Random(0)
    text = """#include <graft/engine.hpp>
using namespace graft;
using namespace graft::captures;
using shape = std::vector<int>;
struct shapes { using type = shape; };
"""
    text += "".join(operator_text(number) for number in range(operators))
    text += "".join(rule_text(number, operators, chance) for number in range(rules))
    for number in range(passes):
        listed = ", ".join(f"r{rule}" for rule in range(number, rules, passes))
        text += f'struct p{number} : rewrite_pass<"p{number}", {listed}> {{}};\n'
    listed = ", ".join(f"p{number}" for number in range(passes))
    return f"""{text}
int main() {{
  graph<shapes> g;
  g.output("y", g.add(op0{{}}, g.input("x", {{2, 3}})));
  graph_module<shapes> m(std::move(g));
  return run<pipeline<{listed}>>(m) ? 1 : 0;
}}
"""


def cpu_seconds(source: Path) -> float:
    compiler = os.environ.get("CXX", "g++")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [compiler, "-std=c++20", "-O1", f"-I{INCLUDE}", "-c", source.name]
    subprocess.run(command, check=True, cwd=source.parent)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    programs = {
        "Boost.Graph and Hana alone": BASELINE,
        "one rule": program_text(1, 1, 1),
        "150 operators, 200 rules, 40 passes": program_text(150, 200, 40),
    }
    sources = {name: Path(sys.argv[1], f"built_{i}.cpp") for i, name in enumerate(programs)}
    times: dict[str, list[float]] = {name: [] for name in programs}
    for name, text in programs.items():
        sources[name].write_text(text)
    for _ in range(ROUNDS):
        for name, source in sources.items():
            times[name].append(cpu_seconds(source))
    medians = {name: statistics.median(samples) for name, samples in times.items()}
    baseline = next(iter(medians.values()))
    print(f"{f'Building at -O1, median of {ROUNDS}':42} {'CPU s':>9} {'ratio':>9}")
    for name, seconds in medians.items():
        print(f"{name:42} {seconds:9.2f} {seconds / baseline:9.2f}")


if __name__ == "__main__":
    main()
