// The onert runtime's CPU backend, as measured on version 0.2.0.dev250922.
#pragma once
#include <graft/circle/profiles/kernels.hpp>

namespace graft::inline v0::circle {

/// Only what onert runs correctly, in the forms that it runs fast.
struct onert {
  static constexpr capabilities table{
      .name = "onert",
      .format = {.identifier = "CIR0", .version = 0, .has_outside_buffers = false},
      .kernels = detail::kernel_table::column<&detail::kernel_table::row::onert>,
      .static_only = detail::kernel_table::static_only<&detail::kernel_table::row::onert>,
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
      .weights = {.ggml = true},
      .sound_control_flow = false,
  };
};

}
