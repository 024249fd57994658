// Turns a 1-D convolution, plain or transposed, into a 2-D one over an image of height 1.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

inline constexpr auto is_one_dimensional =
    guard<"it has one spatial axis">([](auto m) { return m.type(w).rank() == 3; });

inline constexpr auto as_one_row = [](auto m) -> value {
  auto planar = m[outer];
  planar.stride = {1, planar.stride[0]};
  planar.pad_before = {0, planar.pad_before[0]};
  planar.pad_after = {0, planar.pad_after[0]};
  planar.dilation = {1, planar.dilation[0]};
  const expr image = expr_of(m, x).unsqueeze(2);
  return image.apply(planar, expr_of(m, w).unsqueeze(2), m[bias]).squeeze(2);
};

// conv1d(x, w) → squeeze(conv2d(unsqueeze(x), unsqueeze(w)))
inline constexpr rule conv_of_one_row{
    "conv-of-one-row", where(conv[outer](x, w, maybe(bias)), is_one_dimensional), as_one_row};

// Likewise for the transposed convolution.
inline constexpr rule conv_transpose_of_one_row{
    "conv-transpose-of-one-row",
    where(conv_transpose[outer](x, w, maybe(bias)), is_one_dimensional), as_one_row};

} // namespace rules

struct conv1d_to_conv2d : functional_rewrite<"conv1d-to-conv2d", rules::conv_of_one_row,
                                             rules::conv_transpose_of_one_row> {
  static constexpr std::string_view summary = "Turns a 1-D convolution into a 2-D one of height 1";
};

}
