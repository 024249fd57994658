// Makes up for kernels that are wrong about infinities, NaN or shapes.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/detail/axis_merging.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// Along how many separate runs of axes `x` is repeated.
inline std::int64_t repeated_runs(const dimensions& result, const expr& x) {
  int_list roles = tensor::detail::broadcast_roles(result, {x});
  std::erase(roles, tensor::detail::axis_runs::idle);
  roles.erase(std::unique(roles.begin(), roles.end()), roles.end());
  return std::ranges::count(roles, 1);
}

inline rewrite_result with_simple_broadcast(const root_expr& y) {
  std::vector<expr> operands = y.operands();
  const auto is_finite = [&](const expr& x) { return y.graph().is<dequantize_op>(x.id()); };
  if (std::ranges::all_of(operands, is_finite))
    return decline("the operands are dequantised, and so finite");
  for (expr& operand : operands)
    if (repeated_runs(y.shape(), operand) > 1) {
      operand = operand.expand(y.shape());
      return y.on(operands);
    }
  return decline("each operand broadcasts over one run of axes");
}

inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// The faulty kernel is lowered at once, so that it is not repaired again.
inline expr raw_result(const root_expr& y) {
  return make_instruction(*candidate_for(y).chosen, {y.type()}, y.operands());
}

inline expr restore_infinities(const root_expr& y) {
  const expr raw = raw_result(y);
  return (raw.apply(unary::abs) < std::numeric_limits<float>::max()).choose(raw, raw * 2);
}

inline expr restore_non_finite(const root_expr& y, const expr& x) {
  return (x < infinity).choose(raw_result(y), x);
}

inline expr restore_nan(const root_expr& y, const expr& x) {
  return is_nan(x).choose(nan, raw_result(y));
}

inline expr restore_reduced_nan(const reduce_op& op, const root_expr& y, const expr& x) {
  const auto anywhere = [&](const expr& test) {
    return test.reduce(reduction::max, op.axes, op.keep_dims);
  };
  const expr start = neutral(op.kind, x);
  const expr raw = raw_result(y);
  return anywhere(is_nan(x)).choose(
      nan, anywhere(x.apply(comparison::not_equal, start)).choose(raw, start));
}

inline rewrite_result keep_reduced_axes(const target& runtime, const reduce_op& op,
                                        const root_expr& y, const expr& x) {
  if (runtime->drops_any_axis || op.keep_dims || x.rank() != 4)
    return decline("the kernel gives this result its right shape");
  return x.reduce(op.kind, op.axes, true).reshape(y.shape());
}

} // namespace detail

namespace rules {

// reduce(x) → reshape(reduce(x), keeping its axes)
inline constexpr rule keep_reduced_axes{"keep-reduced-axes", reduce(x),
                                        by<detail::keep_reduced_axes>};

template <flaw Flaw>
inline constexpr auto has_flaw =
    guard<"its float32 kernel has this flaw, takes its rank, and may meet such values">([](auto m) {
      const auto is_faulty = [](const kernel& entry) { return entry.fault == Flaw; };
      if (m.graph().result_count(m.root()) != 1 || !is_float32(m) ||
          m.template options<promises>().finite_values ||
          std::ranges::none_of(m.template options<target>()->kernels, is_faulty))
        return false;
      const detail::candidate found = detail::candidate_for(m.graph(), m.root(), m.options());
      return found.entry != nullptr && found.entry->fault == Flaw &&
             (found.fits_rank() || Flaw == flaw::saturates_in_general_broadcasts);
    });

// f(x, y) → f(expand(x), y)
inline constexpr rule simplify_broadcast{
    "simplify-broadcast", where(any_operator, has_flaw<flaw::saturates_in_general_broadcasts>),
    by<detail::with_simple_broadcast>};

// f(x) → choose(f's kernel is right about x, f(x), the right answer), for each kind of flaw
inline constexpr rule restore_infinities{
    "repair-flaw", where(any_operator, has_flaw<flaw::saturates>), by<detail::restore_infinities>};
inline constexpr rule restore_non_finite{
    "restore-non-finite", where(any_operator, has_flaw<flaw::drops_nan_and_infinity>),
    by<detail::restore_non_finite>};
inline constexpr rule restore_reduced_nan{"restore-reduced-nan",
                                          where(reduce(x), has_flaw<flaw::drops_nan>),
                                          by<detail::restore_reduced_nan>};
inline constexpr rule restore_nan{"restore-nan", where(any_operator, has_flaw<flaw::drops_nan>),
                                  by<detail::restore_nan>};

} // namespace rules

struct repair_flaws
    : tensor::functional_rewrite<"repair-flaws", rules::keep_reduced_axes,
                                 rules::simplify_broadcast, rules::restore_infinities,
                                 rules::restore_non_finite, rules::restore_reduced_nan,
                                 rules::restore_nan> {
  static constexpr std::string_view summary = "Makes up for kernels that lose infinities or NaN";
  using gives = list<flaws_repaired>;
};

}
