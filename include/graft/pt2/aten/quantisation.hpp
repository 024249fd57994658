// Quantising and dequantising, as PT2E and quantisation-aware training leave them.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The integers that stand for real numbers: real = (integer - zero point) * scale.
struct quantisation_grid {
  expr scale, zero_point;
  std::optional<std::int64_t> axis;

  /// The scale is the second argument, and the zero point the third.
  explicit quantisation_grid(call& c, expr x) {
    if (c.has("axis"))
      axis = axis_of(c, x, 0, "axis");
    scale = c.any(1).as(dtype::float32).reshape(axis ? dimensions{x.size(*axis)} : dimensions{});
    zero_point = c.has(2) ? c.any(2).as(dtype::int32).reshape(scale.shape())
                          : number(c.graph(), 0, dtype::int32).expand(scale.shape());
  }

  expr quantise(call& c, expr x, dtype element) const {
    return x.apply(quantize_op{element, c.integer("quant_min"), c.integer("quant_max"), axis},
                   scale, zero_point);
  }
  expr dequantise(call& c, expr x) const {
    c.ignore({"quant_min", "quant_max", "out_dtype"});
    return x.apply(dequantize_op{c.result().element, axis}, scale, zero_point);
  }
};

/// A grid whose zero point is a float, which need not be one of the integers.
struct shifted_grid {
  expr scale, zero_point;

  static bool suits(call& c) { return c.holds<operand>(2) && is_floating(c.tensor(2).element()); }

  explicit shifted_grid(call& c) : scale(setting(c, 1)), zero_point(setting(c, 2)) {}

  expr steps(expr x) const { return x.cast(dtype::float32) * (1 / scale); }
  expr real(expr whole) const { return (whole.cast(dtype::float32) - zero_point) * scale; }
  static expr bounded(call& c, expr whole) {
    return whole.clamp(c.real("quant_min"), c.real("quant_max"));
  }

private:
  static expr setting(call& c, int position) {
    const expr given = c.any(position).as(dtype::float32);
    return c.has("axis") ? given.along(axis_of(c, c.self(), 0, "axis"), c.self().rank())
                         : given.reshape({});
  }
};

inline expr quantise(call& c) {
  if (!shifted_grid::suits(c))
    return quantisation_grid(c, c.self()).quantise(c, c.self(), c.result().element);
  const shifted_grid grid(c);
  const expr whole = grid.steps(c.self()).apply(unary::round) + grid.zero_point;
  return shifted_grid::bounded(c, whole).cast(c.result().element);
}

inline expr dequantise(call& c) {
  if (!shifted_grid::suits(c))
    return quantisation_grid(c, c.self()).dequantise(c, c.self());
  c.ignore({"quant_min", "quant_max", "out_dtype"});
  return shifted_grid(c).real(c.self()).cast(c.result().element);
}

/// Through the narrowest dtype that holds the range. PyTorch adds a channel's float zero point
/// before it rounds, and truncates that of a whole tensor.
inline expr fake_quantise(call& c) {
  if (c.has("axis") && shifted_grid::suits(c)) {
    const shifted_grid grid(c);
    const expr whole = (grid.steps(c.self()) + grid.zero_point).apply(unary::round);
    return grid.real(shifted_grid::bounded(c, whole)).cast(c.result().element);
  }
  const auto holds_range = [&](dtype element) {
    return lowest_integer(element) <= c.integer("quant_min") &&
           c.integer("quant_max") <= highest_integer(element);
  };
  constexpr std::array narrow{dtype::int8, dtype::uint8, dtype::int16};
  const auto* found = std::find_if(narrow.begin(), narrow.end(), holds_range);
  const quantisation_grid grid(c, c.self());
  return grid.dequantise(c,
                         grid.quantise(c, c.self(), found == narrow.end() ? dtype::int32 : *found));
}

/// For dynamic quantisation: the scale and zero point whose grid spans the tensor and 0.
inline exprs choose_grid(call& c) {
  const expr x = flat(c.self()).cast(dtype::float32);
  const double lowest = c.real(1);
  const double highest = c.real(2);
  const expr low = x.reduce(reduction::min, {0}, true).clamp(-infinity, 0);
  const expr high = x.reduce(reduction::max, {0}, true).clamp(0, infinity);
  const expr scale = ((high - low) / (highest - lowest)).clamp(c.real("eps"), infinity);
  const expr zero_point = (lowest - (low / scale).apply(unary::round)).clamp(lowest, highest);
  return {scale.cast(c.result().element), zero_point.cast(dtype::int64)};
}

inline void add_quantisation(spelling_table& t) {
  t.add("quantized_decomposed::quantize_per_tensor quantized_decomposed::quantize_per_channel",
        quantise);
  t.add("quantized_decomposed::dequantize_per_tensor quantized_decomposed::dequantize_per_channel",
        dequantise);
  t.add("quantized_decomposed::choose_qparams", choose_grid);
  t.add("fake_quantize_per_tensor_affine fake_quantize_per_tensor_affine_cachemask "
        "fake_quantize_per_channel_affine fake_quantize_per_channel_affine_cachemask",
        fake_quantise);
}

}
