// How the invocations of a product work together.
#pragma once
#include <graft/vulkan/kernels/product_ends.hpp>
#include <graft/vulkan/kernels/usual_size.hpp>

#include <algorithm>
#include <cmath>

namespace graft::inline v0::vulkan::detail {

/// The invocations that pass values round by shuffles.
inline constexpr std::int64_t shuffling_lanes = 8;

/// Defines `SHUFFLES`. If it is set, each workgroup is one subgroup.
inline void define_shuffles(kernel& k, const launch_context& work, bool shuffles) {
  k.define_flag("SHUFFLES", shuffles);
  if (!shuffles)
    return;
  k.shader().require("GL_KHR_shader_subgroup_shuffle");
  k.set_workgroup(shuffling_lanes);
  work.scope().method.program().require(gvk::shuffle_feature);
}

/// The invocations of a subgroup take neighbouring rows and the same columns, so the same weights.
struct subgroups {
  size_expr size;
  size_expr count;
};

/// They have the device's size. If that leaves over an eighth idle, one takes all the rows.
inline subgroups subgroups_for(const profile& target, const tile_shape& chosen,
                               const size_expr& rows) {
  const std::int64_t lanes = chosen.shuffles ? shuffling_lanes : target.subgroup;
  const std::int64_t needed = ceil_div(usual_size(rows), chosen.rows).fixed();
  if (chosen.shuffles || (lanes > 1 && 8 * std::int64_t(round_up(needed, lanes)) <= 9 * needed))
    return {lanes, ceil_div(rows, chosen.rows * lanes)};
  return {ceil_div(rows, chosen.rows), 1};
}

}
