// Gives a WHILE a copy of each operand that an operator computes.
//
// onert may free such a tensor, if its size is dynamic, while the loop still reads it. The results
// are then wrong, and nothing reports it. It keeps one that a CAST writes for the loop alone.
#pragma once
#include <graft/circle/passes/lower_sym_size.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline rewrite_result loop_on_copies(const target& runtime, const root_expr& y) {
  if (runtime->loops_take_any_tensor)
    return decline("the runtime keeps the operands of a loop");
  tensor_graph& g = y.graph();
  const auto is_kept = [&](const expr& x) {
    return g.operand_count(x.id()) == 0 ||
           (has_code(g, x.id(), builtin::cast) && g.use_count(x.id()) == 1);
  };
  std::vector<expr> operands = y.operands();
  if (std::ranges::all_of(operands, is_kept))
    return decline("each operand is an input, a constant or a copy");
  for (expr& x : operands)
    x = is_kept(x) ? x : make_cast(x, x.element());
  return y.on(operands);
}

} // namespace detail

namespace rules {

// while_loop(x) → while_loop(CAST(x))
inline constexpr rule copy_loop_operands{"copy-loop-operands", while_loop(many(xs)),
                                         by<detail::loop_on_copies>};

} // namespace rules

/// It must follow the last cse, which would merge its copies.
struct isolate_loops : rewrite_pass<"isolate-loops", rules::copy_loop_operands> {
  static constexpr std::string_view summary =
      "Copies the computed operands of a loop, which onert would free too early";
  using needs = list<lowered>;
};

}
