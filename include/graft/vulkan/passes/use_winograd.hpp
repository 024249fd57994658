// Computes large 3x3 convolutions by Winograd's method, if the profile says that it pays.
#pragma once
#include <graft/vulkan/passes/halve_weights.hpp>
#include <graft/vulkan/profile.hpp>

namespace graft::inline v0::vulkan {
namespace rules {

namespace winograd = vulkan::detail::winograd;

inline constexpr auto is_plain_3x3 =
    guard<"it is 3x3 in float32, with one group and no stride or dilation">([](auto m) {
      const int_list ones{1, 1};
      return m.type(x).element == dtype::float32 && m[outer].stride == ones &&
             m[outer].dilation == ones && m[outer].groups == 1 && m.type(w).size(2) == 3 &&
             m.type(w).size(3) == 3;
    });

inline constexpr auto keeps_full_precision =
    guard<"the weights stay float32, since the transforms magnify their error">(
        [](auto m) { return m.template options<weight_precision>() == weight_precision::fp32; });

/// Each weight is used once a tile, so few tiles do not repay fetching four times as many weights.
inline bool winograd_pays(const profile& target, const tensor_type& input, const tensor_type& y) {
  constexpr std::int64_t least_tiles = 16;
  const size_expr tiles =
      y.size(0) * ceil_div(y.size(2), winograd::outputs) * ceil_div(y.size(3), winograd::outputs);
  const auto fits = [&](const size_expr& count) {
    return provably_at_most(4 * winograd::points * count, vulkan::detail::binding_bytes);
  };
  const auto suits = [&](const size_expr& channels) {
    return floor_mod(channels, 4) == 0 && provably_at_most(*target.winograd_channels, channels) &&
           fits(channels * tiles);
  };
  return target.winograd_channels && provably_at_most(least_tiles, tiles) && suits(input.size(1)) &&
         suits(y.size(1)) && fits(input.size(1) * y.size(1));
}

inline constexpr auto is_worth_winograd =
    guard<"the profile finds it large enough, and its transforms fit a binding">([](auto m) {
      return winograd_pays(m.template options<profile>(), m.type(x), m.type(m.root()));
    });

inline expr as_winograd(const conv_op& by, const root_expr& y, const expr& input,
                        const expr& weight, const expr& addend) {
  const expr squares = weight.reshape({weight.size(0) * weight.size(1), 9}).cast(dtype::float64);
  const expr filters =
      make_constant(y.graph(), winograd::along_both_axes(winograd::filter_matrix()))
          .apply(matmul_op{false, true}, squares)
          .cast(weight.element())
          .reshape({winograd::points * weight.size(0), weight.size(1), 1, 1});
  return input.apply(winograd_input_op{by.pad_before, by.pad_after})
      .apply(conv_op{{1, 1}, {0, 0}, {0, 0}, {1, 1}, winograd::points}, precomputed(filters))
      .apply(winograd_output_op{y.size(2), y.size(3)}, addend);
}

// conv3x3(x, w, b) → winograd_output(conv1x1(winograd_input(x), G·w·Gᵀ){groups=36}, b)
inline constexpr rule winograd_conv{"winograd-conv",
                                    where(conv[outer](x, constant(w), maybe(any)), is_plain_3x3,
                                          keeps_full_precision, is_worth_winograd),
                                    by<as_winograd>};

}

struct use_winograd : functional_rewrite<"use-winograd", rules::winograd_conv> {
  static constexpr std::string_view summary =
      "Computes large 3x3 convolutions by Winograd's method, if the profile asks for it";
};

}
