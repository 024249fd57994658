// The smallest domain: numbers that can be negated.
#pragma once
#ifdef USE_SINGLE_HEADER
#include <graft.hpp>
#else
#include <graft/engine.hpp>
#endif

struct signs {
  using type = int;
};

struct negate_op {
  static constexpr graft::op_signature signature{.name = "negate", .operands = 1, .pure = true};
  static int infer(int width) { return width; }
};

[[gnu::visibility("default")]] graft::graph<signs> negations(int count);
