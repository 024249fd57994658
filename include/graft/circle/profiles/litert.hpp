// LiteRT with its default XNNPACK delegate, as measured on version 2.4.1.
#pragma once
#include <graft/circle/profiles/kernels.hpp>

namespace graft::inline v0::circle {

namespace detail::litert_table {

inline constexpr std::array views{builtin::reshape, builtin::bitcast};
inline constexpr std::array in_place{builtin::add, builtin::sub, builtin::mul, builtin::div,
                                     builtin::softmax};

} // namespace detail::litert_table

/// What LiteRT runs, in the forms that XNNPACK takes. The file is TFLite.
struct litert {
  static constexpr capabilities table{
      .name = "LiteRT",
      .format = {.identifier = "TFL3", .version = 3},
      .kernels = detail::kernel_table::column<&detail::kernel_table::row::litert>,
      .interface = detail::kernel_table::litert_types,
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
      .weights = {.float16 = true, .int4 = true, .dynamic_range = true, .int4_blocks = true},
      .resizes_to_any_size = true,
  };
};

}
