// Scans, reductions and rankings from elementwise functions, and from each other.
#pragma once
#include <graft/passes/decompose/sorting_network.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

/// Reverses the order of numbers. Unlike negation, it overflows for no integer.
inline expr mirrored(const expr& x) { return is_floating(x.element()) ? -x : -1 - x; }

/// Each round combines every element with the one a doubling distance before it.
inline expr prefix_scan(const scan_op& op, const expr& x) {
  expr y = x;
  for (std::int64_t distance = 1; distance < longest_of(x.size(op.axis)); distance *= 2)
    y = y.apply(step_of(op.kind), delayed(y, op.axis, distance, neutral(op.kind, x)));
  return y;
}

/// Keeps the axis. A static one is folded in half until one element is left.
inline expr reduce_axis(reduction kind, expr x, std::int64_t axis) {
  if (!x.size(axis).is_static())
    return x.apply(scan_op{kind, axis}).slice(axis, x.size(axis) - 1, 1);
  for (std::int64_t size = x.size(axis).fixed(); size > 1; size = x.size(axis).fixed()) {
    const std::int64_t half = size / 2;
    const expr pairs = x.slice(axis, 0, half).apply(step_of(kind), x.slice(axis, half, half));
    x = size % 2 == 0 ? pairs : make_concat({pairs, x.slice(axis, size - 1, 1)}, axis);
  }
  return x;
}

inline rewrite_result tree_reduce(const reduce_op& op, const root_expr& y, const expr& x) {
  if (op.kind == reduction::mean)
    return decline("a mean is no fold of pairs");
  expr rest = x;
  for (const std::int64_t axis : op.axes)
    rest = reduce_axis(op.kind, rest, axis);
  return rest.reshape(y.shape());
}

inline expr mean_by_sum(const reduce_op& op, const expr& x) {
  const expr count = size_beside(x, product(reorder(x.shape(), op.axes)));
  return x.reduce(reduction::sum, op.axes, op.keep_dims) / count;
}

inline expr min_by_max(const reduce_op& op, const expr& x) {
  if (x.element() == dtype::boolean)
    return x.apply(unary::logical_not)
        .reduce(reduction::max, op.axes, op.keep_dims)
        .apply(unary::logical_not);
  return mirrored(mirrored(x).reduce(reduction::max, op.axes, op.keep_dims));
}

inline expr position_by_comparing(const argmax_op& op, const expr& x) {
  const expr best = x.reduce(op.smallest ? reduction::min : reduction::max, {op.axis}, true);
  return equals(x, best).cast(dtype::int32).apply(argmax_op{op.axis, false});
}

inline rewrite_result largest_along_last(const top_k_op& op, const expr& x) {
  const std::int64_t last = x.rank() - 1;
  if (op.axis == last && !op.smallest)
    return decline("it takes the largest along the last axis already");
  const auto ordered = [&](const expr& z) { return op.smallest ? mirrored(z) : z; };
  const expr best = ordered(x.move_axis(op.axis, last)).apply(top_k_op{last, op.k, false});
  return std::vector{ordered(best).move_axis(last, op.axis),
                     best.result(1).move_axis(last, op.axis)};
}

/// Each round takes the first of the largest elements that are left.
inline expr positions_in_rounds(const expr& x, std::int64_t k) {
  const std::int64_t last = x.rank() - 1;
  const expr own = make_iota(x.graph(), x.size(last));
  std::vector<expr> found{x.apply(argmax_op{last, false}).unsqueeze(last)};
  expr left = make_scalar(x.graph(), dtype::boolean, true);
  while (std::ssize(found) < k) {
    left = left & own.apply(comparison::not_equal, found.back());
    const expr best =
        left.choose(x, neutral(reduction::max, x)).reduce(reduction::max, {last}, true);
    found.push_back(
        (equals(x, best) & left).cast(dtype::int32).apply(argmax_op{last, false}).unsqueeze(last));
  }
  return make_concat(found, last);
}

/// An element's place is the number of those that come before it, so the work is quadratic.
inline expr positions_by_counting(const expr& x, const size_expr& k) {
  const std::int64_t last = x.rank() - 1;
  const expr own = positions(x.graph(), x.size(last));
  const expr mine = x.unsqueeze(last + 1);
  const expr others = x.unsqueeze(last);
  const expr ahead = (mine < others) | (equals(mine, others) & (own < own.unsqueeze(1)));
  const expr places = ahead.cast(dtype::int32).reduce(reduction::sum, {last + 1});
  const expr hits = equals(places.unsqueeze(last), positions(x.graph(), k).unsqueeze(1));
  return hits.cast(dtype::int32).apply(argmax_op{last + 1, false});
}

inline expr positions_of_largest(const root_expr& y, const expr& x, const size_expr& k) {
  constexpr std::int64_t few_rounds = 16, most_rounds = 64, most_counted = 256;
  const bool is_short = provably(x.shape().back() <= most_counted);
  if (k.is_static() && k.fixed() <= (is_short ? few_rounds : most_rounds))
    return positions_in_rounds(x, k.fixed());
  if (is_short || x.element() == dtype::float64) // The keys of the network are float32.
    return positions_by_counting(x, k);
  const bool fits_float = is_floating(x.element()) || detail::fits_in(dtype::float32, x, y);
  return positions_by_network(x, k, fits_float).cast(dtype::int64);
}

