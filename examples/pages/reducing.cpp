#include <graft/reduction.hpp>

#include <iostream>

using namespace graft;
using namespace graft::captures;

struct numbers {
  using type = int;
  using data = int;
};

template <fixed_string Name, class Function> struct binary_op {
  static constexpr op_signature signature{.name = Name.view(), .operands = 2, .pure = true};
  int infer(int bits, int) const { return bits; }
  int evaluate(int a, int b) const { return Function{}(a, b); }
};

using add_op = binary_op<"add", std::plus<>>;
using mul_op = binary_op<"mul", std::multiplies<>>;
using div_op = binary_op<"div", std::divides<>>;

// (x / y) * y → x, which is wrong unless y divides x
inline constexpr rule cancel{"cancel", op<mul_op>{}(op<div_op>{}(x, y), y), x};

bool changes_results(const graph_module<numbers>& m, const std::vector<int>& inputs) {
  graph<numbers> rewritten = m.function();
  rewrite<cancel>(rewritten);
  return evaluate(rewritten, inputs) != evaluate(m.function(), inputs);
}

int main() {
  graph<numbers> g;
  value sum = g.input("start", 32);
  const value step = g.input("step", 32);
  for (int i = 0; i < 1000; ++i)
    sum = i == 600 ? g.add(mul_op{}, g.add(div_op{}, sum, step), step) : g.add(add_op{}, sum, step);
  g.output("sum", sum);

  const reduced_module found = reduce_module(graph_module(g), {1, 7}, changes_results);
  std::cout << to_text(found.module) << "fails on";
  for (const int input : found.inputs)
    std::cout << ' ' << input;
  std::cout << ", found in " << found.tests << " tests\n";
  return found.module.function().size() == 5 ? 0 : 1;
}
