// Does quantised arithmetic on the integers themselves. What does not fit 32 bits stays in float.
#pragma once
#include <graft/vulkan/passes/rules.hpp>

#include <algorithm>
#include <cmath>
#include <optional>

namespace graft::inline v0::vulkan {
namespace rules {

struct grid {
  double scale = 1;
  std::int64_t zero = 0;
};

/// The one constant grid of a quantize or dequantize between float32 and 8 bits.
inline std::optional<grid> byte_grid(const tensor_graph& g, value v) {
  const dtype result = g.type_of(v).element;
  const dtype operand = g.type_of(g.operand(v, 0)).element;
  const dtype whole = std::min(result, operand);
  const std::optional<double> scale = scalar_of(g, g.operand(v, 1));
  const std::optional<double> zero = scalar_of(g, g.operand(v, 2));
  if (size_of(whole) != 1 || std::max(result, operand) != dtype::float32 || !scale || !zero ||
      !std::isfinite(*scale) || *scale <= 0 || *zero < double(lowest_integer(whole)) ||
      *zero > double(highest_integer(whole)))
    return std::nullopt;
  return grid{*scale, std::int64_t(*zero)};
}

inline constexpr auto has_byte_grid = guard<"it has one constant 8-bit grid">(
    [](auto m) { return byte_grid(m.graph(), m.root()).has_value(); });

inline constexpr auto from_bytes = where(dequantize(any, any, any), has_byte_grid);

// quantize(clamp(x, a, b)) → quantize(x), with its range cut to the steps of a and b
inline constexpr rule clamp_within_quantize{
    "clamp-within-quantize", where(quantize[outer](clamp[inner](x), y, z), has_byte_grid),
    [](auto m) {
      const grid to = *byte_grid(m.graph(), m.root());
      const auto step = [&](double bound) {
        const double steps = std::nearbyint(float(bound) * (1 / float(to.scale))) + double(to.zero);
        return std::int64_t(std::clamp(steps, double(m[outer].low), double(m[outer].high)));
      };
      quantize_op cut = m[outer];
      cut.high = step(m[inner].high);
      cut.low = std::min(step(m[inner].low), cut.high);
      return m.make(cut, x, y, z);
    }};

inline replacement in_fixed_point(tensor_graph& g, node_id root) {
  const quantize_op rounding = *g.get_if<quantize_op>(root);
  const value real = g.operand(root, 0);
  const bool adds = g.is<add_op>(real);
  const grid a = *byte_grid(g, g.operand(real, 0));
  const grid b = *byte_grid(g, g.operand(real, 1));
  const grid to = *byte_grid(g, {root, 0});

  // The factors get the bits that the operands leave of 30.
  const double left = (adds ? a.scale : a.scale * b.scale) / to.scale;
  const double right = adds ? b.scale / to.scale : 0;
  const int shift = (adds ? 20 : 13) - std::ilogb(std::max(left, right));
  if (shift < 1 || shift > 30)
    return decline;
  const quantized_op op{
      adds ? arithmetic::add : arithmetic::mul,
      {a.zero, b.zero, to.zero},
      {std::llround(std::ldexp(left, shift)), adds ? std::llround(std::ldexp(right, shift)) : 1},
      shift,
      rounding.low,
      rounding.high,
      rounding.to};
  return g.add(op, g.operand(g.operand(real, 0), 0), g.operand(g.operand(real, 1), 0));
}

// quantize(dequantize(a) + dequantize(b)) → quantized(a, b); likewise for the product
inline constexpr rule integer_arithmetic{
    "integer-arithmetic",
    where(quantize(one_of(add(from_bytes, from_bytes), mul(from_bytes, from_bytes)), any, any),
          has_byte_grid),
    in_fixed_point};

/// Nothing if the layer takes floats, and only its weights are integers.
inline std::optional<grid> input_grid(const tensor_graph& g, node_id layer) {
  const value input = g.operand(layer, 0);
  return g.is<dequantize_op>(input) ? byte_grid(g, input) : std::nullopt;
}

/// The zero points of a layer whose sums fit an int32 and can be scaled afterwards. Its weight has
/// one zero point, and one scale or a scale for each position of `output_axis`.
inline std::optional<zero_points> integer_zeros(const tensor_graph& g, node_id layer,
                                                std::int64_t output_axis) {
  const value weight = g.operand(layer, 1);
  const tensor_type& type = g.type_of(g.operand(weight, 0));
  const lazy_array* zeros = constant_of(g, g.operand(weight, 2));
  const std::int64_t most_terms = highest_integer(dtype::int32) / (255 * 255);
  if (size_of(type.element) != 1 || zeros == nullptr || zeros->size() == 0 ||
      g.get_if<dequantize_op>(weight)->axis.value_or(output_axis) != output_axis ||
      !provably_at_most(type.count(), most_terms * type.size(output_axis)))
    return std::nullopt;
  const auto all = zeros->get().to_vector<std::int64_t>();
  if (std::count(all.begin(), all.end(), all[0]) != std::ssize(all) ||
      all[0] < lowest_integer(type.element) || all[0] > highest_integer(type.element))
    return std::nullopt;
  return zero_points{input_grid(g, layer).value_or(grid{}).zero, all[0]};
}

/// `sums * input scale * weight scale + bias`, with the outputs along `axis`.
inline value rescaled(const expr& sums, node_id layer, std::int64_t axis,
                      std::int64_t repeats = 1) {
  tensor_graph& g = sums.graph();
  expr scale = operand_of(g, g.operand(layer, 1), 1);
  if (input_grid(g, layer))
    scale = operand_of(g, g.operand(layer, 0), 1).reshape({}) * scale;
  if (scale.rank() == 1)
    scale = scale.expand({repeats, scale.size(0)}).along(axis, sums.rank());
  const expr real = sums.cast(dtype::float32) * precomputed(scale);
  const expr addend = operand_of(g, layer, 2);
  return addend.is_present() ? real + precomputed(addend.along(axis, sums.rank())) : real;
}

inline expr input_of(tensor_graph& g, node_id layer) {
  return input_grid(g, layer) ? operand_of(g, g.operand(layer, 0), 0) : operand_of(g, layer, 0);
}

inline expr integer_weights(tensor_graph& g, node_id layer) {
  return operand_of(g, g.operand(layer, 1), 0);
}

inline replacement linear_on_integers(tensor_graph& g, node_id root) {
  const std::optional<zero_points> zeros = integer_zeros(g, root, 0);
  if (!zeros)
    return decline;
  const expr sums = packed_linear(input_of(g, root), integer_weights(g, root), none, *zeros);
  return rescaled(sums, root, sums.rank() - 1);
}

template <class Conv> replacement conv_on_integers(tensor_graph& g, node_id root) {
  constexpr bool transposed = std::same_as<Conv, conv_transpose_op>;
  const Conv by = *g.get_if<Conv>(root);
  const std::optional<zero_points> zeros = integer_zeros(g, root, transposed ? 1 : 0);
  if (!zeros)
    return decline;
  const expr sums = packed_conv(by, input_of(g, root), integer_weights(g, root), none, *zeros);
  return rescaled(sums, root, 1, transposed ? by.groups : 1);
}

// layer(dequantize(x), dequantize(w), b) → float(run(x, pack(w))) · scale(x) · scale(w) + b
inline constexpr rule integer_linear{"integer-linear",
                                     linear(from_bytes, dequantize(any, any, any), maybe(any)),
                                     linear_on_integers};
inline constexpr rule integer_conv{"integer-conv",
                                   conv(from_bytes, dequantize(any, any, any), maybe(any)),
                                   conv_on_integers<conv_op>};
inline constexpr rule integer_conv_transpose{
    "integer-conv-transpose", conv_transpose(from_bytes, dequantize(any, any, any), maybe(any)),
    conv_on_integers<conv_transpose_op>};

inline constexpr auto takes_float32 = guard<"the input is float32">(
    [](auto m) { return m.type(m.root()).element == dtype::float32; });

constexpr auto with_integer_weights(auto word) {
  return word(where(any, takes_float32), dequantize(constant(any), any, any), maybe(any));
}

// layer(x, dequantize(w), b) → run(x, pack(w)) · scale(w) + b
inline constexpr rule weight_only_linear{"weight-only-linear", with_integer_weights(linear),
                                         linear_on_integers};
inline constexpr rule weight_only_conv{"weight-only-conv", with_integer_weights(conv),
                                       conv_on_integers<conv_op>};
inline constexpr rule weight_only_conv_transpose{"weight-only-conv-transpose",
                                                 with_integer_weights(conv_transpose),
                                                 conv_on_integers<conv_transpose_op>};

}

struct lower_quantized
    : functional_rewrite<"lower-quantized", rules::clamp_within_quantize, rules::integer_arithmetic,
                         rules::integer_linear, rules::integer_conv, rules::integer_conv_transpose,
                         rules::weight_only_linear, rules::weight_only_conv,
                         rules::weight_only_conv_transpose> {
  static constexpr std::string_view summary =
      "Runs quantised add, mul, linear and convolutions on integers";
};

}
