// Stores the weights of integer layers in 4 bits, if they fit and the runtime has the type.
#pragma once
#include <graft/circle/passes/detail/integer_layers.hpp>

namespace graft::inline v0::circle {
namespace detail {

/// The operator with operand `Weights` packed.
template <std::size_t Weights>
rewrite_result with_nibbles(const target& runtime, const builtin_op& op, const root_expr& y) {
  const stored_tensor stored{y.operand(Weights), op.operand_grid(Weights)};
  const auto nibbles = in_four_bits(runtime, stored);
  if (!nibbles || (Weights != 0 && !runtime->weights.integer_layer_zero_points &&
                   !nibbles->weights.is_symmetric()))
    return decline("the weights need more than 4 bits, or the runtime has no such type");
  if (Weights != 0 && nibbles->encoding == weight_encoding::int4 &&
      stored.data.shape().back().fixed() % 2 != 0)
    return decline("a row would end within a byte");
  std::vector<expr> operands = y.operands();
  operands[Weights] = make_packed(y.graph(), nibbles->encoding, nibbles->weights);
  return make_builtin(op.code, y.type(), operands, op.options,
                      Weights == 0 ? std::vector<grid>{} : replaced(op.grids, Weights, grid{}));
}

} // namespace detail

namespace rules {

// F(x, w, bias) → F(x, w in 4 bits, bias)
inline constexpr rule narrow_layer_weights{
    "narrow-layer-weights",
    one_of(builtins::fully_connected(any, constant(any), any),
           builtins::conv_2d(any, constant(any), any),
           builtins::depthwise_conv_2d(any, constant(any), any)),
    by<detail::with_nibbles<1>>};

// DEQUANTIZE(w) → DEQUANTIZE(w in 4 bits)
inline constexpr rule narrow_float_weights{
    "narrow-float-weights", builtins::dequantize(constant(any)), by<detail::with_nibbles<0>>};

} // namespace rules

struct narrow_weights
    : rewrite_pass<"narrow-weights", rules::narrow_layer_weights, rules::narrow_float_weights> {
  static constexpr std::string_view summary = "Stores in 4 bits the integer weights that fit them";
  using needs = list<lowered>;
};

}
