// LiteRT with its GPU accelerator, as measured on version 2.4.1.
#pragma once
#include <graft/circle/profiles/litert.hpp>

namespace graft::inline v0::circle {

namespace detail::litert_table {

/// A RESHAPE of more axes is left only at an input or an output.
inline constexpr auto gpu_kernels = [] {
  auto all = kernel_table::column<&kernel_table::row::litert>;
  for (kernel& entry : all)
    if (entry.code != builtin::reshape && entry.code != builtin::shape)
      entry.rank = std::min<std::uint8_t>(entry.rank, 4);
  return all;
}();

} // namespace detail::litert_table

/// The forms that the GPU accelerator takes. It leaves any other operator to the CPU, so a file is
/// as right as one for `litert`.
struct litert_gpu {
  static constexpr capabilities table = [] {
    capabilities gpu = litert::table;
    gpu.kernels = detail::litert_table::gpu_kernels;
    gpu.delegates_to_gpu = true;
    return gpu;
  }();
};

}
