// Chooses between a quotient and the quicker product with a reciprocal. What the model goes on to
// round or compare must be a quotient, since 41·(1 / 41) is below 1. The choice is made early,
// while the layers are whole and no comparison is one of the lowering's own.
#pragma once
#include <graft/circle/passes/detail/image_operators.hpp>
#include <graft/passes/decompose/reductions.hpp>
#include <graft/passes/detail/rounding_sensitivity.hpp>

namespace graft::inline v0::circle {

namespace detail {

using tensor::detail::rounding_sensitivity;

inline bool has_normal_reciprocal(const lazy_array& divisors) {
  const std::vector<float> numbers = divisors.get().to_vector<float>();
  return std::ranges::all_of(numbers, [](float number) { return std::isnormal(1 / number); });
}

inline rewrite_result times_reciprocal(const root_expr& y, const expr& a, const expr& b) {
  const lazy_array* known = constant_of(y.graph(), b);
  if (known ? !has_normal_reciprocal(*known) : b.type().count() == y.type().count())
    return decline("the divisor is neither broadcast nor a constant with a normal reciprocal");
  if (y.fact<rounding_sensitivity>(y))
    return decline("the model rounds or compares the quotient");
  return a * tensor::rules::precomputed(1 / b);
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

inline rewrite_result exact_pool(const avg_pool_op& op, const root_expr& y, const expr& x) {
  constexpr std::int64_t most_slices = 128;
  if (const expr means = means_of_tiles(op, y, x); means.is_present())
    return means;
  if (std::ranges::max(op.kernel) > most_slices)
    return decline("the windows overlap, and are too large to slice");
  return decompose::window_means(op, x);
}

} // namespace detail

namespace rules {

inline constexpr auto has_slow_kernels = guard<"the runtime's general kernels are slow">(
    [](auto m) { return !m.template options<target>()->fast_reductions && is_float32(m); });

// x / y → x·(1 / y), if y is constant or broadcast
inline constexpr rule multiply_by_reciprocal{
    "multiply-by-reciprocal", where(div(x, y), has_slow_kernels), by<detail::times_reciprocal>};

/// A mean of quantised terms has an integer kernel, and one of inexact terms no last bit to keep.
inline constexpr auto must_be_exact =
    guard<"the model rounds or compares a mean that the kernel may miss">([](auto m) {
      const tensor_graph& g = m.graph();
      const value terms = look_through(g, m[x], one_of(any_op<view_like>(x), pad(x), clamp(x)));
      return !m.template options<target>()->exact_means && !g.is<dequantize_op>(terms) &&
             fact_of<detail::rounding_sensitivity>(m, m.root()) &&
             !tensor::detail::is_inexact(g, terms, m.options());
    });

inline constexpr auto mean_of_x = reduce.with<"kind", reduction::mean>(x);

// mean(x) → sum(x) / count
inline constexpr rule divide_sum{"divide-sum", where(mean_of_x, must_be_exact),
                                 by<decompose::mean_by_sum>};

inline constexpr auto scales_inexactly =
    guard<"a window's count may be no power of two">([](auto m) {
      return !detail::all_are(m[outer].pad_before, 0) || !detail::all_are(m[outer].pad_after, 0) ||
             !std::has_single_bit(static_cast<std::uint64_t>(product(m[outer].kernel)));
    });

// avg_pool(x) → the sum of each window / its count
inline constexpr rule divide_window_sums{"divide-window-sums",
                                         where(avg_pool[outer](x), scales_inexactly, must_be_exact),
                                         by<detail::exact_pool>};

} // namespace rules

struct choose_divisions
    : tensor::functional_rewrite<"choose-divisions", rules::multiply_by_reciprocal,
                                 rules::divide_sum, rules::divide_window_sums> {
  static constexpr std::string_view summary =
      "Divides where the result is rounded or compared later, and elsewhere multiplies";
};

}
