// Leaves only the quantisation that a file can hold as the parameters of a tensor, in the runtime's
// own 8-bit type. The rest becomes arithmetic.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/decompose/rounding.hpp>
#include <graft/passes/detail/quantization.hpp>

namespace graft::inline v0::circle {

namespace detail {

using tensor::rules::precomputed;

inline std::optional<grid> quantization_of(const tensor_graph& g, node_id n) {
  auto found = tensor::detail::byte_quantization(g, n, true);
  if (!found)
    return std::nullopt;
  return grid{std::move(found->scales), std::move(found->zero_points), std::int32_t(found->axis)};
}

/// A tensor has one quantisation, so all that read it must agree on it.
inline bool is_read_with(const tensor_graph& g, value stored, const grid& parameters) {
  return std::ranges::all_of(g.users(stored), [&](node_id user) {
    return g.is_input_or_output(user) ||
           (g.operand(user, 0) == stored && quantization_of(g, user) == parameters);
  });
}

inline bool fits_a_tensor(const target& runtime, const tensor_graph& g, node_id n) {
  const std::optional<grid> parameters = quantization_of(g, n);
  const value x = g.operand(n, 0);
  if (!parameters || g.type_of(x).rank() > runtime->rank)
    return false;
  // The kernels on int16 are symmetric, and weights have fewer bits.
  if ((g.type_of(x).element == dtype::int16 || g.type_of({n, 0}).element == dtype::int16) &&
      (!runtime->runs_quantized(builtin::quantize, dtype::int16) || constant_of(g, x) != nullptr ||
       parameters->zero_points[0] != 0))
    return false;
  if (is_floating(g.type_of(x).element))
    return !parameters->per_channel() && is_read_with(g, {n, 0}, *parameters);
  if (constant_of(g, x) != nullptr)
    return true;
  const bool is_quantized = g.is_input_or_output(x) || quantization_of(g, x) == parameters;
  return is_quantized && !parameters->per_channel() && is_read_with(g, x, *parameters);
}

inline rewrite_result over_whole_range(const quantize_op& op, const root_expr& y, const expr& x) {
  const quantize_op full{op.to, lowest_integer(op.to), highest_integer(op.to), op.axis};
  if (op.low == full.low && op.high == full.high)
    return decline("it has the whole range of its dtype");
  const grid parameters = *quantization_of(y.graph(), y.id());
  const auto as_float = [&](std::int64_t stored) {
    return static_cast<double>(stored - parameters.zero_points[0]) * parameters.scales[0];
  };
  return x
      .clamp(op.low == full.low ? -infinity : as_float(op.low),
             op.high == full.high ? infinity : as_float(op.high))
      .apply(full, y.operand(1), y.operand(2));
}

/// int8 and uint8 hold the same numbers if their zero points are 128 apart.
inline dtype other_byte(dtype element) {
  return element == dtype::int8 ? dtype::uint8 : dtype::int8;
}
inline std::int64_t shift_from(dtype element) { return element == dtype::int8 ? 128 : -128; }

inline expr dequantize_shifted(const root_expr& y, const expr& shifted) {
  return y.on({shifted, y.operand(1), precomputed(y.operand(2) - shift_from(shifted.element()))});
}

inline expr shift_weight(const root_expr& y, const expr& weight) {
  const expr flipped = weight ^ lowest_integer(dtype::int8);
  return dequantize_shifted(y,
                            precomputed(flipped.apply(bitcast_op{other_byte(weight.element())})));
}

inline expr shift_activation(const root_expr& y, const quantize_op& op, const expr& x,
                             const expr& scale, const expr& zero_point) {
  const std::int64_t shift = shift_from(op.to);
  const quantize_op moved{other_byte(op.to), op.low + shift, op.high + shift, op.axis};
  return dequantize_shifted(y, x.apply(moved, scale, precomputed(zero_point + shift)));
}

} // namespace detail

namespace rules {

inline constexpr auto needs_arithmetic = guard<"no tensor can be quantised so">([](auto m) {
  return !detail::fits_a_tensor(m.template options<target>(), m.graph(), m.root());
});

inline constexpr auto quantize_by_arithmetic = only_if(decompose_quantize, needs_arithmetic);
inline constexpr auto dequantize_by_arithmetic = only_if(decompose_dequantize, needs_arithmetic);

// quantize(x){low, high} → quantize(clamp(x)), since a file cannot name narrower limits
inline constexpr rule clamp_before_quantizing{"clamp-before-quantizing", quantize(x, y, z),
                                              by<detail::over_whole_range>};

inline constexpr auto is_foreign_byte =
    guard<"it is the 8-bit type in which the runtime does not compute">([](auto m) {
      const dtype element = m.type(m.root()).element;
      return tensor::detail::is_byte(element) &&
             !m.template options<target>()->quantized_types.has(element);
    });

// dequantize(w, scale, zero) → dequantize(w ± 128, scale, zero ± 128)
inline constexpr rule shift_weight{"shift-weight",
                                   dequantize(where(constant(w), is_foreign_byte), any, any),
                                   by<detail::shift_weight>};

// Likewise for the result of a quantize.
inline constexpr rule shift_activation{
    "shift-grid", dequantize(where(as(w, quantize(x, y, z)), is_foreign_byte), any, any),
    by<detail::shift_activation>(w, x, y, z)};

inline constexpr auto weight = any_weights;

// move(dequantize(w)) → dequantize(move(w))
inline constexpr rule permute_weight{"move-stored-weight", permute(weight),
                                     by<tensor::detail::permute_weights>};
inline constexpr rule reshape_weight{"reshape-stored-weight", reshape(weight),
                                     by<tensor::detail::reshape_weights>};
inline constexpr rule slice_weight{"slice-stored-weight", slice(weight),
                                   by<tensor::detail::slice_weights>};

} // namespace rules

struct prepare_quantization
    : tensor::functional_rewrite<
          "prepare-quantization", rules::quantize_by_arithmetic, rules::dequantize_by_arithmetic,
          rules::clamp_before_quantizing, rules::shift_weight, rules::shift_activation,
          rules::permute_weight, rules::reshape_weight, rules::slice_weight> {
  static constexpr std::string_view summary =
      "Keeps the quantisation that a tensor can have, in the runtime's type, and computes the rest";
  using gives = list<grids_prepared>;
};

}
