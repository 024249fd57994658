// Runs spatial operators with the channels last, and sinks the permutes that this leaves until they
// cancel.
#pragma once
#include <graft/circle/passes/detail/image_operators.hpp>

namespace graft::inline v0::circle {
namespace rules {

// conv(x, w) → permute(CONV_2D(permute(x), permute(w))), and so for pools and resizes
inline constexpr rule conv_on_image{"run-on-image", conv(many(xs)), by<detail::on_image<conv_op>>};
inline constexpr rule conv_transpose_on_image{"spread-on-image", conv_transpose(many(xs)),
                                              by<detail::on_image<conv_transpose_op>>};
inline constexpr rule max_pool_on_image{"max-pool-on-image", max_pool(x),
                                        by<detail::on_image<max_pool_op>>};
inline constexpr rule avg_pool_on_image{"avg-pool-on-image", avg_pool(x),
                                        by<detail::on_image<avg_pool_op>>};
inline constexpr rule resize_on_image{"resize-on-image", resize(x),
                                      by<detail::on_image<resize_op>>};

} // namespace rules

struct to_channels_last
    : tensor::functional_rewrite<"to-channels-last", rules::conv_on_image,
                                 rules::conv_transpose_on_image, rules::max_pool_on_image,
                                 rules::avg_pool_on_image, rules::resize_on_image,
                                 rules::compose_permutes, rules::drop_permute, rules::sink_permute,
                                 rules::sink_past_axis, rules::sink_past_pad, rules::sink_past_take,
                                 rules::sink_past_reduce, rules::sink_past_quantization> {
  static constexpr std::string_view summary =
      "Runs spatial operators in NHWC, and sinks the transposes until they cancel";
};

}
