// Leaves only the quantisation that a file can hold as the grid of a tensor, in the runtime's own
// 8-bit type. The rest becomes arithmetic.
#pragma once
#include <graft/circle/passes/detail/demand.hpp>
#include <graft/passes/decompose/rounding.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline bool is_byte(dtype element) { return element == dtype::int8 || element == dtype::uint8; }

/// The grid of a quantize or dequantize between float32 and bytes, if it is constant.
inline std::optional<grid> grid_of(const tensor_graph& g, node_id n) {
  const auto* rounding = g.get_if<quantize_op>(n);
  const auto* widening = g.get_if<dequantize_op>(n);
  if (rounding == nullptr && widening == nullptr)
    return std::nullopt;
  const dtype stored = rounding ? rounding->to : data_type(g, n).element;
  const dtype real = rounding ? data_type(g, n).element : widening->to;
  const lazy_array* scales = constant_of(g, g.operand(n, 1));
  const lazy_array* zero_points = constant_of(g, g.operand(n, 2));
  if (!is_byte(stored) || real != dtype::float32 || scales == nullptr || zero_points == nullptr)
    return std::nullopt;
  const std::int64_t axis = scales->size() > 1 ? *(rounding ? rounding->axis : widening->axis) : 0;
  const grid steps{scales->get().to_vector<float>(), zero_points->get().to_vector<std::int64_t>(),
                   static_cast<std::int32_t>(axis)};
  const auto is_step = [](float scale) { return std::isnormal(scale) && scale > 0; };
  const auto is_stored = [&](std::int64_t zero) {
    return lowest_integer(stored) <= zero && zero <= highest_integer(stored);
  };
  const bool usable = std::ranges::all_of(steps.scales, is_step) &&
                      std::ranges::all_of(steps.zero_points, is_stored);
  return usable ? std::optional(steps) : std::nullopt;
}

/// A tensor has one grid, so all that read it must agree on it.
inline bool is_read_on(const tensor_graph& g, value stored, const grid& steps) {
  return std::ranges::all_of(g.users(stored), [&](node_id user) {
    return g.is<output_op>(user) || (g.is<dequantize_op>(user) && grid_of(g, user) == steps);
  });
}

inline bool fits_a_tensor(const target& runtime, const tensor_graph& g, node_id n) {
  const std::optional<grid> steps = grid_of(g, n);
  const value x = g.operand(n, 0);
  if (!steps || g.type_of(x).rank() > runtime->rank)
    return false;
  if (g.is<quantize_op>(n))
    return !steps->per_channel() && is_read_on(g, {n, 0}, *steps);
  if (constant_of(g, x) != nullptr)
    return true;
  const bool has_grid =
      g.is<input_op<domain>>(x) || (g.is<quantize_op>(x) && grid_of(g, x) == steps);
  return has_grid && !steps->per_channel() && is_read_on(g, x, *steps);
}

inline expr over_whole_range(const quantize_op& op, const root_expr& y, const expr& x) {
  const quantize_op whole{op.to, lowest_integer(op.to), highest_integer(op.to), op.axis};
  if (op.low == whole.low && op.high == whole.high)
    return {};
  const grid steps = *grid_of(y.graph(), y.id());
  const auto real = [&](std::int64_t stored) {
    return static_cast<double>(stored - steps.zero_points[0]) * steps.scales[0];
  };
  return x
      .clamp(op.low == whole.low ? -infinity : real(op.low),
             op.high == whole.high ? infinity : real(op.high))
      .apply(whole, y.operand(1), y.operand(2));
}

