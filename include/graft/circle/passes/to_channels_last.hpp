// Runs spatial operators with the channels last, and sinks the permutes that this leaves until they
// cancel.
#pragma once
#include <graft/circle/passes/detail/image_operators.hpp>
#include <graft/passes/remove_redundant_permute.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline bool is_spatial(const tensor_operation& op) {
  return op.is<conv_op>() || op.is<conv_transpose_op>() || op.is<max_pool_op>() ||
         op.is<avg_pool_op>() || op.is<resize_op>();
}

inline bool lets_permutes_sink(const tensor_operation& op) {
  return op.has<elementwise>() || op.is<pad_op>() || op.is<slice_op>() || op.is<concat_op>() ||
         op.is<take_op>() || op.is<quantize_op>() || op.is<dequantize_op>();
}

inline bool permutes_by(const tensor_graph& g, node_id n, const int_list& axes) {
  return g.is<permute_op>(n) && g.get_if<permute_op>(n)->axes == axes;
}

inline constexpr std::size_t most_nodes_in_sight = 64;

/// Whether a permute after `n` would sink to an operator that takes it in.
inline bool would_cancel(const tensor_graph& g, node_id n, const int_list& axes) {
  const bool to_channels_first = axes == moving_axis(std::ssize(axes), std::ssize(axes) - 1, 1);
  std::vector<node_id> reached = g.users(n);
  for (std::size_t i = 0; i < std::min(reached.size(), most_nodes_in_sight); ++i) {
    const tensor_operation& op = g.op(reached[i]);
    if (permutes_by(g, reached[i], inverse_permutation(axes)) ||
        (to_channels_first && is_spatial(op)))
      return true;
    if (lets_permutes_sink(op))
      for (const node_id user : g.users(reached[i]))
        if (std::ranges::find(reached, user) == reached.end())
          reached.push_back(user);
  }
  return false;
}

/// Whether `v` is still in the layout in which a kernel for images gave it.
inline bool comes_from_image(const tensor_graph& g, value v) {
  values reached{v};
  for (std::size_t i = 0; i < std::min(reached.size(), most_nodes_in_sight); ++i) {
    const tensor_operation& op = g.op(reached[i]);
    if (op.is<builtin_op>())
      return true;
    if (lets_permutes_sink(op) || op.is<reshape_op>() || op.is<reduce_op>())
      std::ranges::copy(g.operands(reached[i]), std::back_inserter(reached));
  }
  return false;
}

inline bool is_vector(const expr& x) {
  return std::ranges::count(x.shape(), size_expr(1)) >= x.rank() - 1;
}

/// Whether to move the permute that gave `permuted` from the operands of `y` to its result. It must
/// lead to one that cancels, or keep a kernel's layout at no cost.
inline bool is_worth_sinking(const root_expr& y, const expr& permuted,
                             const std::vector<expr>& operands) {
  const tensor_graph& g = y.graph();
  const int_list& axes = g.get_if<permute_op>(permuted.id())->axes;
  const bool from_image = comes_from_image(g, decompose::operand_of(permuted));
  // Not every type has a TRANSPOSE, so a permute passes a change of type only to cancel.
  bool adds_permute = y.element() != permuted.element();
  for (const expr& operand : operands) {
    const std::vector<node_id> users = g.users(operand.id());
    if (permutes_by(g, operand.id(), axes)) {
      adds_permute |= std::ranges::count(users, y.id().node) != std::ssize(users);
    } else if (!constant_of(g, operand) &&
               !(y.op().has<elementwise>() && is_vector(operand) && !is_vector(y))) {
      // This operand needs the inverse permute. The kernels' layout wins, so that it stays there.
      if (!from_image || comes_from_image(g, operand))
        return false;
      adds_permute |= std::ranges::none_of(
          users, [&](node_id n) { return permutes_by(g, n, inverse_permutation(axes)); });
    }
  }
  return (!adds_permute && from_image) || would_cancel(g, y.id(), axes);
}

inline std::optional<int_list> sinking_axes(const root_expr& y, const std::vector<expr>& operands) {
  for (const expr& operand : operands) {
    const auto* earlier = y.graph().get_if<permute_op>(operand.id());
    const bool is_repeated = y.op().has<elementwise>() && operand.shape() != y.shape();
    if (earlier != nullptr && !is_repeated &&
        !constant_of(y.graph(), decompose::operand_of(operand)) &&
        is_worth_sinking(y, operand, operands))
      return earlier->axes;
  }
  return std::nullopt;
}

