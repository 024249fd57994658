// Convolutions in which each channel has one filter of its own.
#pragma once
#include <graft/vulkan/kernels/product_ends.hpp>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view depthwise_source = R"glsl(
// An invocation makes four channels of TILE_ROWS pixels, which share the fetches of the weights.
void run(int id) {
  int first_row = id % ROW_TILES, block = id / ROW_TILES;
  Row row[TILE_ROWS];
  QUAD sum[TILE_ROWS];
  UNROLL(m, TILE_ROWS) {
    row[m] = row_at(first_row + m * ROW_TILES);
    sum[m] = QUAD(0);
  }
  [[dont_unroll]] for (int tap = 0; tap < TAPS; ++tap) {
    QUAD w = read_w(block, tap, 0) - WEIGHT_ZERO;
    UNROLL(m, TILE_ROWS) sum[m] += w * input_at(0, row[m].image, source_of(row[m].at, tap), block);
  }
  UNROLL(m, TILE_ROWS) if (first_row + m * ROW_TILES < ROWS)
    write_y(0, row[m].image, row[m].pixel, block, finish(sum[m], 0, block));
}
)glsl";

inline void dispatch_depthwise(kernel& k, job& work, const product_shape& shape) {
  constexpr std::int64_t tile_rows = 4;
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const size_expr row_tiles = ceil_div(shape.rows, tile_rows);
  k.reader("read_w", work.operand(1),
           ending_in_quads(row_major({"block", "tap", "quad"}, {blocks, shape.taps, 4})));
  k.define("TILE_ROWS", tile_rows);
  k.define("ROW_TILES", row_tiles);
  k.dispatch(depthwise_source, blocks * row_tiles, shape.taps);
}

}