/// int8 and uint8 have the same grids, 128 apart.
inline expr in_runtime_type(const target& runtime, const dequantize_op& op, const expr& stored,
                            const expr& scale, const expr& zero_point) {
  using tensor::rules::precomputed;
  if (!is_byte(stored.element()) || runtime->quantized_types.has(stored.element()))
    return {};
  const dtype other = stored.element() == dtype::int8 ? dtype::uint8 : dtype::int8;
  const std::int64_t shift = lowest_integer(other) - lowest_integer(stored.element());
  const expr moved_zero = precomputed(zero_point + shift);
  if (constant_of(stored.graph(), stored) != nullptr)
    return precomputed((stored ^ lowest_integer(dtype::int8)).apply(bitcast_op{other}))
        .apply(op, scale, moved_zero);
  const auto* rounding = stored.graph().get_if<quantize_op>(stored.id());
  if (rounding == nullptr)
    return {};
  const quantize_op moved{other, rounding->low + shift, rounding->high + shift, rounding->axis};
  const auto given = [&](std::size_t i) { return decompose::operand_of(stored, i); };
  return given(0)
      .apply(moved, given(1), precomputed(given(2) + shift))
      .apply(op, scale, moved_zero);
}

/// Where an axis of `from` lies after a reshape, if it is neither split nor merged.
inline std::optional<std::int64_t> axis_after_reshape(const dimensions& from, std::int64_t axis,
                                                      const dimensions& to) {
  for (std::int64_t i = 0; i < std::ssize(to); ++i)
    if (to[i] == from[axis] &&
        product(std::span(to).first(i)) == product(std::span(from).first(axis)))
      return i;
  return std::nullopt;
}

inline expr moved_before_dequantizing(const root_expr& y, const expr& real) {
  using tensor::rules::precomputed;
  const root_expr weight(y.graph(), real.id());
  dequantize_op op = *weight.op().get_if<dequantize_op>();
  expr scale = weight.operand(1);
  expr zero_point = weight.operand(2);
  const auto* slice = y.op().get_if<slice_op>();
  if (slice != nullptr && op.axis == slice->axis) {
    scale = precomputed(scale.slice(0, slice->start, slice->length, slice->step));
    zero_point = precomputed(zero_point.slice(0, slice->start, slice->length, slice->step));
  } else if (const auto* permute = y.op().get_if<permute_op>(); permute && op.axis) {
    op.axis = inverse_permutation(permute->axes)[*op.axis];
  } else if (y.op().is<reshape_op>() && op.axis) {
    op.axis = axis_after_reshape(real.shape(), *op.axis, y.shape());
    if (!op.axis)
      return {};
  }
  const std::optional<lazy_array> moved = folded(y.graph(), y.on({weight.operand(0)}));
  return moved ? make_constant(y.graph(), *moved).apply(op, scale, zero_point) : expr();
}

} // namespace detail

namespace rules {

inline constexpr auto needs_arithmetic = guard<"no tensor can have this grid">([](auto m) {
  return !detail::fits_a_tensor(m.template options<target>(), m.graph(), m.root());
});

inline constexpr auto quantize_by_arithmetic = only_if(decompose_quantize, needs_arithmetic);
inline constexpr auto dequantize_by_arithmetic = only_if(decompose_dequantize, needs_arithmetic);

// quantize(x){low, high} → quantize(clamp(x)), since a file cannot name narrower limits
inline constexpr rule clamp_before_quantizing{"clamp-before-quantizing", quantize(x, y, z),
                                              by<detail::over_whole_range>};

// dequantize(q, scale, zero) → dequantize(q ± 128, scale, zero ± 128)
inline constexpr rule shift_grid{"shift-grid", dequantize(x, y, z), by<detail::in_runtime_type>};

inline constexpr auto weight = dequantize(constant(any), any, any);

// move(dequantize(w)) → dequantize(move(w))
inline constexpr rule move_stored_weight{"move-stored-weight",
                                         one_of(permute(weight), reshape(weight), slice(weight)),
                                         by<detail::moved_before_dequantizing>};

} // namespace rules

struct prepare_quantization
    : tensor::functional_rewrite<"prepare-quantization", rules::quantize_by_arithmetic,
                                 rules::dequantize_by_arithmetic, rules::clamp_before_quantizing,
                                 rules::shift_grid, rules::move_stored_weight> {
  static constexpr std::string_view summary =
      "Keeps the grids that a tensor can have, in the runtime's type, and computes the others";
  using gives = list<grids_prepared>;
};

}
