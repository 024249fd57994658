// Chooses the quicker of equivalent forms, for a runtime whose general kernels are slow.
#pragma once
#include <graft/circle/passes/choose_divisions.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// The kernel of a pool saturates at the largest float. After a layer, whose kernel does too, that
/// loses nothing.
struct follows_layer : forward_analysis<"circle.follows-layer", bool> {
  static bool transfer(const tensor_graph& g, value v, variadic<bool> operands) {
    using captures::xs;
    return std::find(operands.begin(), operands.end(), true) != operands.end() ||
           match_at(g, v, one_of(any_builtin(many(xs)), linear(many(xs)), dequantize(many(xs))));
  }
};

inline rewrite_result mean_by_pool(const reduce_op& op, const root_expr& y, const expr& x) {
  if (x.rank() != 4 || op.axes != int_list{1, 2} || !x.size(1).is_static() ||
      !x.size(2).is_static())
    return decline("it is no mean over a fixed height and width");
  if (!y.fact<follows_layer>(x))
    return decline("no layer has bounded x");
  const int_list extent{x.size(1).fixed(), x.size(2).fixed()};
  return slide(builtin::average_pool_2d, {x}, {extent, {1, 1}, {0, 0}, {0, 0}, {1, 1}}, x.size(3),
               {option::filter_height(extent[0]), option::filter_width(extent[1])})
      .reshape(y.shape());
}

/// choose-divisions has taken the means whose last bit matters.
inline expr mean_by_product(const reduce_op& op, const expr& x) {
  const expr count = size_beside(x, product(reorder(x.shape(), op.axes)));
  return x.reduce(reduction::sum, op.axes, op.keep_dims) * (1 / count);
}

inline rewrite_result softmax_of_four_axes(const softmax_op& op, const expr& x) {
  constexpr std::int64_t least_worthwhile = 1 << 14;
  if (x.rank() != 3 || op.axis != 2 || provably(x.type().count() < least_worthwhile))
    return decline("it is small, or not along the last of three axes");
  return x.unsqueeze(0).apply(softmax_op{3, op.safe}).squeeze(0);
}

} // namespace detail

namespace rules {

// mean(x) over height and width → AVERAGE_POOL_2D(x)
inline constexpr rule pool_instead_of_mean{
    "pool-instead-of-mean", where(mean_of_x, has_slow_kernels), by<detail::mean_by_pool>};

// mean(x) → sum(x)·(1 / count)
inline constexpr rule sum_instead_of_mean{"mean-by-sum", where(mean_of_x, has_slow_kernels),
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
