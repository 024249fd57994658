// The tiled product behind linear layers and convolutions. A row is a pixel of an image, and a
// column an output channel.
#pragma once
#include <graft/vulkan/kernels/long_sums.hpp>
#include <graft/vulkan/kernels/tiles.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// Defines `read_w` and `BLOCKS`. `depth` counts the quads of inputs over all taps.
inline void read_matrix(kernel& k, const launch_context& work, const product_shape& shape) {
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const dimensions extents{shape.groups, blocks, shape.taps * ceil_div(shape.inputs, 4), 4, 4};
  k.reader("read_w", work.operand(1),
           ending_in_quads(row_major({"group", "block", "depth", "column", "quad"}, extents)));
  k.define_shareable("BLOCKS", blocks);
}

inline void dispatch_product(kernel& k, launch_context& work, const product_shape& shape) {
  const tile_shape chosen = work.fused().choices.tile.value();
  const size_expr quads = ceil_div(shape.inputs, 4);
  const auto [subgroup, subgroup_count] = subgroups_for(work.target(), chosen, shape.rows);
  const size_expr column_tiles = ceil_div(shape.outputs, chosen.columns);
  // A very long sum takes deeper steps, to stay within the loop steps that drivers allow.
  const std::int64_t known_quads = quads.known().value_or(0);
  const std::int64_t least_depth = shape.taps * known_quads / (most_loop_steps / 2) + 1;
  const std::int64_t depth = quads == 1 ? chosen.depth : std::max(chosen.depth, least_depth);
  read_matrix(k, work, shape);
  define_shuffles(k, work, chosen.shuffles);
  // Wider than the layers of any ordinary network, whose speed the second sums would cost.
  constexpr std::int64_t longest_plain_sum = 1 << 15;
  const std::int64_t terms = shape.taps * shape.inputs.range().low;
  const bool compensates =
      terms > longest_plain_sum && needs_compensation(work.result_type().element, terms);
  if (compensates)
    k.include(shaders::compensated_sum);
  k.define_flag("COMPENSATES", compensates);
  k.define("TILE_ROWS", chosen.rows);
  k.define("TILE_BLOCKS", chosen.columns / 4);
  k.define("DEPTH", depth);
  k.define("VEC4_WIDTH", quads == 1 ? shape.inputs.known().value_or(4) : 4);
  k.define_flag("IS_ONE_VEC4", quads == 1);
  k.define_flag("IS_RAGGED", quads != 1 && known_quads % depth != 0);
  k.define_text("TAP_LOOP", shape.taps == 1 ? "unroll" : "dont_unroll");
  k.define_shareable("SUBGROUP", subgroup);
  k.define_shareable("SUBGROUPS", subgroup_count);
  k.define_shareable("COLUMN_TILES", column_tiles);
  k.define_shareable("GROUPS", shape.groups);
  k.define_shareable("VEC4S", quads);
  k.dispatch(shaders::product, shape.groups * subgroup_count * column_tiles * subgroup,
             shape.taps * (ceil_div(quads, depth) + 2) + chosen.rows + 2);
}

}
