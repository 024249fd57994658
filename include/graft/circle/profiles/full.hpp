// What ONE's compiler reads, by its importer and shape inference of April 2026. The schema has
// more: float64, REDUCE_ALL, BITWISE_XOR, BITCAST, SIGN of integers, and SLICE with computed
// bounds.
#pragma once
#include <graft/circle/profiles/capabilities.hpp>

namespace graft::inline v0::circle {

namespace detail::full_table {

using namespace sets;
inline constexpr dtype_set stored = plain | bytes | dtype::int16 | dtype::float16;

inline constexpr auto kernels = std::to_array<kernel>({
    // Elementwise.
    {builtin::ceil, floats, 8},
    {builtin::cos, floats, 8},
    {builtin::exp, floats, 8},
    {builtin::floor, floats, 8},
    {builtin::gelu, floats, 8},
    {builtin::hard_swish, floats, 8},
    {builtin::leaky_relu, floats, 8},
    {builtin::log, floats, 8},
    {builtin::logistic, floats, 8},
    {builtin::relu, floats, 8},
    {builtin::relu6, floats, 8},
    {builtin::relu_n1_to_1, floats, 8},
    {builtin::round, floats, 8},
    {builtin::rsqrt, floats, 8},
    {builtin::sin, floats, 8},
    {builtin::sqrt, floats, 8},
    {builtin::tanh, floats, 8},
    {builtin::abs, numbers, 8},
    {builtin::sign, floats, 8},
    {builtin::neg, numbers, 8},
    {builtin::cast, stored, 8},
    {builtin::add, numbers, 8, bytes},
    {builtin::sub, numbers, 8, bytes},
    {builtin::mul, numbers, 8, bytes},
    {builtin::div, floats, 8},
    {builtin::pow, floats, 8},
    {builtin::floor_div, int32s | int64s, 8},
    {builtin::floor_mod, numbers, 8},
    {builtin::maximum, numbers, 8},
    {builtin::minimum, numbers, 8},
    {builtin::equal, plain, 8},
    {builtin::not_equal, plain, 8},
    {builtin::less, numbers, 8},
    {builtin::less_equal, numbers, 8},
    {builtin::logical_and, bools, 8},
    {builtin::logical_or, bools, 8},
    {builtin::logical_not, bools, 8},
    {builtin::select_v2, plain, 8},
    // Data movement.
    {builtin::reshape, stored, 8, bytes},
    {builtin::transpose, plain, 8, bytes},
    {builtin::concatenation, plain, 8, bytes},
    {builtin::strided_slice, plain, 5, bytes},
    {builtin::pad, plain, 8, bytes},
    {builtin::padv2, plain, 8, bytes},
    {builtin::gather, plain, 8, bytes},
    {builtin::mirror_pad, plain, 8},
    {builtin::reverse_v2, plain, 8},
    {builtin::broadcast_to, plain, 8},
    {builtin::range, int32s, 1},
    {builtin::shape, stored, 8},
    // Reductions.
    {builtin::sum, numbers, 8},
    {builtin::reduce_prod, numbers, 8},
    {builtin::reduce_max, numbers, 8},
    {builtin::reduce_min, numbers, 8},
    {builtin::mean, floats, 8, bytes},
    {builtin::reduce_any, bools, 8},
    {builtin::arg_max, numbers, 8},
    {builtin::arg_min, numbers, 8},
    {builtin::topk_v2, numbers, 8},
    {builtin::cumsum, numbers, 8},
    {builtin::softmax, floats, 8},
    {builtin::log_softmax, floats, 8},
    // Layers.
    {builtin::fully_connected, floats, 8, bytes},
    {builtin::batch_matmul, floats, 5},
    {builtin::conv_2d, floats, 4, bytes},
    {builtin::depthwise_conv_2d, floats, 4, bytes},
    {builtin::transpose_conv, floats, 4, bytes},
    {builtin::max_pool_2d, floats, 4, bytes},
    {builtin::average_pool_2d, floats, 4, bytes},
    {builtin::resize_bilinear, floats, 4},
    {builtin::resize_nearest_neighbor, floats, 4},
    {builtin::prelu, floats, 4},
    {builtin::instance_norm, floats, 4},
    {builtin::rms_norm, floats, 4},
    {builtin::quantize, none_of, 8, bytes},
    {builtin::dequantize, none_of, 8, bytes},
    {builtin::if_then_else, bools, 8},
});

/// ONE takes their counts and margins only as constants.
inline constexpr std::array static_only{builtin::mirror_pad, builtin::topk_v2};

} // namespace detail::full_table

/// The most direct operator that ONE's compiler reads, whether or not a runtime has a kernel for
/// it.
struct full {
  static constexpr capabilities table{
      .name = "full",
      .format = {.identifier = "CIR0", .version = 0},
      .kernels = detail::full_table::kernels,
      .static_only = detail::full_table::static_only,
      .interface = detail::full_table::stored,
      .rank = 8,
      .quantized_types = sets::bytes,
      .grouped_convolution = false,
      .reads_declared_sizes = false,
      .takes_empty_tensors = false,
      .exact_means = false,
      .longest_sum = 1 << 14,
      .longest_running_sum = 1 << 10,
  };
};

}