inline rewrite_result rank_by_comparing(const top_k_op& op, const root_expr& y, const expr& x) {
  if (op.axis != x.rank() - 1 || op.smallest)
    return decline("it does not take the largest along the last axis");
  const expr order = positions_of_largest(y, x, op.k);
  return std::vector{x.apply(gather_op{op.axis}, order), order};
}

/// Each element less the greatest of its line, in the dtype in which it is summed.
inline expr below_top(const expr& x, const expr& top) {
  const dtype wide = accumulator_of(x.element());
  return x.cast(wide) - top.cast(wide);
}

inline expr softmax_by_sum(const softmax_op& op, const expr& x) {
  const expr top = x.reduce(reduction::max, {op.axis}, true);
  const expr weights = below_top(x, top).apply(unary::exp);
  const expr shares = (weights / weights.reduce(reduction::sum, {op.axis}, true)).cast(x.element());
  return op.safe ? detail::equals(top, -infinity).choose(0, shares) : shares;
}

inline expr log_softmax_by_sum(const log_softmax_op& op, const expr& x) {
  const expr shifted = below_top(x, x.reduce(reduction::max, {op.axis}, true));
  const expr total = shifted.apply(unary::exp).reduce(reduction::sum, {op.axis}, true);
  return (shifted - total.apply(unary::log)).cast(x.element());
}

inline expr guarded_softmax(const softmax_op& op, const expr& x) {
  const expr seen = x.apply(comparison::not_equal, -infinity);
  return seen.reduce(reduction::max, {op.axis}, true)
      .choose(x.apply(softmax_op{op.axis, false}), 0);
}

inline rewrite_result softmax_along_last(const root_expr& y, const expr& x) {
  const interfaces::axis_roles roles = *y.ask<interfaces::axes>(x.type());
  const std::int64_t last = x.rank() - 1;
  if (roles.axis == last)
    return decline("it works along the last axis already");
  return x.move_axis(roles.axis, last).apply(roles.moved_to(last)).move_axis(last, roles.axis);
}

} // namespace decompose

namespace decompositions {

/// scan(x) → x ∘ shift(x, 1), then by 2, 4, 8, ...
inline constexpr rule decompose_scan{"decompose-scan", scan(x), by<decompose::prefix_scan>};

/// reduce(x) → reduce(first half ∘ second half)
inline constexpr rule reduce_in_pairs{"reduce-in-pairs", reduce(x), by<decompose::tree_reduce>};

/// mean(x) → sum(x) / count
inline constexpr rule mean_by_sum{"mean-by-sum", reduce.with<"kind", reduction::mean>(x),
                                  by<decompose::mean_by_sum>};

/// min(x) → -max(-x)
inline constexpr rule min_by_max{"min-by-max", reduce.with<"kind", reduction::min>(x),
                                 by<decompose::min_by_max>};

/// argmax(x) → argmax(x = max(x)), which needs no argmax of x's own type
inline constexpr rule argmax_by_comparing{"argmax-by-comparing", argmax(x),
                                          by<decompose::position_by_comparing>};

/// top_k(x) → the largest of ±x, with the axis moved to the end
inline constexpr rule top_k_along_last{"top-k-along-last", top_k(x),
                                       by<decompose::largest_along_last>};

/// top_k(x) → the argmax of what is left, k times; or each element's rank; or a sorting network
inline constexpr rule top_k_by_comparing{"top-k-by-comparing", top_k[outer](x),
                                         by<decompose::rank_by_comparing>};

/// softmax(x) → e / sum(e), where e = exp(x - max(x))
inline constexpr rule decompose_softmax{"decompose-softmax", softmax(x),
                                        by<decompose::softmax_by_sum>};

/// log_softmax(x) → y - log(sum(exp(y))), where y = x - max(x)
inline constexpr rule decompose_log_softmax{"decompose-log-softmax", log_softmax(x),
                                            by<decompose::log_softmax_by_sum>};

/// safe softmax(x) → choose(any(x ≠ -inf), softmax(x), 0)
inline constexpr rule decompose_safe_softmax{
    "decompose-safe-softmax", softmax.with<"safe", true>(x), by<decompose::guarded_softmax>};

/// softmax(x) → softmax with the axis moved to the end
inline constexpr rule softmax_along_last{"softmax-along-last", one_of(softmax(x), log_softmax(x)),
                                         by<decompose::softmax_along_last>};

/// Leaves only the plain softmax along the last axis.
inline constexpr rule_list<decompose_safe_softmax, softmax_along_last, decompose_log_softmax>
    softmaxes;

/// Leaves no softmax of any kind, but only reductions and elementwise functions.
inline constexpr rule_list<decompose_softmax, decompose_log_softmax> softmaxes_by_sums;

} // namespace decompositions

}
