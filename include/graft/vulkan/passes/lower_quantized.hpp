// Does quantised arithmetic on the integers themselves. What does not fit 32 bits stays in float.
#pragma once
#include <graft/passes/detail/quantization.hpp>
#include <graft/passes/detail/quantized_weights.hpp>
#include <graft/vulkan/passes/rules.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

namespace graft::inline v0::vulkan {
namespace rules {

using tensor::detail::byte_quantization;

inline constexpr auto has_one_scale =
    guard<"it has one constant scale and zero point, for 8 bits">([](auto m) {
      const auto parameters = byte_quantization(m.graph(), m.root());
      return parameters && parameters->scales.size() == 1;
    });

/// The scale and the zero point of a value that has passed that guard.
inline std::pair<double, std::int64_t> parameters_of(const expr& converted) {
  const auto all = *byte_quantization(converted.graph(), converted.id());
  return {all.scales[0], all.zero_points[0]};
}

constexpr auto from_bytes(auto name) {
  return as(name, where(dequantize(any, any, any), has_one_scale));
}

// quantize(clamp(x, a, b)) → quantize(x), with its range cut to the steps of a and b
inline constexpr rule clamp_within_quantize{
    "clamp-within-quantize", where(quantize[outer](clamp[inner](x), y, z), has_one_scale),
    [](auto m) {
      const auto to = parameters_of(expr_of(m, outer));
      const auto step = [&](double bound) {
        const double steps =
            std::nearbyint(float(bound) * (1 / float(to.first))) + double(to.second);
        return std::int64_t(std::clamp(steps, double(m[outer].low), double(m[outer].high)));
      };
      quantize_op cut = m[outer];
      cut.high = step(m[inner].high);
      cut.low = std::min(step(m[inner].low), cut.high);
      return m.make(cut, x, y, z);
    }};

template <arithmetic Function>
rewrite_result in_fixed_point(const root_expr& result, const quantize_op& rounding, const expr& a,
                              const expr& b) {
  constexpr bool adds = Function == arithmetic::add;
  const auto [scale_a, zero_a] = parameters_of(a);
  const auto [scale_b, zero_b] = parameters_of(b);
  const auto [scale, zero_point] = parameters_of(result);
  // The factors get the bits that the operands leave of 30.
  const double left = (adds ? scale_a : scale_a * scale_b) / scale;
  const double right = adds ? scale_b / scale : 0;
  const int shift = (adds ? 20 : 13) - std::ilogb(std::max(left, right));
  if (shift < 1 || shift > 30)
    return decline("the scales are too far apart for 32 bits");
  const quantized_op::pair factors{std::llround(std::ldexp(left, shift)),
                                   adds ? std::llround(std::ldexp(right, shift)) : 1};
  return operand_of(a).apply(quantized_op{Function,
                                          {zero_a, zero_b, zero_point},
                                          factors,
                                          shift,
                                          rounding.low,
                                          rounding.high,
                                          rounding.to},
                             operand_of(b));
}

constexpr auto between_bytes(auto word) {
  return where(quantize[outer](word(from_bytes(x), from_bytes(y)), any, any), has_one_scale);
}

// quantize(dequantize(a) + dequantize(b)) → quantized(a, b); likewise for the product
inline constexpr rule integer_sum{"integer-arithmetic", between_bytes(add),
                                  by<in_fixed_point<arithmetic::add>>(outer, x, y)};
inline constexpr rule integer_product{"integer-product", between_bytes(mul),
                                      by<in_fixed_point<arithmetic::mul>>(outer, x, y)};

/// The one zero point of a weight whose sums fit an int32 and can be scaled afterwards: it has one
/// scale, or one for each position of `output_axis`.
inline std::optional<std::int64_t> weight_zero(const dequantize_op& op, const expr& weight,
                                               std::int64_t output_axis) {
  const tensor_type& type = operand_of(weight).type();
  const lazy_array* zeros = constant_of(weight.graph(), operand_of(weight, 2));
  const std::int64_t most_terms = highest_integer(dtype::int32) / (255 * 255);
  if (size_of(type.element) != 1 || zeros == nullptr || zeros->size() == 0 ||
      op.axis.value_or(output_axis) != output_axis ||
      !provably_at_most(type.count(), most_terms * type.size(output_axis)))
    return std::nullopt;
  const auto all = zeros->get().to_vector<std::int64_t>();
  if (std::ranges::count(all, all[0]) != std::ssize(all) || all[0] < lowest_integer(type.element) ||
      all[0] > highest_integer(type.element))
    return std::nullopt;
  return all[0];
}

/// The input is either `IsQuantized` too, or floats.
template <class Layer, bool IsQuantized>
rewrite_result on_integer_weights(const root_expr& result, const Layer& layer, const expr& input,
                                  const dequantize_op& op, const expr& weight) {
  constexpr bool is_transposed = std::same_as<Layer, conv_transpose_op>;
  const std::optional<std::int64_t> zero_point = weight_zero(op, weight, is_transposed ? 1 : 0);
  if (!zero_point)
    return decline("the weight is not 8 bits with one zero point and scales along its outputs, or "
                   "its sums may overflow");
  const zero_points zeros{IsQuantized ? parameters_of(input).second : 0, *zero_point};
  const expr factor = IsQuantized ? operand_of(input) : input;
  expr sums;
  std::int64_t axis = 1, repeats = 1;
  if constexpr (std::same_as<Layer, linear_op>) {
    sums = packed_linear(factor, operand_of(weight), none, zeros);
    axis = sums.rank() - 1;
  } else {
    sums = packed_conv(layer, factor, operand_of(weight), none, zeros);
    repeats = is_transposed ? layer.groups : 1;
  }
  expr scale = IsQuantized ? operand_of(input, 1).reshape({}) * operand_of(weight, 1)
                           : operand_of(weight, 1);
  if (scale.rank() == 1)
    scale = scale.expand({repeats, scale.size(0)}).along(axis, sums.rank());
  const expr scaled = sums.cast(dtype::float32) * precomputed(scale);
  const expr addend = result.operand(2);
  return addend.is_present() ? scaled + precomputed(addend.along(axis, sums.rank())) : scaled;
}

// layer(dequantize(x), dequantize(w), b) → float(run(x, pack(w))) · scale(x) · scale(w) + b
template <class Layer> constexpr auto integer_layer(std::string_view name, op<Layer> word) {
  return rule{name, word[outer](from_bytes(x), dequantize[inner](any, any, any), maybe(any)),
              by<on_integer_weights<Layer, true>>(outer, x, inner, inner)};
}

inline constexpr auto integer_linear = integer_layer("integer-linear", linear);
inline constexpr auto integer_conv = integer_layer("integer-conv", conv);
inline constexpr auto integer_conv_transpose =
    integer_layer("integer-conv-transpose", conv_transpose);

// layer(x, dequantize(w), b) → run(x, pack(w)) · scale(w) + b
template <class Layer> constexpr auto weight_only_layer(std::string_view name, op<Layer> word) {
  return rule{
      name,
      word[outer](where(x, is_float32), dequantize[inner](constant(any), any, any), maybe(any)),
      by<on_integer_weights<Layer, false>>(outer, x, inner, inner)};
}

inline constexpr auto weight_only_linear = weight_only_layer("weight-only-linear", linear);
inline constexpr auto weight_only_conv = weight_only_layer("weight-only-conv", conv);
inline constexpr auto weight_only_conv_transpose =
    weight_only_layer("weight-only-conv-transpose", conv_transpose);

template <class Layer>
rewrite_result on_halves(const Layer& layer, const expr& input, const expr& weight,
                         const expr& addend) {
  const auto stored = tensor::detail::weights_of(weight);
  if (stored.codes.element() != dtype::float16 || !stored.is_unscaled())
    return decline("the weights are not plain float16");
  if constexpr (std::same_as<Layer, linear_op>)
    return packed_linear(input, operand_of(weight), addend);
  else
    return packed_conv(layer, input, operand_of(weight), addend);
}

// layer(x, float(float16 w), b) → run(x, pack(w), b)
template <class Layer> constexpr auto layer_on_halves(std::string_view name, op<Layer> word) {
  return rule{name, word(any, float32_weights, maybe(any)), by<on_halves<Layer>>};
}

inline constexpr auto half_linear = layer_on_halves("half-linear", linear);
inline constexpr auto half_conv = layer_on_halves("half-conv", conv);
inline constexpr auto half_conv_transpose = layer_on_halves("half-conv-transpose", conv_transpose);

}

struct lower_quantized
    : functional_rewrite<"lower-quantized", rules::clamp_within_quantize, rules::integer_sum,
                         rules::integer_product, rules::integer_linear, rules::integer_conv,
                         rules::integer_conv_transpose, rules::weight_only_linear,
                         rules::weight_only_conv, rules::weight_only_conv_transpose,
                         rules::half_linear, rules::half_conv, rules::half_conv_transpose> {
  static constexpr std::string_view summary =
      "Runs quantised add, mul, linear and convolutions on integers";
};

}
