// The onert runtime's CPU backend, as measured on version 0.2.0.dev250922.
#pragma once
#include <graft/circle/profiles/capabilities.hpp>

namespace graft::inline v0::circle {

namespace detail::onert_table {

using namespace sets;

inline constexpr auto kernels = std::to_array<kernel>({
    // Elementwise. MAXIMUM and MINIMUM of floats lose NaN, and are left out.
    {builtin::abs, floats, 6},
    {builtin::cos, floats, 6},
    {builtin::exp, floats, 6},
    {builtin::floor, floats, 6},
    {builtin::gelu, floats, 6},
    {builtin::leaky_relu, floats, 6},
    {builtin::log, floats, 6},
    {builtin::logistic, floats, 6},
    {builtin::relu, floats, 6},
    {builtin::relu6, floats, 6},
    {builtin::round, floats, 6},
    {builtin::rsqrt, floats, 6},
    {builtin::sin, floats, 6},
    {builtin::sqrt, floats, 6},
    {builtin::tanh, floats, 6},
    {builtin::neg, numbers, 6},
    {builtin::cast, plain | uint8s, 6},
    {builtin::add, numbers, 6, uint8s, flaw::saturates_in_general_broadcasts},
    {builtin::sub, numbers, 6, uint8s, flaw::saturates_in_general_broadcasts},
    {builtin::mul, numbers, 6, uint8s, flaw::saturates_in_general_broadcasts},
    {builtin::div, floats, 6, none_of, flaw::saturates},
    {builtin::pow, floats, 6, none_of, flaw::saturates},
    {builtin::floor_div, int32s, 4},
    {builtin::floor_mod, floats | int64s, 4},
    {builtin::minimum, int32s, 4},
    {builtin::equal, plain, 4},
    {builtin::not_equal, plain, 4},
    {builtin::less, numbers, 4},
    {builtin::less_equal, numbers, 4},
    {builtin::logical_and, bools, 4},
    {builtin::logical_or, bools, 4},
    {builtin::logical_not, bools, 6},
    {builtin::select_v2, floats, 4},
    // Data movement.
    {builtin::reshape, plain | bytes, 6, bytes},
    {builtin::transpose, floats | int32s, 6, uint8s},
    {builtin::concatenation, numbers, 6, uint8s},
    {builtin::slice, floats, 4, uint8s},
    {builtin::strided_slice, numbers, 5},
    {builtin::pad, floats, 4, uint8s},
    {builtin::padv2, floats, 4, uint8s},
    {builtin::reverse_v2, floats, 6},
    {builtin::broadcast_to, floats | int32s, 5},
    {builtin::gather, floats | int32s | bools, 6, uint8s},
    {builtin::range, int32s, 1},
    {builtin::shape, plain | bytes, 6},
    // Reductions.
    {builtin::sum, floats | int32s, 4},
    {builtin::reduce_prod, floats | int32s, 4},
    {builtin::reduce_max, floats | int32s, 4, none_of, flaw::drops_nan},
    {builtin::reduce_any, bools, 4},
    {builtin::reduce_all, bools, 4},
    {builtin::arg_max, floats | int32s, 6},
    {builtin::arg_min, floats | int32s, 6},
    {builtin::topk_v2, floats | int32s, 6},
    {builtin::softmax, floats, 5},
    {builtin::log_softmax, floats, 5},
    // Layers.
    {builtin::fully_connected, floats, 5, uint8s},
    {builtin::batch_matmul, floats, 4},
    {builtin::conv_2d, floats, 4, uint8s},
    {builtin::depthwise_conv_2d, floats, 4, uint8s},
    {builtin::max_pool_2d, floats, 4, uint8s},
    {builtin::average_pool_2d, floats, 4, uint8s},
    {builtin::resize_bilinear, floats, 4},
    {builtin::space_to_batch_nd, floats, 4},
    {builtin::batch_to_space_nd, floats, 4},
    {builtin::quantize, none_of, 6, uint8s, flaw::overflows_int32},
    {builtin::dequantize, none_of, 6, bytes},
    {builtin::if_then_else, bools, 6},
});

inline constexpr std::array static_only{builtin::log_softmax, builtin::topk_v2,
                                        builtin::space_to_batch_nd, builtin::batch_to_space_nd};

} // namespace detail::onert_table

/// Only what onert runs correctly, in the forms that it runs fast.
struct onert {
  static constexpr capabilities table{
      .name = "onert",
      .format = {.identifier = "CIR0", .version = 0, .has_outside_buffers = false},
      .kernels = detail::onert_table::kernels,
      .static_only = detail::onert_table::static_only,
      .interface = sets::plain | sets::bytes,
      .rank = 6,
      .quantized_types = sets::uint8s,
      .signs_every_tensor = false,
      .grouped_convolution = false,
      .fast_dilated_convolution = false,
      .fast_reductions = false,
      .constant_left_of_matmul = false,
      .per_channel_fully_connected = false,
      .per_channel_dequantize = false,
      .drops_any_axis = false,
      .reads_outputs = false,
      .takes_empty_tensors = false,
      .exact_means = false,
      .longest_sum = 1 << 14,
      .longest_step = highest_integer(dtype::int16),
  };
};

}
