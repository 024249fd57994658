// Moves permutes from the operands of an operator to its result, until they cancel.
#pragma once
#include <graft/passes/remove_redundant_permute.hpp>

namespace graft::inline v0::tensor {
namespace detail {

/// A backend's kernel, whose result is in the layout that the backend prefers.
struct has_native_layout : trait<"tensor.native-layout"> {};

inline bool lets_permutes_sink(const tensor_graph& g, node_id n, const option_set& options) {
  using captures::xs;
  constexpr auto others =
      one_of(pad(any), take(any, any), quantize(many(xs)), dequantize(many(xs)));
  const tensor_operation& op = g.op(n);
  return implements<elementwise>(op, options) ||
         (implements<data_movement>(op, options) && implements<interfaces::axes>(op, options)) ||
         match_at(g, {n, 0}, others);
}

/// The permutations that would cancel if they were applied to a value and sunk from there.
struct canceling_permutes : backward_analysis<"tensor.canceling-permutes", std::set<int_list>> {
  static fact transfer(const tensor_graph& g, node_id user, std::size_t, variadic<fact> results,
                       const option_set& options) {
    if (const int_list* axes = permutation_at(g, user))
      return {inverse_permutation(*axes)};
    if (implements<interfaces::spatial>(g.op(user), options)) {
      const std::int64_t rank = g.type_of({user, 0}).rank();
      return {moving_axis(rank, rank - 1, 1)};
    }
    return lets_permutes_sink(g, user, options) ? results[0] : fact{};
  }

