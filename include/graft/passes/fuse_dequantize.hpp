// Recognises quantised weights in the arithmetic that widens them, so that a file keeps their size.
#pragma once
#include <graft/passes/detail/quantization.hpp>
#include <graft/passes/detail/quantized_weights.hpp>
#include <graft/passes/detail/rounding_sensitivity.hpp>
#include <graft/passes/fuse_transpose.hpp>

namespace graft::inline v0::tensor {
namespace detail {

/// Parameters lie this few operators from their constants: a cast, a broadcast and a reshape.
inline constexpr int parameter_depth = 3;

inline rewrite_result settle_parameters(const root_expr& y, const expr& codes, const expr& scale,
                                        const expr& zero_point) {
  tensor_graph& g = y.graph();
  const auto scales = folded(g, scale, parameter_depth);
  const auto zero_points = folded(g, zero_point, parameter_depth);
  if (!scales || !zero_points || (constant_of(g, scale) && constant_of(g, zero_point)))
    return decline("the parameters are constants already, or are computed");
  const expr settled = make_constant(g, *scales);
  return y.on({codes, settled, make_constant(g, *zero_points)});
}

/// Unscaled integer weights, in blocks that `numbers` are constant over, and a number for each.
inline std::optional<std::pair<quantized_weights, array>> in_blocks_of(const expr& w,
                                                                       const expr& numbers) {
  const quantized_weights weights = weights_of(w);
  const std::optional<lazy_array> known = folded(w.graph(), numbers, parameter_depth);
  if (!known || !all_equal(weights.scales, 1) || !is_integer(weights.codes.element()) ||
      numbers.rank() > w.rank() || broadcast_shapes(w.shape(), numbers.shape()) != w.shape())
    return std::nullopt;
  const int_list counts = spliced(known->shape(), 0, 0, int_list(w.rank() - numbers.rank(), 1));
  int_list finer = weights.block;
  for (std::int64_t axis = 0; axis < w.rank(); ++axis)
    finer[axis] = counts[axis] == 1 ? finer[axis] : 1;
  if (product(finer) == 1) // They would take more room than the weights.
    return std::nullopt;
  quantized_weights split = weights.refined(finer);
  array each = known->get().reshaped(counts).expanded(split.scales.shape());
  return std::pair(std::move(split), std::move(each));
}

inline rewrite_result absorb_zero_points(const expr& w, const expr& numbers) {
  auto found = in_blocks_of(w, numbers);
  const auto is_code = [](double zero) { return zero == std::trunc(zero) && std::abs(zero) < 256; };
  if (!found || !all_elements(found->second, is_code))
    return decline("the weights are scaled, or no whole number is taken from each of their blocks");
  found->first.zero_points = found->first.zero_points + found->second.to(dtype::int32);
  return make_weights(w.graph(), found->first).cast(w.element());
}

inline std::optional<expr> with_scales(const expr& w, const expr& factors) {
  auto found = in_blocks_of(w, factors);
  if (!found || !all_elements(found->second, [](double scale) { return std::isfinite(scale); }))
    return std::nullopt;
  found->first.scales = found->second.to(dtype::float32);
  return make_weights(w.graph(), found->first).cast(w.element());
}

inline rewrite_result absorb_scales(const expr& w, const expr& factors) {
  const std::optional<expr> scaled = with_scales(w, factors);
  if (!scaled)
    return decline("the weights are scaled already, or their blocks have no finite factor each");
  return *scaled;
}

inline rewrite_result absorb_output_scales(const root_expr& y, const expr& x, const expr& w,
                                           const expr& factors) {
  const size_expr count = factors.type().count();
  if (y.shape() != replaced(x.shape(), x.rank() - 1, w.size(0)) ||
      (count != 1 && (count != w.size(0) || factors.shape().back() != count)))
    return decline("the factors are not one for each output");
  if (y.fact<rounding_sensitivity>(y) &&
      all_elements(constant_of(y.graph(), factors)->get(),
                   [](double scale) { return float(bfloat16(float(scale))) == scale; }))
    return decline("the product may be exact, and is rounded or compared");
  const std::optional<expr> scaled = with_scales(w, factors.reshape({count, 1}));
  if (!scaled)
    return decline("the weights are scaled already, or a factor is not finite");
  return x.apply(linear_op{}, *scaled);
}

inline expr linear_by_weights(const matmul_op& op, const expr& x, const expr& w) {
  const expr rows = rules::transposed_if(op.transpose_a, x);
  return rows.apply(linear_op{}, permute_weights({{1, 0}}, w));
}

inline expr layer_in_float32(const root_expr& y) {
  std::vector<expr> operands = y.operands();
  for (expr& operand : operands)
    if (operand.is_present() && match_at(y.graph(), operand, cast(rules::stored_weights)))
      operand = rules::operand_of(operand);
    else if (operand.is_present() && is_floating(operand.element()))
      operand = operand.cast(dtype::float32);
  return y.on(operands).cast(y.element());
}

inline expr weights_in_float32(const root_expr& y) {
  return make_weights(y.graph(), weights_of(y)).cast(y.element());
}

} // namespace detail

namespace rules {

inline constexpr auto widens_to_floats = guard<"it turns 8-bit weights into floats">([](auto m) {
  return detail::widens_quantized_weights(m.graph(), m.root()) &&
         is_floating(m.type(m.root()).element);
});

// float(w) → dequantize(w, 1, 0)
inline constexpr rule cast_as_dequantize{
    "cast-as-dequantize", where(cast[outer](constant(w)), widens_to_floats), [](auto m) {
      const value scale = make_scalar(m.graph(), dtype::float32, 1);
      return m.make(dequantize_op{m[outer].to, std::nullopt}, w, scale,
                    make_scalar(m.graph(), dtype::int32, 0).id());
    }};

inline constexpr auto widens_rows =
    guard<"it turns rows of many 8-bit weights into floats">([](auto m) {
      const tensor_type& table = m.type(w);
      return detail::is_byte(table.element) && table.rank() == 2 &&
             table.count().fixed() > detail::small_constant && is_floating(m[outer].to);
    });

// float(take(w, i)) → take(float(w), i), which the rule above makes a lookup in quantised weights
inline constexpr rule cast_before_lookup{
    "cast-before-lookup", where(cast[outer](only_use(take[inner](constant(w), x))), widens_rows),
    take[inner](cast[outer](w), x)};

// dequantize(w, s, expand(z)) → dequantize(w, s, constant), and so for what else folding leaves
inline constexpr rule settle_weight_parameters{
    "settle-weight-parameters", dequantize(constant(any), any, any), by<detail::settle_parameters>};

inline constexpr auto is_half = guard<"it is float16 or bfloat16">(
    [](auto m) { return m.type(m.root()).element != dtype::float32; });

// dequantize(w){half} → half(dequantize(w))
inline constexpr rule dequantize_to_float32{"dequantize-to-float32", where(stored_weights, is_half),
                                            by<detail::weights_in_float32>};

// dequantize(w, 1, z) - c → dequantize(w, 1, z + c)
inline constexpr rule absorb_zero_point{"absorb-zero-point", sub(as(w, any_weights), c),
                                        by<detail::absorb_zero_points>(w, c)};

// dequantize(w, 1, z) * c → dequantize(w, c, z)
inline constexpr rule absorb_weight_scale{
    "absorb-weight-scale", mul(as(w, any_weights), constant(c)), by<detail::absorb_scales>(w, c)};

// linear(x, dequantize(w, 1, z)) * c → linear(x, dequantize(w, c, z))
inline constexpr rule absorb_output_scale{
    "absorb-output-scale", mul(only_use(linear(x, as(w, stored_weights), absent)), constant(c)),
    by<detail::absorb_output_scales>(x, w, c)};

// reshape(dequantize(w)) → dequantize(reshape(w)), which turns an axis of scales into blocks
inline constexpr rule reshape_only_weights{"reshape-weights", reshape(only_use(any_weights)),
                                           by<detail::reshape_weights>};

inline constexpr auto is_untransposed_matrix = guard<"w is one matrix, and not transposed">(
    [](auto m) { return m.type(w).rank() == 2 && !m[outer].transpose_b; });

// matmul(x, dequantize(w)) → linear(x, dequantize(wᵀ))
inline constexpr rule product_with_quantized{
    "product-with-quantized", where(matmul[outer](any, as(w, any_weights)), is_untransposed_matrix),
    by<detail::linear_by_weights>};

inline constexpr auto half_weights = where(cast(float32_weights), holds_weights, is_half);

// linear(x, half(dequantize(w))) → half(linear(float(x), dequantize(w))), and so for a lookup
inline constexpr rule widen_quantized_layer{
    "widen-quantized-layer", one_of(linear(any, half_weights, maybe(any)), take(half_weights, any)),
    by<detail::layer_in_float32>};

} // namespace rules

struct fuse_dequantize
    : functional_rewrite<"fuse-dequantize", rules::cast_as_dequantize, rules::cast_before_lookup,
                         rules::settle_weight_parameters, rules::dequantize_to_float32,
                         rules::absorb_zero_point, rules::absorb_weight_scale,
                         rules::absorb_output_scale, rules::reshape_only_weights,
                         rules::product_with_quantized, rules::widen_quantized_layer> {
  static constexpr std::string_view summary =
      "Turns integer weights that are cast, shifted and scaled into dequantize";
};

}