/// The operator as it reads operands that have not been permuted by `axes` yet.
inline tensor_operation before_permuting(const tensor_operation& op, const int_list& axes) {
  const int_list inverse = inverse_permutation(axes);
  if (const auto* pad = op.get_if<pad_op>())
    return pad_op{reorder(pad->before, inverse), reorder(pad->after, inverse), pad->mode,
                  pad->fill};
  if (const auto* slice = op.get_if<slice_op>())
    return slice_op{axes[slice->axis], slice->start, slice->length, slice->step};
  if (const auto* concat = op.get_if<concat_op>())
    return concat_op{axes[concat->axis]};
  return op;
}

inline expr permuted_afterwards(const root_expr& y) {
  const std::optional<int_list> axes = sinking_axes(y, y.operands());
  if (!axes)
    return {};
  values operands;
  for (const expr& operand : y.operands()) {
    const bool repeats =
        y.op().has<elementwise>() && operand.type().count() == 1 && operand.rank() < y.rank();
    const dimensions aligned =
        spliced(operand.shape(), 0, 0, dimensions(y.rank() - operand.rank(), 1));
    operands.push_back(repeats ? operand
                               : operand.reshape(aligned).permute(inverse_permutation(*axes)));
  }
  return expr(y.graph(), y.graph().add(before_permuting(y.op(), *axes), operands)).permute(*axes);
}

inline expr taken_before_permuting(const take_op& op, const root_expr& y, const expr& x,
                                   const expr& indices) {
  const std::optional<int_list> axes = indices.rank() == 1 ? sinking_axes(y, {x}) : std::nullopt;
  return axes ? decompose::operand_of(x).take((*axes)[op.axis], indices).permute(*axes) : expr();
}

inline expr reduced_before_permuting(const reduce_op& op, const expr& x) {
  const int_list& axes = x.graph().get_if<permute_op>(x.id())->axes;
  int_list reduced = reorder(axes, op.axes);
  std::ranges::sort(reduced);
  const expr y = decompose::operand_of(x).reduce(op.kind, reduced, op.keep_dims);
  if (op.keep_dims)
    return y.permute(axes);
  int_list rest;
  for (const std::int64_t axis : axes)
    if (!std::ranges::binary_search(reduced, axis))
      rest.push_back(axis - (std::ranges::lower_bound(reduced, axis) - reduced.begin()));
  return y.permute(rest);
}

inline expr snapped_before_permuting(const root_expr& y, const expr& stored) {
  const root_expr snapping(y.graph(), stored.id());
  if (snapping.operand(1).rank() != 0 || y.operand(1).rank() != 0)
    return {};
  const expr x = snapping.operand(0);
  const expr moved =
      snapping.on({decompose::operand_of(x), snapping.operand(1), snapping.operand(2)});
  return y.on({moved, y.operand(1), y.operand(2)}).apply(*y.graph().get_if<permute_op>(x.id()));
}

} // namespace detail

namespace rules {

// conv(x, w) → permute(CONV_2D(permute(x), permute(w))), and so for pools and resizes
inline constexpr rule run_on_image{"run-on-image",
                                   one_of(conv(x, any, maybe(any)),
                                          conv_transpose(x, any, maybe(any)), max_pool(x),
                                          avg_pool(x), resize(x)),
                                   by<detail::on_image>};

// f(permute(x), y) → permute(f(x, permute⁻¹(y))), for an elementwise f, a pad, a slice or a concat
inline constexpr rule sink_permute{
    "sink-permute",
    one_of(any_op<elementwise>(many(xs)), pad(many(xs)), slice(many(xs)), concat(many(xs))),
    by<detail::permuted_afterwards>};

// take(permute(x), indices) → permute(take(x, indices))
inline constexpr rule sink_past_take{"sink-past-take", take(permute(x), y),
                                     by<detail::taken_before_permuting>};

// reduce(permute(x)) → permute(reduce(x))
inline constexpr rule sink_past_reduce{"sink-past-reduce", reduce(permute(x)),
                                       by<detail::reduced_before_permuting>};

// dequantize(quantize(permute(x))) → permute(dequantize(quantize(x)))
inline constexpr rule sink_past_grid{"sink-past-grid",
                                     dequantize(quantize(permute(x), any, any), any, any),
                                     by<detail::snapped_before_permuting>};

} // namespace rules

struct to_channels_last
    : tensor::functional_rewrite<"to-channels-last", rules::run_on_image, rules::compose_permutes,
                                 rules::drop_permute, rules::sink_permute, rules::sink_past_take,
                                 rules::sink_past_reduce, rules::sink_past_grid> {
  static constexpr std::string_view summary =
      "Runs spatial operators in NHWC, and sinks the transposes until they cancel";
};

}
