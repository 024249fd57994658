#include "signs.hpp"

graft::graph<signs> negations(int count) {
  graft::graph<signs> g;
  graft::value last = g.input("x", 32);
  for (int i = 0; i < count; ++i)
    last = g.add(negate_op{}, last);
  g.output("", last);
  return g;
}
