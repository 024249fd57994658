// The tiled product behind linear layers and convolutions. A row is a pixel of an image, and a
// column an output channel.
#pragma once
#include <graft/vulkan/kernels/product_ends.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view product_source = R"glsl(
// An invocation keeps TILE_ROWS rows by 4 * TILE_BLOCKS columns in registers. Its rows lie
// ROW_TILES apart, so that neighbouring invocations read and write neighbouring pixels.
QUAD sum[TILE_ROWS][TILE_BLOCKS];

void accumulate(QUAD x[TILE_ROWS], int group, int first_block, int depth) {
#if SHUFFLES
  // Each of eight invocations fetches one column's weights, and all of them use it.
  int lane = int(gl_SubgroupInvocationID);
  UNROLL(pair, TILE_BLOCKS / 2) {
    int block = min(first_block + 2 * pair + (lane >> 2), BLOCKS - 1);
    QUAD mine = read_w(group, block, depth, lane & 3, 0) - WEIGHT_ZERO;
    UNROLL(n, 8) UNROLL(c, 4) {
      SCALAR w = subgroupShuffle(mine[c], n);
      UNROLL(m, TILE_ROWS) sum[m][2 * pair + n / 4][n % 4] += x[m][c] * w;
    }
  }
#else
  UNROLL(b, TILE_BLOCKS) UNROLL(n, 4) {
    QUAD w = read_w(group, min(first_block + b, BLOCKS - 1), depth, n, 0) - WEIGHT_ZERO;
    UNROLL(c, 4) UNROLL(m, TILE_ROWS) sum[m][b][n] += x[m][c] * w[c];
  }
#endif
}

void run(int id) {
  int first_row = id % ROW_TILES, first_block = id / ROW_TILES % COLUMN_TILES * TILE_BLOCKS;
  int group = GROUPS == 1 ? 0 : id / ROW_TILES / COLUMN_TILES;
  Row row[TILE_ROWS];
  UNROLL(m, TILE_ROWS) {
    row[m] = row_at(first_row + m * ROW_TILES);
    UNROLL(b, TILE_BLOCKS) sum[m][b] = QUAD(0);
  }

  [[TAP_LOOP]] for (int tap = 0; tap < TAPS; ++tap) {
    int source[TILE_ROWS];
    UNROLL(m, TILE_ROWS) source[m] = source_of(row[m].at, tap);
    [[QUAD_LOOP]] for (int first = 0; first < QUADS; first += DEPTH) UNROLL(u, DEPTH) {
      if (QUADS % DEPTH != 0 && first + u >= QUADS) continue;
      QUAD x[TILE_ROWS];
      UNROLL(m, TILE_ROWS) x[m] = input_at(group, row[m].image, source[m], first + u);
      accumulate(x, group, first_block, tap * QUADS + first + u);
    }
  }

  // The rows move up in turn, so that what is fused into write_y is compiled once and not per row.
  [[dont_unroll]] for (int i = first_row; i < ROWS; i += ROW_TILES) {
    Row to = row_at(i);
    UNROLL(b, TILE_BLOCKS) {
      int block = first_block + b;
      if (BLOCKS % TILE_BLOCKS == 0 || block < BLOCKS)
        write_y(group, to.image, to.pixel, block, finish(sum[0][b], group, block));
    }
    UNROLL(m, TILE_ROWS - 1) sum[m] = sum[m + 1];
  }
}
)glsl";

/// The tile that takes the least time, counting the rows and columns that it computes in vain.
inline tile best_tile(const profile& target, const product_shape& shape, dtype element) {
  constexpr std::int64_t usual_dynamic_size = 128;
  const auto usual = [&](const size_expr& size) {
    return std::max<std::int64_t>(
        size.known().value_or(std::min(size.range().high, usual_dynamic_size)), 1);
  };
  const auto time = [&](const tile& t) {
    if (t.shuffles && element == dtype::float64)
      return HUGE_VAL;
    const std::uint64_t rows = round_up(usual(shape.rows), t.rows * (t.shuffles ? 8 : 1));
    const double depth = double(usual(shape.groups) * shape.taps) * double(usual(shape.inputs));
    return t.cost * double(rows) * double(round_up(usual(shape.outputs), t.columns)) * depth +
           target.start_up_cost * double(t.rows * t.columns);
  };
  return *std::min_element(target.tiles.begin(), target.tiles.end(),
                           [&](const tile& a, const tile& b) { return time(a) < time(b); });
}

/// Defines `read_w` and `BLOCKS`. `depth` counts the quads of inputs over all taps.
inline void read_matrix(kernel& k, const job& work, const product_shape& shape) {
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const dimensions extents{shape.groups, blocks, shape.taps * ceil_div(shape.inputs, 4), 4, 4};
  k.reader("read_w", work.operand(1),
           ending_in_quads(row_major({"group", "block", "depth", "column", "quad"}, extents)));
  k.define("BLOCKS", blocks);
}

inline void dispatch_product(kernel& k, job& work, const product_shape& shape) {
  const tile chosen = best_tile(work.target(), shape, work.result_type().element);
  const size_expr quads = ceil_div(shape.inputs, 4);
  const std::int64_t lanes = chosen.shuffles ? 8 : 1;
  const size_expr row_tiles = ceil_div(shape.rows, chosen.rows * lanes) * lanes;
  const size_expr column_tiles = ceil_div(shape.outputs, chosen.columns);
  const std::int64_t depth =
      shape.taps * quads.known().value_or(0) / (gvk::most_loop_steps / 2) + 1;
  if (chosen.shuffles) {
    k.shader().require("GL_KHR_shader_subgroup_shuffle");
    k.set_workgroup(lanes);
    work.scope().method.program().require(gvk::shuffle_feature);
  }
  read_matrix(k, work, shape);
  k.define_flag("SHUFFLES", chosen.shuffles);
  k.define("TILE_ROWS", chosen.rows);
  k.define("TILE_BLOCKS", chosen.columns / 4);
  k.define("ROW_TILES", row_tiles);
  k.define("COLUMN_TILES", column_tiles);
  k.define("GROUPS", shape.groups);
  k.define("QUADS", quads);
  k.define("DEPTH", depth);
  k.define_text("TAP_LOOP", shape.taps == 1 ? "unroll" : "dont_unroll");
  k.define_text("QUAD_LOOP", quads == 1 ? "unroll" : "dont_unroll");
  k.dispatch(product_source, shape.groups * column_tiles * row_tiles,
             shape.taps * (ceil_div(quads, depth) + 2) + chosen.rows + 2);
}

}
