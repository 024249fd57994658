// Chooses the part of a product that one invocation takes, and how invocations work together.
#pragma once
#include <graft/vulkan/kernels/product_ends.hpp>
#include <graft/vulkan/kernels/usual_size.hpp>

#include <algorithm>
#include <cmath>

namespace graft::inline v0::vulkan::detail {

/// The invocations that pass values round by shuffles.
inline constexpr std::int64_t shuffling_lanes = 8;

/// Defines `SHUFFLES`. If it is set, each workgroup is one subgroup.
inline void define_shuffles(kernel& k, const job& work, bool shuffles) {
  k.define_flag("SHUFFLES", shuffles);
  if (!shuffles)
    return;
  k.shader().require("GL_KHR_shader_subgroup_shuffle");
  k.set_workgroup(shuffling_lanes);
  work.scope().method.program().require(gvk::shuffle_feature);
}

/// The tile with the greatest depth, up to its own, that divides the product's. An image of few
/// channels has one quad of them, so there the depth runs along the taps, and may span 7.
inline tile fitted(tile t, const product_shape& shape) {
  const std::int64_t quads = ceil_div(shape.inputs, 4).known().value_or(0);
  const std::int64_t steps = quads == 1 ? shape.taps : std::max<std::int64_t>(quads, 1);
  t.depth = quads == 1 && t.depth > 1 ? 7 : t.depth;
  while (steps % t.depth != 0)
    --t.depth;
  return t;
}

/// The tile that takes the least time, counting the rows and columns that it computes in vain, and
/// the compiling of a shader that the program does not have yet.
inline tile best_tile(kernel& k, job& work, const product_shape& shape) {
  constexpr double sums_that_double_it = 3000;
  const profile& target = work.target();
  std::vector<tile>& used = work.scope().method.program().tiles[k.shader().outline_so_far()];
  const auto time = [&](const tile& whole) {
    const tile t = fitted(whole, shape);
    if (t.shuffles && work.result_type().element == dtype::float64)
      return HUGE_VAL;
    const auto rows = round_up(usual_size(shape.rows), t.rows * (t.shuffles ? shuffling_lanes : 1));
    const auto columns = round_up(usual_size(shape.outputs), t.columns);
    const double sums = double(usual_size(shape.groups)) * double(rows) * double(columns);
    const bool is_new = std::ranges::find(used, t) == used.end();
    const double size = double(t.rows * t.columns * (t.depth + 1)) / sums_that_double_it;
    return t.cost * sums * double(shape.taps) * double(usual_size(shape.inputs)) +
           (is_new ? target.start_up_cost * (1 + size) : 0);
  };
  const tile best = fitted(*std::ranges::min_element(target.tiles, {}, time), shape);
  if (std::ranges::find(used, best) == used.end())
    used.push_back(best);
  return best;
}

/// The invocations of a team take neighbouring rows and the same columns, so the same weights.
struct teams {
  size_expr size;
  size_expr count;
};

/// A team is a subgroup. If that leaves over an eighth idle, one team takes all the rows.
inline teams teams_for(const profile& target, const tile& chosen, const size_expr& rows) {
  const std::int64_t lanes = chosen.shuffles ? shuffling_lanes : target.subgroup;
  const std::int64_t needed = ceil_div(usual_size(rows), chosen.rows).fixed();
  if (chosen.shuffles || (lanes > 1 && 8 * std::int64_t(round_up(needed, lanes)) <= 9 * needed))
    return {lanes, ceil_div(rows, chosen.rows * lanes)};
  return {ceil_div(rows, chosen.rows), 1};
}

}
