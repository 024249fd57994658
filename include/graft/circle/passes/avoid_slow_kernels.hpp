// Chooses the quicker of equivalent forms, for a runtime whose general kernels are slow.
#pragma once
#include <graft/circle/passes/detail/image_operators.hpp>
#include <graft/passes/decompose/reductions.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline bool is_step_function(const tensor_graph& g, node_id n) {
  const tensor_operation& op = g.op(n);
  return op.is<floor_op>() || op.is<ceil_op>() || op.is<round_op>() || op.is<trunc_op>() ||
         op.is<remainder_op>() || op.is<fmod_op>() || op.is<floor_divide_op>() ||
         !is_floating(g.type_of({n, 0}).element);
}

/// Whether the last bit of `n` could decide a rounding or a comparison, a few operators on.
inline bool decides_a_step(const tensor_graph& g, node_id n, int depth = 4) {
  return std::ranges::any_of(g.users(n), [&](node_id user) {
    const bool passes_on = g.op(user).has<elementwise>() || g.op(user).has<data_movement>();
    return passes_on &&
           (is_step_function(g, user) || (depth > 1 && decides_a_step(g, user, depth - 1)));
  });
}

inline bool has_normal_reciprocal(const lazy_array& divisors) {
  const std::vector<float> numbers = divisors.get().to_vector<float>();
  return std::ranges::all_of(numbers, [](float number) { return std::isnormal(1 / number); });
}

inline expr times_reciprocal(const root_expr& y, const expr& a, const expr& b) {
  const lazy_array* known = constant_of(y.graph(), b);
  const bool saves_work =
      known ? has_normal_reciprocal(*known) : b.type().count() != y.type().count();
  return saves_work && !decides_a_step(y.graph(), y.id()) ? a * (1 / b) : expr();
}

inline expr mean_by_pool(const reduce_op& op, const root_expr& y, const expr& x) {
  if (op.kind != reduction::mean || x.rank() != 4 || op.axes != int_list{1, 2} ||
      !x.size(1).is_static() || !x.size(2).is_static())
    return {};
  const int_list whole{x.size(1).fixed(), x.size(2).fixed()};
  return slide(builtin::average_pool_2d, {x}, {whole, {1, 1}, {0, 0}, {0, 0}, {1, 1}}, x.size(3),
               {{"filter_height", whole[0]}, {"filter_width", whole[1]}})
      .reshape(y.shape());
}

inline expr softmax_of_four_axes(const softmax_op& op, const expr& x) {
  constexpr std::int64_t least_worthwhile = 1 << 14;
  if (x.rank() != 3 || op.axis != 2 || provably(x.type().count() < least_worthwhile))
    return {};
  return x.unsqueeze(0).apply(softmax_op{3, op.safe}).squeeze(0);
}

} // namespace detail

namespace rules {

inline constexpr auto has_slow_kernels =
    guard<"the runtime's general kernels are slow">([](auto m) {
      return !m.template options<target>()->fast_reductions &&
             m.type(m.root()).element == dtype::float32;
    });

// x / y → x·(1 / y), if y is constant or broadcast
inline constexpr rule multiply_by_reciprocal{
    "multiply-by-reciprocal", where(div(x, y), has_slow_kernels), by<detail::times_reciprocal>};

// mean(x) over height and width → AVERAGE_POOL_2D(x)
inline constexpr rule pool_instead_of_mean{
    "pool-instead-of-mean", where(reduce(x), has_slow_kernels), by<detail::mean_by_pool>};

inline constexpr auto sum_instead_of_mean = only_if(tensor::rules::mean_by_sum, has_slow_kernels);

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
