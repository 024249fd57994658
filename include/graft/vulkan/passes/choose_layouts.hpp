// Stores four channels side by side around convolutions and pools, so that one fetch reads them.
#pragma once
#include <graft/vulkan/passes/detail/readers.hpp>

namespace graft::inline v0::vulkan {
namespace detail {

inline size_expr interleave_of(const tensor_graph& g, value v) {
  return materialization_at(g, v) != nullptr ? materialization_at(g, v)->interleave : 1;
}

/// A kernel of formulas alone keeps the channels side by side if an operand has them so.
inline size_expr preferred_interleave(const kernel_graph& all, const fused_kernel& kernel) {
  const tensor_graph& g = all.graph;
  if (const node_id anchor = kernel.anchor();
      anchor != no_node && all.entry_of(anchor).launch != nullptr)
    return all.entry_of(anchor).interleaves ? channel_stride(g.type_of({anchor, 0})) : 1;
  const tensor_type& type = g.type_of(kernel.root);
  const size_expr stride = channel_stride(type);
  const auto has_channels_together = [&](value v) {
    return interleave_of(g, v) != 1 && g.type_of(v).rank() == type.rank() &&
           (g.type_of(v).size(1) == type.size(1) || interleave_of(g, v) == stride);
  };
  return stride != 1 && std::ranges::any_of(kernel.reads, has_channels_together) ? stride : 1;
}

inline tensor::rewrite_result
interleave_channels(const materialize_op& op, const tensor::root_expr& y, const tensor::expr& x) {
  const kernel_graph all = kernels_of(y.graph(), y.options());
  const size_expr stride = preferred_interleave(all, all.kernel_at(y.id()));
  if (stride == 1 || op.interleave != 1)
    return decline("its kernel prefers no other layout");
  if (y.fact<readers>(y).is_delivered)
    return decline("an output or a state has PyTorch's layout");
  return x.apply(materialize_op{op.copies, stride, op.gathers_input, op.tile, op.halves});
}

inline tensor::rewrite_result gather_channels(const materialize_op& op, const tensor::root_expr& y,
                                              const tensor::expr& x) {
  constexpr std::int64_t taps_worth_a_copy = 8;
  const kernel_graph all = kernels_of(y.graph(), y.options());
  const node_id anchor = all.kernel_at(y.id()).anchor();
  const auto* conv = y.graph().get_if<run_conv_op>(anchor);
  if (conv == nullptr || conv->taps() < taps_worth_a_copy || conv->conv.groups != 1 ||
      conv->is_depthwise())
    return decline("it is no plain convolution of many taps");
  const value input = y.graph().operand(anchor, 0);
  const tensor_type padded = with_channels_in_fours(y.graph().type_of(input));
  if (op.gathers_input || channel_stride(padded) == 1 ||
      interleave_of(y.graph(), input) == channel_stride(padded))
    return decline("its input has the channels side by side");
  if (!is_texel_buffer(all.target, padded))
    return decline("the copy would take a storage binding, and fusion has given those out");
  return x.apply(materialize_op{op.copies, op.interleave, true, op.tile, op.halves});
}

} // namespace detail

namespace rules {

// materialize(x) → materialize(x){interleave = the pixels of an image}
inline constexpr rule interleave_channels{"interleave-channels", vulkan::detail::materialize(x),
                                          by<vulkan::detail::interleave_channels>};

// materialize(conv(x)) → materialize(conv(x)){gathers_input}, if many taps read channels that lie
// apart
inline constexpr rule gather_channels{"gather-channels", vulkan::detail::materialize(x),
                                      by<vulkan::detail::gather_channels>};

} // namespace rules

struct choose_layouts
    : rewrite_pass<"choose-layouts", rules::interleave_channels, rules::gather_channels> {
  static constexpr std::string_view summary =
      "Stores four channels side by side around convolutions and pools";
};

}
