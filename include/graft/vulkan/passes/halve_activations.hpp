// If asked to, stores what layers give as float16. A product of such a value computes in float16.
#pragma once
#include <graft/vulkan/passes/detail/readers.hpp>
#include <graft/vulkan/passes/halve_weights.hpp>

namespace graft::inline v0::vulkan {
namespace detail {

/// Positions, masks and angles need their digits, so only what comes of weights is halved.
inline bool follows_weights(const tensor_graph& g, const fused_kernel& kernel,
                            const tensor::root_expr& y) {
  const node_id anchor = kernel.anchor();
  if (anchor != no_node && g.is<tensor::reduce_op>(anchor))
    return false;
  using captures::w;
  const auto with_weights = one_of(run_linear(any, w, maybe(any)), run_conv(any, w, maybe(any)));
  if (const auto layer = match_at(g, {anchor, 0}, with_weights);
      layer && y.fact<tensor::constness>((*layer)[w]))
    return true;
  return std::ranges::any_of(kernel.reads, [&](value v) { return is_halved(g, v); });
}

inline tensor::rewrite_result halve_activation(const materialize_op& op, const tensor::root_expr& y,
                                               const tensor::expr& x) {
  if (y.options().get<activation_precision>() != activation_precision::fp16 || op.halves ||
      y.element() != dtype::float32)
    return decline("float16 was not asked for, or it is no float32");
  const kernel_graph all = kernels_of(y.graph(), y.options());
  if (y.fact<readers>(y).is_delivered || !follows_weights(y.graph(), all.kernel_at(y.id()), y))
    return decline("it is an output, a state or a sum, or follows no layer with weights");
  materialize_op halved = op;
  halved.halves = true;
  return x.apply(halved);
}

} // namespace detail

namespace rules {

// materialize(layer(x)) → materialize(layer(x)){halves}
inline constexpr rule halve_activation{"halve-activation", vulkan::detail::materialize(x),
                                       by<vulkan::detail::halve_activation>};

} // namespace rules

struct halve_activations : rewrite_pass<"halve-activations", rules::halve_activation> {
  static constexpr std::string_view summary =
      "With --activations fp16, stores the results of layers as float16";
};

}
