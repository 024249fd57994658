// Chooses the quicker of equivalent forms, for a runtime whose general kernels are slow.
#pragma once
#include <graft/circle/passes/choose_divisions.hpp>
#include <graft/circle/passes/to_channels_last.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// The kernel of a pool saturates at the largest float. After a layer, whose kernel does too, that
/// loses nothing.
inline bool follows_a_layer(const expr& x) {
  const tensor_graph& g = x.graph();
  values reached{x.id()};
  for (std::size_t i = 0; i < std::min(reached.size(), most_nodes_in_sight); ++i) {
    const value v = reached[i];
    if (g.is<builtin_op>(v) || g.is<linear_op>(v) || g.is<dequantize_op>(v))
      return true;
    for (const value operand : g.operands(v))
      if (operand && g.operand_count(operand) > 0 && std::ranges::count(reached, operand) == 0)
        reached.push_back(operand);
  }
  return false;
}

inline expr mean_by_pool(const reduce_op& op, const root_expr& y, const expr& x) {
  if (op.kind != reduction::mean || x.rank() != 4 || op.axes != int_list{1, 2} ||
      !x.size(1).is_static() || !x.size(2).is_static() || !follows_a_layer(x))
    return {};
  const int_list whole{x.size(1).fixed(), x.size(2).fixed()};
  return slide(builtin::average_pool_2d, {x}, {whole, {1, 1}, {0, 0}, {0, 0}, {1, 1}}, x.size(3),
               {{"filter_height", whole[0]}, {"filter_width", whole[1]}})
      .reshape(y.shape());
}

/// choose-divisions has taken the means whose last bit matters.
inline expr mean_by_product(const reduce_op& op, const expr& x) {
  if (op.kind != reduction::mean)
    return {};
  const expr count = size_beside(x, product(reorder(x.shape(), op.axes)));
  return x.reduce(reduction::sum, op.axes, op.keep_dims) * (1 / count);
}

inline expr softmax_of_four_axes(const softmax_op& op, const expr& x) {
  constexpr std::int64_t least_worthwhile = 1 << 14;
  if (x.rank() != 3 || op.axis != 2 || provably(x.type().count() < least_worthwhile))
    return {};
  return x.unsqueeze(0).apply(softmax_op{3, op.safe}).squeeze(0);
}

} // namespace detail

namespace rules {

// mean(x) over height and width → AVERAGE_POOL_2D(x)
inline constexpr rule pool_instead_of_mean{
    "pool-instead-of-mean", where(reduce(x), has_slow_kernels), by<detail::mean_by_pool>};

// mean(x) → sum(x)·(1 / count)
inline constexpr rule sum_instead_of_mean{"mean-by-sum", where(reduce(x), has_slow_kernels),
                                          by<detail::mean_by_product>};

// softmax(x) → reshape(softmax(reshape(x))), from three axes to four
inline constexpr rule softmax_at_rank_four{
    "softmax-at-rank-four", where(softmax(x), has_slow_kernels), by<detail::softmax_of_four_axes>};

} // namespace rules

struct avoid_slow_kernels
    : tensor::functional_rewrite<"avoid-slow-kernels", rules::multiply_by_reciprocal,
                                 rules::pool_instead_of_mean, rules::sum_instead_of_mean,
                                 rules::softmax_at_rank_four> {
  static constexpr std::string_view summary =
      "Replaces divisions, means and softmaxes by quicker forms";
};

}