  static fact join(fact a, fact b) {
    a.merge(b);
    return a;
  }
};

/// Whether a value is still in the layout in which a backend's kernel gave it.
struct native_layout : forward_analysis<"tensor.native-layout", bool> {
  static bool transfer(const tensor_graph& g, value v, variadic<bool> operands,
                       const option_set& options) {
    return implements<has_native_layout>(g.op(v), options) ||
           (std::find(operands.begin(), operands.end(), true) != operands.end() &&
            (lets_permutes_sink(g, v, options) ||
             match_at(g, v, one_of(reshape(any), reduce(any)))));
  }
};

inline bool is_vector(const expr& x) {
  return std::ranges::count(x.shape(), size_expr(1)) >= x.rank() - 1;
}

/// Whether to move a permute of `x` from among `operands` to the result `y`. It must lead to one
/// that cancels, or keep a kernel's layout at no cost.
inline bool is_worth_sinking(const root_expr& y, const int_list& axes, const expr& x,
                             const std::vector<expr>& operands) {
  const tensor_graph& g = y.graph();
  if (constant_of(g, x) != nullptr)
    return false;
  const auto permutes_by = [&](node_id n, const int_list& wanted) {
    return permutation_at(g, n) != nullptr && *permutation_at(g, n) == wanted;
  };
  const bool is_native = y.fact<native_layout>(x);
  const bool broadcasts = implements<elementwise>(y.op(), y.options());
  // Not every type has a transpose, so a permute passes a change of type only to cancel.
  bool adds_permute = y.element() != x.element();
  for (const expr& operand : operands) {
    const std::vector<node_id> users = g.users(operand.id());
    if (permutes_by(operand.id(), axes)) {
      adds_permute |= std::ranges::count(users, y.id().node) != std::ssize(users);
    } else if (!constant_of(g, operand) && !(broadcasts && is_vector(operand) && !is_vector(y))) {
      // This operand needs the inverse permute. The kernels' layout wins, so that it stays there.
      if (!is_native || y.fact<native_layout>(operand))
        return false;
      adds_permute |= std::ranges::none_of(
          users, [&](node_id n) { return permutes_by(n, inverse_permutation(axes)); });
    }
  }
  return (!adds_permute && is_native) || y.fact<canceling_permutes>(y).contains(axes);
}

inline constexpr std::string_view sinking_is_no_gain =
    "it would neither cancel nor keep a kernel's layout for free";

/// `earlier` is the operator of `y` as it reads operands that have not been permuted yet.
inline rewrite_result sink_past(const tensor_operation& earlier, const root_expr& y,
                                const int_list& axes, const expr& x) {
  if (!is_worth_sinking(y, axes, x, y.operands()))
    return decline(sinking_is_no_gain);
  values operands;
  for (const expr& operand : y.operands()) {
    const bool repeats = operand.type().count() == 1 && operand.rank() < y.rank();
    const dimensions aligned =
        spliced(operand.shape(), 0, 0, dimensions(y.rank() - operand.rank(), 1));
    operands.push_back(repeats ? operand
                               : operand.reshape(aligned).permute(inverse_permutation(axes)));
  }
  return expr(y.graph(), y.graph().add(earlier, operands)).permute(axes);
}

inline rewrite_result sink_past_elementwise(const root_expr& y, const permute_op& order,
                                            const expr& x) {
  if (reorder(x.shape(), order.axes) != y.shape())
    return decline("the permuted operand is broadcast");
  return sink_past(y.op(), y, order.axes, x);
}

inline rewrite_result sink_past_axis(const root_expr& y, const permute_op& order, const expr& x) {
  const auto roles = y.ask<interfaces::axes>(y.operand(0).type());
  if (!roles || !roles->moved_to || roles->operands < y.operands().size() || x.rank() != y.rank())
    return decline("it does not work along any one axis of all its operands");
  return sink_past(roles->moved_to(order.axes[roles->axis]), y, order.axes, x);
}

inline rewrite_result sink_past_pad(const root_expr& y, const pad_op& op, const permute_op& order,
                                    const expr& x) {
  const int_list inverse = inverse_permutation(order.axes);
  return sink_past(
      pad_op{reorder(op.before, inverse), reorder(op.after, inverse), op.mode, op.fill}, y,
      order.axes, x);
}

inline rewrite_result sink_past_take(const root_expr& y, const take_op& op, const permute_op& order,
                                     const expr& x) {
  if (y.operand(1).rank() != 1)
    return decline("the indices are no vector");
  if (!is_worth_sinking(y, order.axes, x, {y.operand(0)}))
    return decline(sinking_is_no_gain);
  return x.take(order.axes[op.axis], y.operand(1)).permute(order.axes);
}

inline expr sink_past_reduce(const reduce_op& op, const permute_op& order, const expr& x) {
  int_list reduced = reorder(order.axes, op.axes);
  std::ranges::sort(reduced);
  const expr y = x.reduce(op.kind, reduced, op.keep_dims);
  if (op.keep_dims)
    return y.permute(order.axes);
  int_list rest;
  for (const std::int64_t axis : order.axes)
    if (!std::ranges::binary_search(reduced, axis))
      rest.push_back(axis - (std::ranges::lower_bound(reduced, axis) - reduced.begin()));
  return y.permute(rest);
}

inline rewrite_result sink_past_quantization(const root_expr& y, const expr& integers,
                                             const permute_op& order, const expr& x) {
  const root_expr rounding(y.graph(), integers.id());
  if (rounding.operand(1).rank() != 0 || y.operand(1).rank() != 0)
    return decline("the quantisation is per channel");
  const expr moved = rounding.on({x, rounding.operand(1), rounding.operand(2)});
  return y.on({moved, y.operand(1), y.operand(2)}).apply(order);
}

} // namespace detail

namespace rules {

inline constexpr auto permuted_x = as(z, permute(x));

// f(permute(x), y) → permute(f(x, permute⁻¹(y))), for an elementwise f
inline constexpr rule sink_permute{"sink-permute",
                                   any_op<elementwise>(many(xs), permuted_x, many(ys)),
                                   by<detail::sink_past_elementwise>(z, x)};

// Likewise for one that moves data along an axis, as slice and concat do.
inline constexpr rule sink_past_axis{"sink-past-axis",
                                     any_op<data_movement>(many(xs), permuted_x, many(ys)),
                                     by<detail::sink_past_axis>(z, x)};

// pad(permute(x)) → permute(pad(x))
inline constexpr rule sink_past_pad{"sink-past-pad", pad[outer](permuted_x),
                                    by<detail::sink_past_pad>(outer, z, x)};

// take(permute(x), indices) → permute(take(x, indices))
inline constexpr rule sink_past_take{"sink-past-take", take[outer](permuted_x, any),
                                     by<detail::sink_past_take>(outer, z, x)};

// reduce(permute(x)) → permute(reduce(x))
inline constexpr rule sink_past_reduce{"sink-past-reduce", reduce[outer](permuted_x),
                                       by<detail::sink_past_reduce>(outer, z, x)};

// dequantize(quantize(permute(x))) → permute(dequantize(quantize(x)))
inline constexpr rule sink_past_quantization{
    "sink-past-grid", dequantize(as(y, quantize(permuted_x, any, any)), any, any),
    by<detail::sink_past_quantization>(y, z, x)};

} // namespace rules
}
