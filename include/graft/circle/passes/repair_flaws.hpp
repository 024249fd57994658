// Makes up for kernels that are wrong about infinities, NaN or shapes.
#pragma once
#include <graft/circle/passes/fit_ranks.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// Along how many separate runs of axes `x` is repeated.
inline std::int64_t repeated_runs(const dimensions& result, const expr& x) {
  int_list roles = broadcast_roles(result, {x});
  std::erase(roles, axis_runs::idle);
  roles.erase(std::unique(roles.begin(), roles.end()), roles.end());
  return std::ranges::count(roles, 1);
}

inline expr with_simple_broadcast(const root_expr& y) {
  std::vector<expr> operands = y.operands();
  const auto is_finite = [&](const expr& x) { return y.graph().is<dequantize_op>(x.id()); };
  if (std::ranges::all_of(operands, is_finite))
    return {};
  for (expr& operand : operands)
    if (repeated_runs(y.shape(), operand) > 1) {
      operand = operand.expand(y.shape());
      return y.on(operands);
    }
  return {};
}

/// The flawed operator is lowered at once, so that it is not repaired again.
inline expr repaired(const target& runtime, const root_expr& y) {
  const kernel* entry = kernel_for(runtime, y.graph(), y.id());
  if (entry == nullptr || entry->fault == flaw::sound || y.element() != dtype::float32)
    return {};
  if (entry->fault == flaw::saturates_in_general_broadcasts)
    return with_simple_broadcast(y);

  const std::vector<expr> lowered = directly(runtime, y);
  if (lowered.empty())
    return {};
  const expr& raw = lowered[0];
  const expr x = y.operand(0);
  if (entry->fault == flaw::saturates)
    return (raw.apply(unary::abs) < std::numeric_limits<float>::max()).choose(raw, raw * 2);
  if (entry->fault == flaw::drops_nan_and_infinity)
    return (x < infinity).choose(raw, x);
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const auto* reduce = y.op().get_if<reduce_op>();
  if (reduce == nullptr)
    return is_nan(x).choose(nan, raw);
  const auto anywhere = [&](const expr& test) {
    return test.reduce(reduction::max, reduce->axes, reduce->keep_dims);
  };
  const expr start = neutral(reduce->kind, x);
  return anywhere(is_nan(x)).choose(
      nan, anywhere(x.apply(comparison::not_equal, start)).choose(raw, start));
}

inline expr keeping_axes(const target& runtime, const reduce_op& op, const root_expr& y,
                         const expr& x) {
  if (runtime->drops_any_axis || op.keep_dims || x.rank() != 4)
    return {};
  return x.reduce(op.kind, op.axes, true).reshape(y.shape());
}

} // namespace detail

namespace rules {

// reduce(x) → reshape(reduce(x), keeping its axes)
inline constexpr rule keep_reduced_axes{"keep-reduced-axes", reduce(x), by<detail::keeping_axes>};

// f(x) → choose(f's kernel is right about x, f(x), the right answer)
inline constexpr rule repair_flaw{"repair-flaw", any_operator, by<detail::repaired>};

} // namespace rules

struct repair_flaws
    : tensor::functional_rewrite<"repair-flaws", rules::keep_reduced_axes, rules::repair_flaw> {
  static constexpr std::string_view summary = "Makes up for kernels that lose infinities or NaN";
  using gives = list<flaws_repaired>;
};

}
