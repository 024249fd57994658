// Moves zeros around an image into the padding of the convolution that reads it.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace rules {

inline constexpr auto frames_with_zeros =
    guard<"it adds a fixed border of zeros to the spatial axes">([](auto m) {
      const pad_op& border = m[inner];
      const auto is_spatial = [](const dimensions& widths) {
        return is_static(widths) && widths[0] == 0 && widths[1] == 0;
      };
      return border.mode == pad_mode::constant && border.fill == 0 && is_spatial(border.before) &&
             is_spatial(border.after);
    });

// conv(pad(x, a)){padding b} → conv(x){padding a + b}
inline constexpr rule pad_within_conv{
    "pad-within-conv", conv[outer](where(pad[inner](x), frames_with_zeros), w, maybe(bias)),
    [](auto m) {
      conv_op padded = m[outer];
      for (std::size_t i = 0; i < padded.stride.size(); ++i) {
        padded.pad_before[i] += m[inner].before[i + 2].fixed();
        padded.pad_after[i] += m[inner].after[i + 2].fixed();
      }
      return m.make(padded, x, w, bias);
    }};

} // namespace rules

struct fuse_pad : functional_rewrite<"fuse-pad", rules::pad_within_conv> {
  static constexpr std::string_view summary =
      "Moves a border of zeros into the convolution after it";
};

}
