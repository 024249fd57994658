// Rewrites the Circle operators that the runtime takes in other forms only. These had to wait until
// the fusions had their chance.
#pragma once
#include <graft/circle/passes/fold_quantization.hpp>

namespace graft::inline v0::circle {

namespace detail {

inline expr clamped_by_add(const target& runtime, const builtin_op& op, const expr& x) {
  if (op.code != builtin::relu_n1_to_1 || runtime->find(op.code))
    return {};
  return make_builtin(builtin::add, x.type(), {x, x.scalar(-0.0)},
                      {{"fused_activation_function", activation::relu_n1_to_1}});
}

inline expr with_computed_left(const target& runtime, const builtin_op& op, const expr& a,
                               const expr& b) {
  if (op.code != builtin::batch_matmul || runtime->constant_left_of_matmul)
    return {};
  return make_reshape(a, a.shape()).apply(op, b);
}

/// Large weights keep their 8 bits, and are scaled when the file runs.
inline expr dequantized_without_kernel(const target& runtime, const builtin_op& op,
                                       const root_expr& y) {
  if (op.code != builtin::dequantize || !op.grids[0].per_channel() ||
      runtime->per_channel_dequantize)
    return {};
  const grid& steps = op.grids[0];
  const expr stored = y.operand(0);
  const std::int64_t zero = steps.zero_points[0];
  if (stored.type().count().fixed() <= tensor::detail::small_constant ||
      std::ranges::count(steps.zero_points, zero) != std::ssize(steps.zero_points))
    return tensor::rules::precomputed(regridded(stored, steps, dtype::float32));
  std::vector<std::int64_t> by_channel(y.rank(), 1);
  by_channel[steps.axis] = std::ssize(steps.scales);
  const expr whole = make_builtin(op.code, y.type(), {stored}, {}, {{{1}, {zero}, 0}, {}});
  const expr scales = make_constant(y.graph(), array::of(by_channel, steps.scales));
  return make_builtin(builtin::mul, y.type(), {whole, scales});
}

inline expr quantized_via_uint8(const target& runtime, const builtin_op& op, const expr& x) {
  if (op.code != builtin::quantize || x.element() != dtype::float32 ||
      runtime->runs_quantized(op.code, op.results[0].element))
    return {};
  grid shifted = op.result_grid();
  shifted.zero_points[0] += 128;
  const expr unsigned_form =
      make_builtin(op.code, x.type().with(dtype::uint8), {x}, {}, {{}, shifted});
  return make_builtin(op.code, op.results[0], {unsigned_form}, {}, {shifted, op.result_grid()});
}

/// No element of `v` is larger in size than this.
inline double magnitude_bound(const tensor_graph& g, value v) {
  double factor = 1;
  for (; g.is<builtin_op>(v); v = g.operand(v, 0)) {
    const builtin_op& op = *g.get_if<builtin_op>(v);
    const auto fused = static_cast<activation>(op.options.whole("fused_activation_function"));
    if (fused == activation::relu_n1_to_1 || op.code == builtin::logistic ||
        op.code == builtin::tanh || op.code == builtin::softmax)
      return factor;
    if (fused == activation::relu6 || op.code == builtin::relu6)
      return factor * 6;
    if (op.code == builtin::dequantize)
      return factor * 255 * std::ranges::max(op.operand_grid(0).scales);
    if (op.code == builtin::mul)
      factor *= std::abs(scalar_of(g, g.operand(v, 1)).value_or(infinity));
    else if (!keeps_grid(op) && op.code != builtin::average_pool_2d && op.code != builtin::relu)
      break;
  }
  return infinity;
}

/// The bound is a power of two beyond the grid, so scaling by it rounds nothing that matters.
inline expr quantized_within_range(const target& runtime, const builtin_op& op, const expr& x) {
  if (op.code != builtin::quantize || x.element() != dtype::float32 ||
      runtime->flaw_of(op.code) != flaw::overflows_int32)
    return {};
  const float step = op.result_grid().scales[0];
  if (magnitude_bound(x.graph(), x) < step * 0x1p30)
    return {};
  const double bound = std::ldexp(1.0, std::min(std::ilogb(step) + 9, 126));
  const expr unit = make_builtin(builtin::mul, x.type(), {x, x.scalar(1 / bound)},
                                 {{"fused_activation_function", activation::relu_n1_to_1}});
  return make_builtin(builtin::mul, x.type(), {unit, x.scalar(bound)}).apply(op);
}

} // namespace detail

namespace rules {

// RELU_N1_TO_1(x) → ADD(x, -0){RELU_N1_TO_1}
inline constexpr rule clamp_by_add{"clamp-by-add", any_builtin(x), by<detail::clamped_by_add>};

// BATCH_MATMUL(constant, y) → BATCH_MATMUL(RESHAPE(constant), y)
inline constexpr rule copy_constant_left{"copy-constant-left", any_builtin(constant(x), y),
                                         by<detail::with_computed_left>};

// DEQUANTIZE(constant with a scale for each channel) → MUL(DEQUANTIZE(constant), scales)
inline constexpr rule dequantize_weight{"dequantize-weight", any_builtin(constant(x)),
                                        by<detail::dequantized_without_kernel>};

// QUANTIZE to int8 → QUANTIZE to uint8, and from that to int8
inline constexpr rule quantize_via_uint8{"quantize-via-uint8", any_builtin(x),
                                         by<detail::quantized_via_uint8>};

// QUANTIZE(x) → QUANTIZE(MUL(x, 1 / c){RELU_N1_TO_1}·c), unless x is known to be small
inline constexpr rule bound_before_quantizing{"bound-before-quantizing", any_builtin(x),
                                              by<detail::quantized_within_range>};

} // namespace rules

struct work_around_runtime
    : rewrite_pass<"work-around-runtime", rules::clamp_by_add, rules::copy_constant_left,
                   rules::dequantize_weight, rules::quantize_via_uint8,
                   rules::bound_before_quantizing> {
  static constexpr std::string_view summary =
      "Gives Circle operators the forms that the runtime takes";
  using needs = list<lowered>;
  using gives = list<runtime_suited>;
};

}
