// A program with one rule, built from the single header alone.
#include <graft.hpp>

using namespace graft;
using namespace graft::captures;

struct integers {
  using type = int; // A value's type is its width in bits.
};

struct neg_op {
  static constexpr op_signature signature{.name = "negate", .operands = 1, .pure = true};
  int infer(int width) const { return width; }
};

inline constexpr op<neg_op> neg;
inline constexpr rule cancel_negations{"cancel-negations", neg(neg(x)), x};

int main() {
  graph<integers> g;
  const value a = g.input("a", 32);
  g.output("b", g.add(neg_op{}, g.add(neg_op{}, a)));
  rewrite<cancel_negations>(g);
  return to_text(g) == "%a = input : 32\noutput b = %a\n" ? 0 : 1;
}
