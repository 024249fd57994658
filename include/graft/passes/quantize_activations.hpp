// Trades the exactness of weight-only quantization for the speed of dynamic-range kernels.
#pragma once
#include <graft/passes/fuse_dynamic_quantization.hpp>

namespace graft::inline v0::tensor {
namespace detail {

inline rewrite_result allow_rounding(const root_expr& y, const expr& x, const expr& w) {
  const quantized_weights weights = weights_of(w);
  if (weights.dynamic || !is_integer(weights.codes.element()))
    return decline("the weights are dynamic already, or are no integers");
  const value moved = rules::look_through(y.graph(), x, any_op<data_movement>(captures::x));
  if (y.graph().is<dequantize_op>(moved))
    return decline("the input is quantized already");
  return y.on({x, as_dynamic(y.graph(), weights), y.operand(2)});
}

} // namespace detail

namespace rules {

// layer(x, dequantize(w)) → layer(x, dequantize(w){dynamic})
inline constexpr rule allow_dynamic_kernel{"allow-dynamic-kernel", quantized_layer,
                                           by<detail::allow_rounding>};

} // namespace rules

/// It is lossy, so no pipeline holds it. It follows `simplify`, which finds the weights.
struct quantize_activations
    : functional_rewrite<"quantize-activations", rules::allow_dynamic_kernel,
                         rules::dynamic_tied_table> {
  static constexpr std::string_view summary =
      "Lets the runtime round the input of each layer that has quantized weights";
};

}
