// Convolutions in which each channel has one filter of its own.
#pragma once
#include <graft/vulkan/kernels/product_ends.hpp>

namespace graft::inline v0::vulkan::detail {

/// Whether rows of the input can be shared down a column, with all weights in registers.
inline bool walks_strips(const run_conv_op& op) {
  constexpr std::int64_t most_taps = 25;
  return op.is_depthwise() && !op.transposed && op.kernel().size() == 2 && op.kernel()[0] > 1 &&
         op.conv.dilation[0] == 1 && op.taps() <= most_taps;
}

inline void read_filters(kernel& k, launch_context& work, const product_shape& shape) {
  const dimensions extents{ceil_div(shape.outputs, 4), shape.taps, 4};
  k.reader("read_w", work.operand(1),
           ending_in_quads(row_major({"block", "tap", "quad"}, extents)));
}

inline void dispatch_strips(kernel& k, launch_context& work, const product_shape& shape) {
  const tensor_type& y = work.result_type();
  const std::int64_t longest = work.target().strip;
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const size_expr strips = ceil_div(y.size(2), longest);
  read_filters(k, work, shape);
  k.define_shareable("BLOCKS", blocks);
  k.define_shareable("PLANES", y.size(0) * blocks);
  k.define_shareable("STRIPS", strips);
  k.define_shareable("STRIP", y.size(2).is_static() ? ceil_div(y.size(2), strips) : longest);
  k.dispatch(shaders::depthwise_strips, y.size(0) * blocks * strips * y.size(3),
             longest + shape.taps);
}

inline void dispatch_depthwise(kernel& k, launch_context& work, const product_shape& shape) {
  constexpr std::int64_t tile_rows = 4;
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const size_expr row_tiles = ceil_div(shape.rows, tile_rows);
  read_filters(k, work, shape);
  k.define("TILE_ROWS", tile_rows);
  k.define_shareable("ROW_TILES", row_tiles);
  k.dispatch(shaders::depthwise, blocks * shape.phases * row_tiles, 2 * shape.taps);
}

}
