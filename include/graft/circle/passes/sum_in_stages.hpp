// Keeps long sums accurate in a runtime that adds their terms one by one, where the error grows
// with their number.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/decompose/reductions.hpp>
#include <graft/passes/detail/axis_merging.hpp>
#include <graft/passes/detail/blocked_sums.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline constexpr std::int64_t float_limit = byte_limit / std::int64_t{sizeof(float)};

/// The most that `count` can be in a tensor of floats that a runtime holds.
inline std::int64_t most_floats(const size_expr& count) {
  return std::min(count.range().high, float_limit);
}

/// A global pool of a feature map needs no blocks and no sizes: its rows are blocks already. Both
/// stages are lowered at once, since only their product is thought to be long.
inline expr pool_by_rows(const target& runtime, const reduce_op& op, const root_expr& y,
                         const expr& x) {
  const builtin code = *builtin_for(op.kind, x.element());
  if (x.rank() != 4 || op.axes != int_list{1, 2} || x.size(1).is_static() ||
      x.size(2).is_static() || !runtime->runs(code, x.element()) ||
      !y.fact<tensor::detail::native_layout>(x))
    return {};
  const expr rows = make_builtin(code, x.type().with(replaced(x.shape(), 2, 1)),
                                 {x, make_axes(x.graph(), {2})}, {option::keep_dims(true)});
  return make_builtin(code, y.type(), {rows, make_axes(x.graph(), op.axes)},
                      {option::keep_dims(op.keep_dims)});
}

inline rewrite_result staged_sum(const target& runtime, const reduce_op& op, const root_expr& y,
                                 const expr& x) {
  const size_expr terms = product(reorder(x.shape(), op.axes));
  if ((op.kind != reduction::sum && op.kind != reduction::mean) || x.element() != dtype::float32 ||
      most_floats(terms) <= runtime->longest_sum)
    return decline("it is no long sum or mean of float32");
  if (const expr pooled = pool_by_rows(runtime, op, y, x); pooled.is_present())
    return pooled;
  if (op.kind == reduction::mean && !terms.is_static())
    return decompose::mean_by_sum(op, x);
  int_list roles(x.rank());
  for (const std::int64_t axis : op.axes)
    roles[axis] = 1;
  const tensor::detail::axis_runs runs(roles);
  expr rest = runs.merged(x);
  for (auto axis = op.axes.rbegin(); axis != op.axes.rend(); ++axis)
    if (rest.size(runs[*axis]) != 1)
      rest = tensor::detail::in_stages(op.kind, rest, runs[*axis], float_limit);
  return rest.reshape(y.shape());
}

/// A term less the step that the running sum took is what that step lost to rounding. The running
/// sum of those losses has losses of its own, so a longer axis takes more rounds.
inline rewrite_result compensated_scan(const target& runtime, const scan_op& op, const expr& x) {
  constexpr std::int64_t most_compensated = 1 << 21;
  const size_expr& length = x.size(op.axis);
  const std::int64_t most = most_floats(length);
  if (op.kind != reduction::sum || x.element() != dtype::float32 ||
      most <= runtime->longest_running_sum || !runtime->runs(builtin::cumsum, dtype::float32))
    return decline("it is no long running sum of float32 by CUMSUM");
  if (provably(length > most_compensated))
    return decompose::prefix_scan(op, x);
  const bool merges = x.rank() > 4;
  const std::int64_t axis = merges ? 1 : op.axis;
  const auto running = [&](const expr& terms) {
    return make_builtin(builtin::cumsum, terms.type(),
                        {terms, make_operand(x.graph(), scalar_operand(axis))});
  };
  expr terms = merges ? around(x, op.axis) : x;
  const expr rough = running(terms);
  expr sums = rough;
  expr correction;
  for (int rounds = most <= 1 << 15 ? 1 : most <= 1 << 19 ? 2 : 3; rounds > 0; --rounds) {
    terms = terms - (sums - sums.pad(axis, 1, 0).slice(axis, 0, length));
    sums = running(terms);
    correction = correction.is_present() ? correction + sums : sums;
  }
  return (rough.apply(unary::abs) < infinity).choose(rough + correction, rough).reshape(x.shape());
}

} // namespace detail

namespace rules {

// sum(x) → sum(sum(x in blocks)), and so for a mean
inline constexpr rule stage_sum{"stage-sum", reduce(x), by<detail::staged_sum>};

// scan(x) → s + CUMSUM(x - (s - shift(s))), where s = CUMSUM(x)
inline constexpr rule compensate_scan{"compensate-scan", scan(x), by<detail::compensated_scan>};

} // namespace rules

struct sum_in_stages
    : tensor::functional_rewrite<"sum-in-stages", rules::stage_sum, rules::compensate_scan> {
  static constexpr std::string_view summary =
      "Adds up long sums in blocks, and gives long running sums back what they lose";
};

}
