// LiteRT with its default XNNPACK delegate, as measured on version 2.4.1.
#pragma once
#include <graft/circle/profiles/capabilities.hpp>

namespace graft::inline v0::circle {

namespace detail::litert_table {

using namespace sets;
inline constexpr dtype_set stored = plain | bytes | dtype::int16 | dtype::float16 | dtype::float64;

inline constexpr auto kernels = std::to_array<kernel>({
    // Elementwise. Left out for floats: MAXIMUM, MINIMUM and SIGN are wrong about NaN, and
    // RSQRT fails on zero.
    {builtin::ceil, floats, 6},
    {builtin::cos, floats, 6},
    {builtin::floor, floats, 6},
    {builtin::gelu, floats, 6},
    {builtin::hard_swish, floats, 6},
    {builtin::leaky_relu, floats, 6},
    {builtin::logistic, floats, 6},
    {builtin::relu, floats, 6},
    {builtin::relu6, floats, 6},
    {builtin::relu_n1_to_1, floats, 6},
    {builtin::round, floats, 6},
    {builtin::sin, floats, 6},
    {builtin::sqrt, floats, 6},
    {builtin::tanh, floats, 6},
    {builtin::exp, floats, 6, none_of, flaw::drops_nan},
    {builtin::log, floats, 6, none_of, flaw::drops_nan_and_infinity},
    {builtin::abs, floats | int32s, 6},
    {builtin::sign, int32s, 6},
    {builtin::neg, numbers, 6},
    {builtin::cast, stored, 6},
    {builtin::bitcast, floats | int32s, 6},
    {builtin::add, numbers, 6, int8s},
    {builtin::sub, numbers, 6, int8s},
    {builtin::mul, numbers, 6, int8s},
    {builtin::div, floats, 6},
    {builtin::pow, floats, 6},
    {builtin::floor_div, int32s, 6},
    {builtin::floor_mod, numbers, 6},
    {builtin::maximum, int32s | int64s, 6},
    {builtin::minimum, int32s | int64s, 6},
    {builtin::bitwise_xor, int32s, 4},
    {builtin::equal, plain, 6},
    {builtin::not_equal, plain, 6},
    {builtin::less, numbers, 6},
    {builtin::less_equal, numbers, 6},
    {builtin::logical_and, bools, 6},
    {builtin::logical_or, bools, 6},
    {builtin::logical_not, bools, 6},
    {builtin::select_v2, plain, 6},
    // Data movement.
    {builtin::reshape, stored, 6, bytes},
    {builtin::transpose, plain, 6, int8s},
    {builtin::concatenation, plain, 6, int8s},
    {builtin::slice, plain, 6, int8s},
    {builtin::strided_slice, plain, 6, int8s},
    {builtin::pad, plain, 5, int8s},
    {builtin::padv2, plain, 5, int8s},
    {builtin::mirror_pad, plain, 6},
    {builtin::reverse_v2, plain, 6},
    {builtin::broadcast_to, plain, 6},
    {builtin::gather, plain, 6, int8s},
    {builtin::range, int32s, 1},
    {builtin::shape, stored, 6},
    // Reductions.
    {builtin::sum, numbers, 6},
    {builtin::reduce_prod, numbers, 6},
    {builtin::reduce_max, numbers, 6, none_of, flaw::drops_nan},
    {builtin::reduce_min, numbers, 6, none_of, flaw::drops_nan},
    {builtin::mean, floats, 6, int8s},
    {builtin::reduce_any, bools, 6},
    {builtin::reduce_all, bools, 6},
    {builtin::arg_max, floats | int32s, 6},
    {builtin::arg_min, floats | int32s, 6},
    {builtin::topk_v2, numbers, 6},
    {builtin::cumsum, numbers, 6},
    {builtin::softmax, floats, 5},
    {builtin::log_softmax, floats, 5},
    // Layers.
    {builtin::fully_connected, floats, 5, int8s},
    {builtin::batch_matmul, floats, 5},
    {builtin::conv_2d, floats, 4, int8s},
    {builtin::depthwise_conv_2d, floats, 4, int8s},
    {builtin::transpose_conv, floats, 4, int8s},
    {builtin::max_pool_2d, floats, 4, int8s},
    {builtin::average_pool_2d, floats, 4, int8s},
    {builtin::resize_bilinear, floats, 4},
    {builtin::resize_nearest_neighbor, floats, 4},
    {builtin::prelu, floats, 4},
    {builtin::quantize, none_of, 6, bytes},
    {builtin::dequantize, none_of, 6, bytes},
    {builtin::if_then_else, bools, 6},
});

inline constexpr std::array views{builtin::reshape, builtin::bitcast};
inline constexpr std::array in_place{builtin::add, builtin::sub, builtin::mul, builtin::div,
                                     builtin::softmax};

} // namespace detail::litert_table

/// What LiteRT runs, in the forms that XNNPACK takes. The file is TFLite.
struct litert {
  static constexpr capabilities table{
      .name = "LiteRT",
      .format = {.identifier = "TFL3", .version = 3},
      .kernels = detail::litert_table::kernels,
      .interface = detail::litert_table::stored,
      .rank = 6,
      .quantized_types = sets::int8s,
      .versions_operators = true,
      .takes_empty_tensors = false,
      .exact_means = false,
      .casts_wrap = false,
      .longest_sum = 1 << 14,
      .longest_running_sum = 1 << 10,
      .longest_step = highest_integer(dtype::int16),
      .views = detail::litert_table::views,
      .in_place = detail::litert_table::in_place,
  };
};

}
