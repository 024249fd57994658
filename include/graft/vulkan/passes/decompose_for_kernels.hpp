// Builds what the kernels do not take from simpler operators.
#pragma once
#include <graft/passes/decompose/attention.hpp>
#include <graft/passes/decompose/integers.hpp>
#include <graft/passes/decompose/windows.hpp>
#include <graft/vulkan/passes/detail/readers.hpp>

#include <algorithm>

namespace graft::inline v0::vulkan {
namespace rules {

using namespace tensor::decompositions;

inline constexpr auto own_decomposition =
    only_if(decompose_by_interface, guard<"it has no kernel">([](auto m) {
              return !vulkan::detail::kernels_of(m.graph(), m.options())
                          .kernels.contains(m.graph().op(m.root()).name());
            }));

/// The kernel keeps a query and a result in registers, and loops over the keys.
inline bool fits_attention_kernel(const tensor_graph& g, node_id n) {
  constexpr std::int64_t widest_head = 256;
  const profile portable;
  const auto is_narrow = [&](std::size_t operand) {
    const std::int64_t width = g.type_of(g.operand(n, operand)).shape.back().known().value_or(0);
    return width > 0 && width <= widest_head;
  };
  const auto takes_storage = [&](value v) {
    return v && !vulkan::detail::is_texel_buffer(portable, g.type_of(v));
  };
  const size_expr& keys = g.type_of(g.operand(n, 1)).shape.end()[-2];
  return is_narrow(0) && is_narrow(2) && keys.range().low <= vulkan::detail::most_loop_steps &&
         std::ranges::count_if(g.operands(n), takes_storage) < portable.storage_bindings;
}

inline constexpr auto attention_as_products =
    only_if(decompose_attention, guard<"it does not fit the attention kernel">([](auto m) {
              return !fits_attention_kernel(m.graph(), m.root());
            }));

inline constexpr auto has_long_sums = guard<"the product kernel has no 64-bit sums">([](auto m) {
  return m.type(m.root()).element == dtype::int64 || m.type(m.root()).element == dtype::uint32;
});

inline constexpr auto long_matmul = only_if(matmul_by_sum, has_long_sums);
inline constexpr auto long_conv_transpose = only_if(decompose_conv_transpose, has_long_sums);

inline expr linear_by_sum(const expr& input, const expr& weight, const expr& addend) {
  const expr sums =
      (input.unsqueeze(input.rank() - 1) * weight).reduce(reduction::sum, {input.rank()});
  return addend.is_present() ? sums + addend : sums;
}

// linear(x, w, b) → sum(x·w) + b
inline constexpr rule long_linear{"long-linear", where(linear(any, any, maybe(any)), has_long_sums),
                                  by<linear_by_sum>};

inline expr conv_by_sums(const conv_op& op, const root_expr& result, const expr& input,
                         const expr& weight, const expr& addend) {
  const auto window = op.window(fixed_shape(spliced(weight.shape(), 0, 2)));
  const int_list strides = dense_strides(window.kernel);
  const expr padded = decompose::pad_for_window(window, input, 0);
  const expr filters = weight.reshape(
      {op.groups, floor_div(weight.size(0), op.groups), weight.size(1), product(window.kernel)});
  expr total = addend.is_present() ? addend.along(1, input.rank()) : input.scalar(0);
  for (std::int64_t tap = 0; tap < product(window.kernel); ++tap) {
    expr seen = padded;
    for (std::int64_t i = 0; i < window.rank(); ++i)
      seen = decompose::tap_of(window, seen, i, tap / strides[i] % window.kernel[i]);
    seen = seen.reshape(
        {input.size(0), op.groups, 1, weight.size(1), product(spliced(seen.shape(), 0, 2))});
    total = total +
            (seen * filters.slice(3, tap, 1)).reduce(reduction::sum, {3}).reshape(result.shape());
  }
  return total;
}

// conv(x, w, b) → b + Σ over taps of sum(what the tap sees of x · its weights)
inline constexpr rule long_conv{"long-conv", where(conv(any, any, maybe(any)), has_long_sums),
                                by<conv_by_sums>};

} // namespace rules

struct decompose_for_kernels
    : functional_rewrite<"decompose-for-kernels", rules::own_decomposition,
                         rules::attention_as_products, rules::long_matmul, rules::long_linear,
                         rules::long_conv_transpose, rules::long_conv> {
  static constexpr std::string_view summary =
      "Decomposes wide attention, products of int64, and what has no kernel";
};

}
