// Quantizing and dequantizing, as PT2E and quantization-aware training leave them.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// What integers stand for: float = (integer - zero point) * scale.
struct quantization_parameters {
  expr scale, zero_point;
  std::optional<std::int64_t> axis;

  /// The scale is the second argument, and the zero point the third.
  explicit quantization_parameters(call& c, expr x) {
    if (c.has("axis"))
      axis = axis_of(c, x, 0, "axis");
    scale = c.any(1).as(dtype::float32).reshape(axis ? dimensions{x.size(*axis)} : dimensions{});
    zero_point = c.has(2) ? c.any(2).as(dtype::int32).reshape(scale.shape())
                          : number(c.graph(), 0, dtype::int32).expand(scale.shape());
  }

  expr quantize_tensor(call& c, expr x, dtype element) const {
    return x.apply(quantize_op{element, c.integer("quant_min"), c.integer("quant_max"), axis},
                   scale, zero_point);
  }
  expr dequantize_tensor(call& c, expr x) const {
    c.ignore({"quant_min", "quant_max", "out_dtype"});
    return x.apply(dequantize_op{c.result().element, axis}, scale, zero_point);
  }
};

/// Parameters whose zero point is a float, which need not be one of the integers.
struct float_parameters {
  expr scale, zero_point;

  static bool suits(call& c) { return c.holds<operand>(2) && is_floating(c.tensor(2).element()); }

  explicit float_parameters(call& c) : scale(setting(c, 1)), zero_point(setting(c, 2)) {}

  expr steps(expr x) const { return x.cast(dtype::float32) * (1 / scale); }
  expr to_float(expr integers) const {
    return (integers.cast(dtype::float32) - zero_point) * scale;
  }
  static expr clamp_to_range(call& c, expr integers) {
    return integers.clamp(c.real("quant_min"), c.real("quant_max"));
  }

private:
  static expr setting(call& c, int position) {
    const expr argument = c.any(position).as(dtype::float32);
    return c.has("axis") ? argument.along(axis_of(c, c.self(), 0, "axis"), c.self().rank())
                         : argument.reshape({});
  }
};

inline expr quantize_tensor(call& c) {
  if (!float_parameters::suits(c))
    return quantization_parameters(c, c.self()).quantize_tensor(c, c.self(), c.result().element);
  const float_parameters parameters(c);
  const expr integers = parameters.steps(c.self()).apply(unary::round) + parameters.zero_point;
  return float_parameters::clamp_to_range(c, integers).cast(c.result().element);
}

inline expr dequantize_tensor(call& c) {
  if (!float_parameters::suits(c))
    return quantization_parameters(c, c.self()).dequantize_tensor(c, c.self());
  c.ignore({"quant_min", "quant_max", "out_dtype"});
  return float_parameters(c).to_float(c.self()).cast(c.result().element);
}

/// Through the narrowest dtype that holds the range. PyTorch adds a channel's float zero point
/// before it rounds, and truncates that of a whole tensor.
inline expr fake_quantize(call& c) {
  if (c.has("axis") && float_parameters::suits(c)) {
    const float_parameters parameters(c);
    const expr integers = (parameters.steps(c.self()) + parameters.zero_point).apply(unary::round);
    return parameters.to_float(float_parameters::clamp_to_range(c, integers))
        .cast(c.result().element);
  }
  const auto holds_range = [&](dtype element) {
    return lowest_integer(element) <= c.integer("quant_min") &&
           c.integer("quant_max") <= highest_integer(element);
  };
  constexpr std::array narrow{dtype::int8, dtype::uint8, dtype::int16};
  const auto* found = std::find_if(narrow.begin(), narrow.end(), holds_range);
  const quantization_parameters parameters(c, c.self());
  return parameters.dequantize_tensor(
      c, parameters.quantize_tensor(c, c.self(), found == narrow.end() ? dtype::int32 : *found));
}

inline void add_quantization(spelling_table& t) {
  t.add("quantized_decomposed::quantize_per_tensor quantized_decomposed::quantize_per_channel",
        quantize_tensor);
  t.add("quantized_decomposed::dequantize_per_tensor quantized_decomposed::dequantize_per_channel",
        dequantize_tensor);
  t.add("fake_quantize_per_tensor_affine fake_quantize_per_tensor_affine_cachemask "
        "fake_quantize_per_channel_affine fake_quantize_per_channel_affine_cachemask "
        "quantized_decomposed::fake_quant_per_channel",
        fake_quantize);
  t.add("_fake_quantize_per_tensor_affine_cachemask_tensor_qparams", [](call& c) {
    const expr is_enabled = c.tensor("fake_quant_enabled").reshape({}) >= 1;
    return is_enabled.choose(fake_quantize(c), c.self());
  });
}

}
