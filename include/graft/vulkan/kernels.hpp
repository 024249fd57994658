// The kernels for every operator that the default pipeline leaves.
#pragma once
#include <graft/vulkan/kernels/affine.hpp>
#include <graft/vulkan/kernels/attention.hpp>
#include <graft/vulkan/kernels/control.hpp>
#include <graft/vulkan/kernels/conv.hpp>
#include <graft/vulkan/kernels/elementwise.hpp>
#include <graft/vulkan/kernels/indexing.hpp>
#include <graft/vulkan/kernels/linear.hpp>
#include <graft/vulkan/kernels/movement.hpp>
#include <graft/vulkan/kernels/ordering.hpp>
#include <graft/vulkan/kernels/packed_weights.hpp>
#include <graft/vulkan/kernels/pool.hpp>
#include <graft/vulkan/kernels/recurrent.hpp>
#include <graft/vulkan/kernels/resize.hpp>
#include <graft/vulkan/kernels/rows.hpp>
#include <graft/vulkan/kernels/scatter.hpp>
#include <graft/vulkan/kernels/winograd.hpp>

namespace graft::inline v0::vulkan {
namespace detail {

using kernel_families =
    kernel_set<affine_kernels, attention_kernels, control_kernels, conv_kernels,
               elementwise_kernels, indexing_kernels, linear_kernels, movement_kernels,
               ordering_kernels, packed_weight_kernels, pool_kernels, recurrent_kernels,
               resize_kernels, row_kernels, scatter_kernels, winograd_kernels>;

}

/// The kernels for every operator that the default pipeline leaves.
struct standard_kernels {
  static void add_to(kernel_table& table) {
    kernel_table ours;
    detail::kernel_families::add_to(ours);
    for (const auto& [name, entry] : ours)
      (table[name] = entry).names_its_library = true;
  }
};

}
