// Rewrites the Circle operators that the runtime takes in other forms only. These had to wait until
// the fusions had their chance.
#pragma once
#include <graft/circle/passes/fold_quantization.hpp>

namespace graft::inline v0::circle {
namespace detail {

inline expr clamp_to_unit_range(builtin code, const expr& x, double other) {
  return make_builtin(code, x.type(), {x, x.scalar(other)},
                      {option::fused_activation(activation::relu_n1_to_1)});
}

inline rewrite_result clamp_by_add(const target& runtime, const expr& x) {
  if (runtime->find(builtin::relu_n1_to_1))
    return decline("the runtime has it");
  return clamp_to_unit_range(builtin::add, x, -0.0);
}

inline rewrite_result copy_constant_left(const target& runtime, const builtin_op& op, const expr& a,
                                         const expr& b) {
  if (runtime->constant_left_of_matmul)
    return decline("the runtime takes a constant there");
  return make_reshape(a, a.shape()).apply(op, b);
}

/// Large weights keep their 8 bits, and are scaled when the file runs.
inline rewrite_result dequantize_weight(const target& runtime, const builtin_op& op,
                                        const expr& weight) {
  const auto& [scales, zero_points, axis] = op.grids[0];
  if (!op.grids[0].per_channel() || runtime->per_channel_dequantize)
    return decline("the runtime has a kernel for these parameters");
  if (weight.type().count().fixed() <= tensor::detail::small_constant)
    return tensor::rules::precomputed(convert_by(op.grids[0], weight, dtype::float32));
  expr integers = make_dequantize(weight, {{1}, {zero_points[0]}, 0});
  const int_list by_channel = replaced(int_list(weight.rank(), 1), axis, std::ssize(scales));
  if (std::ranges::count(zero_points, zero_points[0]) != std::ssize(zero_points)) {
    const array excess =
        array::of(by_channel, zero_points).to(dtype::float32) + double(-zero_points[0]);
    integers = make_builtin(builtin::sub, integers.type(),
                            {integers, make_constant(weight.graph(), excess)});
  }
  return make_builtin(builtin::mul, integers.type(),
                      {integers, make_constant(weight.graph(), array::of(by_channel, scales))});
}

inline rewrite_result quantize_via_uint8(const target& runtime, const builtin_op& op,
                                         const expr& x) {
  if (runtime->runs_quantized(op.code, op.results[0].element))
    return decline("the runtime quantises to this dtype");
  grid shifted = op.result_grid();
  shifted.zero_points[0] += 128;
  return make_builtin(op.code, op.results[0], {make_quantize(x, dtype::uint8, shifted)}, {},
                      {shifted, op.result_grid()});
}

/// No element of a value is larger in size than this.
struct magnitude_bound : forward_analysis<"circle.magnitude", double> {
  static double transfer(const tensor_graph& g, value v, variadic<double> operands) {
    const builtin_op* op = builtin_at(g, v);
    if (op == nullptr)
      return infinity;
    const activation fused = op->options[option::fused_activation];
    if (fused == activation::relu_n1_to_1 || op->code == builtin::logistic ||
        op->code == builtin::tanh || op->code == builtin::softmax)
      return 1;
    if (fused == activation::relu6 || op->code == builtin::relu6)
      return 6;
    if (op->code == builtin::dequantize && op->operand_grid(0))
      return 255.0 * std::ranges::max(op->operand_grid(0).scales);
    if (const auto factor = op->code == builtin::mul ? scalar_of(g, g.operand(v, 1)) : std::nullopt)
      return std::fmin(operands[0] * std::abs(*factor), infinity);
    return only_copies(*op) || op->code == builtin::average_pool_2d || op->code == builtin::relu
               ? operands[0]
               : infinity;
  }
};

/// The bound is a power of two beyond the range, so scaling by it rounds nothing that matters.
inline rewrite_result bound_before_quantizing(const target& runtime, const builtin_op& op,
                                              const root_expr& y, const expr& x) {
  const float step = op.result_grid().scales[0];
  if (runtime->flaw_of(op.code) != flaw::overflows_int32 ||
      y.fact<magnitude_bound>(x) < step * 0x1p30)
    return decline("the kernel does not overflow for any value of x");
  const double bound = std::ldexp(1.0, std::min(std::ilogb(step) + 9, 126));
  return make_builtin(builtin::mul, x.type(),
                      {clamp_to_unit_range(builtin::mul, x, 1 / bound), x.scalar(bound)})
      .apply(op);
}

} // namespace detail

namespace rules {

// RELU_N1_TO_1(x) → ADD(x, -0){RELU_N1_TO_1}
inline constexpr rule clamp_by_add{"clamp-by-add", builtins::relu_n1_to_1(x),
                                   by<detail::clamp_by_add>};

// BATCH_MATMUL(constant, y) → BATCH_MATMUL(RESHAPE(constant), y)
inline constexpr rule copy_constant_left{
    "copy-constant-left", builtins::batch_matmul(constant(x), y), by<detail::copy_constant_left>};

// DEQUANTIZE(constant with a scale for each channel) → MUL(DEQUANTIZE(constant), scales)
inline constexpr rule dequantize_weight{"dequantize-weight", builtins::dequantize(constant(x)),
                                        by<detail::dequantize_weight>};

inline constexpr auto quantized_floats = builtins::quantize(where(x, is_float32));

// QUANTIZE to int8 → QUANTIZE to uint8, and from that to int8
inline constexpr rule quantize_via_uint8{"quantize-via-uint8", quantized_floats,
                                         by<detail::quantize_via_uint8>};

// QUANTIZE(x) → QUANTIZE(MUL(x, 1 / c){RELU_N1_TO_1}·c), unless x is known to be small
inline constexpr rule bound_before_quantizing{"bound-before-quantizing", quantized_floats,
                                              by<detail::bound_before_quantizing>};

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
