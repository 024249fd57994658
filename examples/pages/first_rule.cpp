// Removes double negations from a graph.
#include <graft/engine.hpp>

#include <iostream>

using namespace graft;
using namespace graft::captures;

struct integers {
  using type = int; // A value's width in bits.
  using data = int; // What a value holds when the graph runs.
};

struct neg_op {
  static constexpr op_signature signature{.name = "neg", .operands = 1, .pure = true};
  int infer(int width) const { return width; }
  int evaluate(int a) const { return -a; }
};

inline constexpr op<neg_op> neg;

inline constexpr rule cancel_negations{"cancel-negations", neg(neg(x)), x};

int main() {
  graph<integers> g;
  value v = g.input("a", 32);
  for (int i = 0; i < 3; ++i)
    v = g.add(neg_op{}, v);
  g.output("result", v);
  std::cout << to_text(g) << '\n';

  const bool changed = rewrite<cancel_negations>(g);
  std::cout << to_text(g);
  return changed && evaluate(g, {7})[0] == -7 ? 0 : 1;
}
