// Turns a 3-D convolution into one 2-D convolution for each tap along the depth.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

namespace detail {

inline conv_op without_depth(conv_op planar) {
  for (int_list* axes : {&planar.stride, &planar.pad_before, &planar.pad_after, &planar.dilation})
    axes->erase(axes->begin());
  return planar;
}

/// The frames that a tap reads join the batch. They are cut out at rank 3 and with the channels
/// last, so that a backend which convolves in that layout is left with no permutes between taps.
inline expr convolve_frames(const conv_op& op, const root_expr& result, const expr& x,
                            const expr& weight, const expr& bias) {
  const expr video = x.move_axis(1, 4);
  const size_expr &batch = result.size(0), &depth = result.size(2);
  const expr frames = video.flatten(2, 4).pad(1, op.pad_before[0], op.pad_after[0]);

  expr sum;
  for (std::int64_t tap = 0; tap < unrolled(weight.size(2)); ++tap) {
    const expr images = frames.slice(1, tap * op.dilation[0], depth, op.stride[0])
                            .reshape({batch * depth, video.size(2), video.size(3), video.size(4)})
                            .move_axis(3, 1);
    const expr term = images.apply(without_depth(op), weight.at(2, tap), tap == 0 ? bias : expr());
    sum = tap == 0 ? term : sum + term;
  }
  return sum.move_axis(1, 3)
      .reshape({batch, depth, result.size(3), result.size(4), result.size(1)})
      .move_axis(4, 1);
}

} // namespace detail

namespace rules {

inline constexpr auto is_three_dimensional =
    guard<"it has three spatial axes, and a kernel of known depth">(
        [](auto m) { return m.type(w).rank() == 5 && m.type(w).size(2).is_static(); });

// conv3d(x, w) → Σ over t of conv2d(frames of x under tap t, w[:, :, t])
inline constexpr rule sum_over_depth{"sum-over-depth",
                                     where(conv(any, w, maybe(bias)), is_three_dimensional),
                                     by<detail::convolve_frames>};

} // namespace rules

struct conv3d_to_conv2d : functional_rewrite<"conv3d-to-conv2d", rules::sum_over_depth> {
  static constexpr std::string_view summary = "Turns a 3-D convolution into a sum of 2-D ones";
};

}
