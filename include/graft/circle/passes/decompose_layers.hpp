// Takes apart the compound operators that the runtime lacks.
#pragma once
#include <graft/circle/passes/detail/scatters.hpp>
#include <graft/circle/passes/detail/wide_windows.hpp>
#include <graft/circle/passes/to_channels_last.hpp>
#include <graft/passes/decompose.hpp>
#include <graft/passes/detail/allowed_sizes.hpp>
#include <graft/passes/split_grouped_conv.hpp>

namespace graft::inline v0::circle {

namespace detail {

/// Whether `v` is proved to hold no NaN: it is a number, or a choice among numbers and what has
/// passed a comparison.
inline bool is_never_nan(const tensor_graph& g, value v) {
  const auto is_number = [&](value w) {
    const std::optional<double> number = scalar_of(g, w);
    return number && !std::isnan(*number);
  };
  using captures::x, captures::y;
  for (auto m = match_at(g, v, choose(any, y, x)); m;
       m = match_at(g, v = (*m)[x], choose(any, y, x)))
    if (!is_number((*m)[y]) && !match_at(g, v, choose(less(y, any), y, any)))
      return false;
  return is_number(v);
}

/// PyTorch ranks NaN above infinity, and the kernels anywhere.
inline rewrite_result rank_without_nan(const top_k_op& op, const expr& x) {
  if (x.element() != dtype::float32 || is_never_nan(x.graph(), x))
    return decline("x is no float32 that may hold NaN");
  const expr finite = (x < infinity).choose(x, std::numeric_limits<float>::max());
  const expr order = is_nan(x).choose(infinity, finite).apply(op).result(1);
  return std::vector{x.apply(gather_op{op.axis}, order), order};
}

/// Where the padding takes all of the result at some size, which only a slice can do.
inline rewrite_result crop_separately(const conv_transpose_op& op, const root_expr& y) {
  conv_transpose_op whole = op;
  for (std::size_t i = 0; i < op.stride.size(); ++i) {
    whole.pad_before[i] = std::min<std::int64_t>(op.pad_before[i], 0);
    whole.pad_after[i] = std::min<std::int64_t>(op.pad_after[i], 0);
  }
  if (whole.pad_before == op.pad_before && whole.pad_after == op.pad_after)
    return decline("it crops nothing");
  const tensor::detail::allowed_sizes sizes(y.graph());
  if (std::ranges::none_of(spliced(y.shape(), 0, 2),
                           [&](const size_expr& size) { return sizes.may_vanish(size); }))
    return decline("its result is never empty");
  expr result = y.operand(0).apply(whole, y.operand(1), y.operand(2));
  for (std::int64_t i = 0; i < std::ssize(op.stride); ++i)
    result = result.slice(2 + i, op.pad_before[i] - whole.pad_before[i], y.size(2 + i));
  return result;
}

} // namespace detail

namespace rules {

// top_k(x) → gather(x, top_k(x with NaN as inf, and inf as the largest float))
inline constexpr rule rank_nan_last{"rank-nan-last", top_k(x), by<detail::rank_without_nan>};

// conv(x, w) → conv(the windows of x, each an image of its own, w)
inline constexpr rule gather_windows{"gather-windows", conv(x, w, maybe(any)),
                                     by<detail::convolve_by_windows>};

// conv_transpose(x, w) → slice(conv_transpose(x, w) without padding)
inline constexpr rule crop_apart{"crop-apart", conv_transpose(x, w, maybe(any)),
                                 by<detail::crop_separately>};

// scatter(x, i + [0, 1, ...], slices) → DYNAMIC_UPDATE_SLICE(x, slices, i)
inline constexpr rule update_slices{"update-slices", scatter(x, y, z), by<detail::update_slices>};

// scatter(x, indices, source) → a choice for each position, if the pairs are few or the indices a
// run
inline constexpr rule scatter_by_choosing{"scatter-by-choosing", scatter(x, y, z),
                                          by<detail::scatter_by_choosing>};

inline constexpr auto has_no_image_kernel = guard<"no kernel for images does this">([](auto m) {
  return !detail::image_kernel(m.template options<target>(), m[outer], m.type(x));
});

inline constexpr auto lacks_groups = guard<"the runtime's convolution has no groups">(
    [](auto m) { return !m.template options<target>()->grouped_convolution; });

inline constexpr auto own_decomposition = only_if(decompose_by_interface, has_no_kernel);
inline constexpr auto split_groups = only_if(split_conv, lacks_groups);
inline constexpr auto spread_and_convolve = only_if(decompose_conv_transpose, has_no_image_kernel);
inline constexpr auto max_of_slices = only_if(decompose_max_pool, has_no_image_kernel);
inline constexpr auto mean_of_slices = only_if(decompose_avg_pool, has_no_image_kernel);
inline constexpr auto resize_by_takes = only_if(decompose_resize, has_no_image_kernel);

} // namespace rules

struct decompose_layers
    : tensor::functional_rewrite<
          "decompose-layers", rules::own_decomposition, rules::decompose_attention,
          rules::decompose_layer_norm, rules::decompose_rms_norm, rules::unroll_rnn,
          rules::unroll_gru, rules::unroll_lstm, rules::gather_windows, rules::crop_apart,
          rules::split_groups, rules::spread_and_convolve, rules::max_of_slices,
          rules::mean_of_slices, rules::decompose_pool_indices, rules::resize_by_takes,
          rules::rank_nan_last, rules::decompose_gather, rules::update_slices,
          rules::scatter_by_choosing, rules::decompose_update_slice> {
  static constexpr std::string_view summary =
      "Takes apart attention, norms, recurrent layers and what else the runtime lacks";
  using gives = list<layers_decomposed>;
};

}
