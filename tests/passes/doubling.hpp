// An operator that no backend knows, so that each has to ask for its decomposition.
#pragma once
#include "checks.hpp"

#include <graft/passes/decompose/formula.hpp>

namespace pass_checks {

struct doubled_op {
  static constexpr op_signature signature{.name = "own.doubled", .operands = 1, .pure = true};
  using traits = list<interfaces::decomposition>;

  tensor_type infer(const tensor_type& x) const { return x; }
  array evaluate(const array& x) const { return x * 2; }

  auto implement(interfaces::decomposition, const root_expr& y) const {
    return std::vector{y.operand(0) + y.operand(0)};
  }
};

inline tensor_module doubling() {
  return parse_module("%x = input : float32[3]\n%y = own.doubled(%x)\noutput %y",
                      tensor_registry() + registry<domain>::of<doubled_op>());
}

} // namespace pass_checks
