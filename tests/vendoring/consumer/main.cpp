#include "signs.hpp"

using graft::captures::x;
inline constexpr graft::op<negate_op> negate;
inline constexpr graft::rule cancel{"cancel", negate(negate(x)), x};

int main() {
  graft::graph<signs> g = negations(5);
  graft::rewrite<cancel>(g);
  return to_text(g) == to_text(negations(1)) ? 0 : 1;
}
