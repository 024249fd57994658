// The tiled product behind linear layers and convolutions. A row is a pixel of an image, and a
// column an output channel.
#pragma once
#include <graft/vulkan/kernels/long_sums.hpp>
#include <graft/vulkan/kernels/tiles.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// Groups, blocks, quads of inputs over all taps, columns, and inputs.
inline dimensions pack_extents(const product_shape& shape) {
  return {shape.groups, ceil_div(shape.outputs, 4), shape.taps * ceil_div(shape.inputs, 4), 4, 4};
}

/// Defines `read_w`.
inline void read_matrix(kernel& k, const kernel::tensor_ref& pack, const product_shape& shape) {
  k.reader("read_w", pack,
           ending_in_quads(
               row_major({"group", "block", "depth", "column", "quad"}, pack_extents(shape))));
}

/// Null unless the weights lie in memory with this dtype, several to a word.
inline const glsl::place* narrow_weights(const launch_context& work, dtype element) {
  const glsl::place* pack = work.scope().place_of(work.operand(1));
  return pack != nullptr && pack->shares_words() && pack->element == element ? pack : nullptr;
}

/// Each of these defines `take_step`, and says whether it could.
inline bool step_in_halves(kernel& k, const launch_context& work, const product_shape& shape) {
  const glsl::place* pack = narrow_weights(work, dtype::float16);
  if (pack == nullptr || !work.scope().reads_halves(work.node()))
    return false;
  read_matrix(k, glsl::place{pack->buffer, dtype::float32, pack->count, false, 1, true}, shape);
  k.include(shaders::product_step_halves);
  return true;
}

inline bool step_in_bytes(kernel& k, const launch_context& work, const product_shape& shape,
                          const zero_points& zeros) {
  const glsl::place* pack = narrow_weights(work, dtype::int8);
  const dtype input = work.operand_type(0).element;
  const std::optional<dtype> wanted = work.target().dot_product_inputs;
  if (!wanted || pack == nullptr || size_of(input) != 1 || zeros[1] != 0 ||
      zeros[0] < lowest_integer(input) || zeros[0] > highest_integer(input))
    return false;
  k.shader().require("GL_EXT_spirv_intrinsics");
  work.scope().method.program().require(gvk::dot_product_feature);
  k.reader("read_bytes", pack->as_words(),
           ending_in_quads(row_major({"group", "block", "depth", "quad"},
                                     tensor::spliced(pack_extents(shape), 4, 1))));
  k.define_flag("IS_SIGNED", wanted == dtype::int8);
  k.define_shareable("BYTE_OFFSET",
                     zeros[0] - lowest_integer(input) - (wanted == dtype::int8 ? 128 : 0));
  k.include(shaders::product_step_bytes);
  return true;
}

inline void step_in_words(kernel& k, const launch_context& work, const product_shape& shape,
                          bool shuffles) {
  // Wider than the layers of any ordinary network, whose speed the second sums would cost.
  constexpr std::int64_t longest_plain_sum = 1 << 15;
  const std::int64_t terms = shape.taps * shape.inputs.range().low;
  const bool compensates =
      terms > longest_plain_sum && needs_compensation(work.result_type().element, terms);
  if (compensates)
    k.include(shaders::compensated_sum);
  read_matrix(k, work.operand(1), shape);
  define_shuffles(k, work, shuffles);
  k.define_flag("COMPENSATES", compensates);
  k.define("VEC4_WIDTH", ceil_div(shape.inputs, 4) == 1 ? shape.inputs.known().value_or(4) : 4);
  k.include(shaders::product_step);
}

inline void dispatch_product(kernel& k, launch_context& work, const product_shape& shape,
                             const zero_points& zeros) {
  const tile_shape chosen = work.fused().choices.tile.value();
  const size_expr quads = ceil_div(shape.inputs, 4);
  const auto [subgroup, subgroup_count] = subgroups_for(work.target(), chosen, shape.rows);
  const size_expr column_tiles = ceil_div(shape.outputs, chosen.columns);
  const size_expr tiles = shape.groups * shape.phases * subgroup_count * column_tiles * subgroup;
  // A very long sum takes deeper steps, to stay within the loop steps that drivers allow.
  const std::int64_t known_quads = quads.known().value_or(0);
  const std::int64_t least_depth = shape.taps * known_quads / (most_loop_steps / 2) + 1;
  const std::int64_t depth = quads == 1 ? chosen.depth : std::max(chosen.depth, least_depth);
  k.include(shaders::product_tile);
  if (chosen.shuffles || !(step_in_halves(k, work, shape) || step_in_bytes(k, work, shape, zeros)))
    step_in_words(k, work, shape, chosen.shuffles);
  k.define("TILE_ROWS", chosen.rows);
  k.define("TILE_BLOCKS", chosen.columns / 4);
  k.define("DEPTH", depth);
  k.define_flag("IS_SPLIT", chosen.splits > 1);
  k.define_shareable("SPLITS", chosen.splits);
  k.define_flag("STEPS_OVER_TAPS", shape.steps_over_taps());
  k.define_flag("IS_RAGGED", !shape.steps_over_taps() && known_quads % depth != 0);
  k.define_text("TAP_LOOP", shape.taps == 1 && chosen.splits == 1 ? "unroll" : "dont_unroll");
  k.define_shareable("BLOCKS", ceil_div(shape.outputs, 4));
  k.define_shareable("SUBGROUP", subgroup);
  k.define_shareable("SUBGROUPS", subgroup_count);
  k.define_shareable("COLUMN_TILES", column_tiles);
  k.define_shareable("GROUPS", shape.groups);
  k.define_shareable("VEC4S", quads);
  if (chosen.splits > 1)
    k.define_shareable("TILES", tiles);
  k.set_work(shape.groups * shape.rows * shape.outputs * shape.taps * shape.inputs);
  // A barrier needs all of a workgroup.
  const std::int64_t unit = chosen.splits > 1 ? work.target().workgroup : 1;
  k.dispatch(shaders::product, ceil_div(tiles * chosen.splits, unit) * unit,
             shape.taps * (ceil_div(quads, depth) + 3) + chosen.rows * chosen.splits + 2);
}

}
