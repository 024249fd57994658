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
    write_y(0, row[m].image, row[m].pixel, block, bounded(sum[m] + bias_of(0, block)));
}
)glsl";

inline constexpr std::string_view strip_source = R"glsl(
// An invocation walks down a column with the weights at hand, and fetches each input row once. A
// row adds to PENDING outputs, of which sum[0] is the uppermost and the next to be complete.
#define PENDING ((KERNEL.y + STRIDE.y - 1) / STRIDE.y)

void run(int id) {
  ivec3 place = coordinates(id, ivec3(PLANES, STRIPS, OUTPUT.z));
  int image = IS_ONE_IMAGE == 1 ? 0 : place.x / BLOCKS, block = place.x - image * BLOCKS;
  int first = place.y * STRIP, end = min(first + STRIP, OUTPUT.y);
  QUAD w[TAPS], sum[PENDING], bias = bias_of(0, block);
  UNROLL(tap, TAPS) w[tap] = read_w(block, tap, 0) - WEIGHT_ZERO;
  UNROLL(p, PENDING) sum[p] = QUAD(0);

  [[dont_unroll]] for (int row = first + 1 - PENDING; row < end; ++row) {
    UNROLL(tap, min(STRIDE.y, KERNEL.y) * KERNEL.z) {
      QUAD x = input_at(0, image, source_of(ivec3(0, row + PENDING - 1, place.z), tap), block);
      UNROLL(p, PENDING) {
        int its_tap = tap + (PENDING - 1 - p) * STRIDE.y * KERNEL.z;
        if (its_tap < TAPS) sum[p] += w[its_tap] * x;
      }
    }
    if (row >= first) write_y(0, image, row * OUTPUT.z + place.z, block, bounded(sum[0] + bias));
    UNROLL(p, PENDING - 1) sum[p] = sum[p + 1];
    sum[PENDING - 1] = QUAD(0);
  }
}
)glsl";

/// Whether rows of the input can be shared down a column, with all weights in registers.
inline bool walks_strips(const run_conv_op& op) {
  constexpr std::int64_t most_taps = 25;
  return op.is_depthwise() && !op.transposed && op.kernel().size() == 2 && op.kernel()[0] > 1 &&
         op.conv.dilation[0] == 1 && op.taps() <= most_taps;
}

inline void read_filters(kernel& k, job& work, const product_shape& shape) {
  const dimensions extents{ceil_div(shape.outputs, 4), shape.taps, 4};
  k.reader("read_w", work.operand(1),
           ending_in_quads(row_major({"block", "tap", "quad"}, extents)));
}

inline void dispatch_strips(kernel& k, job& work, const product_shape& shape) {
  const tensor_type& y = work.result_type();
  const std::int64_t longest = work.target().strip;
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const size_expr strips = ceil_div(y.size(2), longest);
  read_filters(k, work, shape);
  k.define_loose("BLOCKS", blocks);
  k.define_loose("PLANES", y.size(0) * blocks);
  k.define_loose("STRIPS", strips);
  k.define_loose("STRIP", y.size(2).is_static() ? ceil_div(y.size(2), strips) : longest);
  k.dispatch(strip_source, y.size(0) * blocks * strips * y.size(3), longest + shape.taps);
}

inline void dispatch_depthwise(kernel& k, job& work, const product_shape& shape) {
  constexpr std::int64_t tile_rows = 4;
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const size_expr row_tiles = ceil_div(shape.rows, tile_rows);
  read_filters(k, work, shape);
  k.define("TILE_ROWS", tile_rows);
  k.define_loose("ROW_TILES", row_tiles);
  k.dispatch(depthwise_source, blocks * row_tiles, shape.taps);
}

}
