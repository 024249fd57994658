// Chooses between a quotient and the quicker product with a reciprocal. What the model goes on to
// round or compare must be a quotient, since 41·(1 / 41) is below 1. The choice is made early,
// while the layers are whole and no comparison is one of the lowering's own.
#pragma once
#include <graft/circle/passes/detail/image_operators.hpp>
#include <graft/passes/decompose/reductions.hpp>
#include <graft/passes/detail/rounding_sensitivity.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline bool is_sensitive(const expr& y) {
  return tensor::detail::is_sensitive_to_rounding(y.graph(), y.id().node);
}

inline bool has_normal_reciprocal(const lazy_array& divisors) {
  const std::vector<float> numbers = divisors.get().to_vector<float>();
  return std::ranges::all_of(numbers, [](float number) { return std::isnormal(1 / number); });
}

inline expr times_reciprocal(const root_expr& y, const expr& a, const expr& b) {
  const lazy_array* known = constant_of(y.graph(), b);
  const bool saves_work =
      known ? has_normal_reciprocal(*known) : b.type().count() != y.type().count();
  return saves_work && !is_sensitive(y) ? a * tensor::rules::precomputed(1 / b) : expr();
}

/// A mean between two grids has an integer kernel, and one of inexact terms has no last bit to
/// keep.
inline bool must_be_exact(const target& runtime, const root_expr& y) {
  const tensor_graph& g = y.graph();
  value terms = y.operand(0);
  while (g.op(terms).has<view_like>() || g.is<pad_op>(terms) || g.is<clamp_op>(terms))
    terms = g.operand(terms, 0);
  return !runtime->exact_means && !g.is<dequantize_op>(terms) &&
         !tensor::detail::is_inexact(g, terms.node) && is_sensitive(y);
}

inline expr exact_mean(const target& runtime, const reduce_op& op, const root_expr& y,
                       const expr& x) {
  return op.kind == reduction::mean && must_be_exact(runtime, y) ? decompose::mean_by_sum(op, x)
                                                                 : expr();
}

/// Absent unless the windows lie side by side within `x`.
inline expr means_of_tiles(const avg_pool_op& op, const root_expr& y, expr x) {
  if (!all_are(op.pad_before, 0) || !all_are(op.pad_after, 0))
    return {};
  dimensions tiles{x.size(0), x.size(1)};
  int_list axes;
  for (std::int64_t i = 0; i < std::ssize(op.kernel); ++i) {
    if (op.stride[i] != op.kernel[i] && y.size(2 + i) != 1)
      return {};
    x = x.slice(2 + i, 0, y.size(2 + i) * op.kernel[i]);
    tiles.insert(tiles.end(), {y.size(2 + i), op.kernel[i]});
    axes.push_back(3 + 2 * i);
  }
  return x.reshape(tiles).reduce(reduction::mean, axes);
}

inline expr exact_pool(const target& runtime, const avg_pool_op& op, const root_expr& y,
                       const expr& x) {
  constexpr std::int64_t most_slices = 128;
  const bool scales_exactly = all_are(op.pad_before, 0) && all_are(op.pad_after, 0) &&
                              std::has_single_bit(static_cast<std::uint64_t>(product(op.kernel)));
  if (scales_exactly || !must_be_exact(runtime, y))
    return {};
  if (const expr means = means_of_tiles(op, y, x); means.is_present())
    return means;
  return std::ranges::max(op.kernel) <= most_slices ? decompose::window_means(op, x) : expr();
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

// mean(x) → sum(x) / count
inline constexpr rule divide_sum{"divide-sum", reduce(x), by<detail::exact_mean>};

// avg_pool(x) → the sum of each window / its count
inline constexpr rule divide_window_sums{"divide-window-sums", avg_pool(x), by<detail::exact_pool>};

} // namespace rules

struct choose_divisions
    : tensor::functional_rewrite<"choose-divisions", rules::multiply_by_reciprocal,
                                 rules::divide_sum, rules::divide_window_sums> {
  static constexpr std::string_view summary =
      "Divides where the result is rounded or compared later, and elsewhere multiplies";
};

}
