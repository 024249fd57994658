// What ONE's compiler reads, by its importer and shape inference of April 2026. The schema has
// more: float64, REDUCE_ALL, BITWISE_XOR, BITCAST, SIGN of integers, and SLICE with computed
// bounds.
#pragma once
#include <graft/circle/profiles/kernels.hpp>

namespace graft::inline v0::circle {

/// The most direct operator that ONE's compiler reads, whether or not a runtime has a kernel for
/// it.
struct full {
  static constexpr capabilities table{
      .name = "full",
      .format = {.identifier = "CIR0", .version = 0},
      .kernels = detail::kernel_table::column<&detail::kernel_table::row::full>,
      .static_only = detail::kernel_table::static_only<&detail::kernel_table::row::full>,
      .interface = detail::kernel_table::full_types,
      .rank = 8,
      .quantized_types = sets::bytes,
      .grouped_convolution = false,
      .reads_declared_sizes = false,
      .takes_empty_tensors = false,
      .exact_means = false,
      .longest_sum = 1 << 14,
      .longest_running_sum = 1 << 10,
      .weights = {.float16 = true,
                  .int4 = true,
                  .uint4 = true,
                  .dynamic_range = true,
                  .integer_layer_zero_points = true},
      .computed_top_k = false,
  };
};

}
