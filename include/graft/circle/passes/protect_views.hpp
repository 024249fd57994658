// Keeps an operator from writing over a tensor that another still has to read.
//
// LiteRT lets tensors share memory in chains: a view with its operand, and an operator that works
// in place with an operand that nothing else reads. Before it writes in place, it counts the
// readers of the operand and of the chain's first tensor, but not of those between the two.
#pragma once
#include <graft/circle/passes/lower_sym_size.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline bool is_among(std::span<const builtin> codes, const tensor_graph& g, value v) {
  const auto* op = builtin_at(g, v);
  return op != nullptr && std::ranges::count(codes, op->code) > 0;
}

/// Whether the runtime may give `v` the memory of an operand, whose readers it then counts instead.
inline bool may_borrow_memory(const target& runtime, const tensor_graph& g, value v) {
  const auto is_lent = [&](value operand) {
    return g.operand_count(operand) > 0 && g.use_count(operand) == 1;
  };
  if (is_among(runtime->in_place, g, v))
    return std::ranges::any_of(g.operands(v), is_lent);
  return is_among(runtime->views, g, v) && g.operand_count(g.operand(v, 0)) > 0;
}

/// Whether `v` seems free to be written over, but is a view of a tensor with other readers.
inline bool hides_readers(const target& runtime, const tensor_graph& g, value v) {
  if (g.use_count(v) > 1)
    return false;
  while (is_among(runtime->views, g, v)) {
    v = g.operand(v, 0);
    if (g.use_count(v) > 1 && may_borrow_memory(runtime, g, v))
      return true;
  }
  return false;
}

/// In memory of its own.
inline expr copy_of(const expr& x) {
  if (x.rank() == 0)
    return make_cast(x, x.element());
  return make_instruction(*select_strided_slice({0, 0, x.size(0), 1}, x.type()), {x.type()}, {x},
                          builtin_at(x.graph(), x.id())->result_grid());
}

inline rewrite_result on_copies(const target& runtime, const root_expr& y) {
  if (!is_among(runtime->in_place, y.graph(), y))
    return decline("the runtime does not compute it in place");
  std::vector<expr> operands = y.operands();
  for (expr& operand : operands) {
    const bool is_repeated = y.type().is_static() && operand.type().count() != y.type().count();
    if (!is_repeated && hides_readers(runtime, y.graph(), operand)) {
      operand = copy_of(operand);
      return y.on(operands);
    }
  }
  return decline("no operand hides other readers");
}

} // namespace detail

namespace rules {

// F(RESHAPE(x)) → F(a copy of RESHAPE(x)), if F works in place and x has other readers
inline constexpr rule copy_view{"copy-view", any_builtin(many(xs)), by<detail::on_copies>};

} // namespace rules

/// It must follow every pass that changes which operators read a tensor.
struct protect_views : rewrite_pass<"protect-views", rules::copy_view> {
  static constexpr std::string_view summary =
      "Copies a view that LiteRT would write over while its source is still needed";
  using needs = list<lowered>;
};

}
