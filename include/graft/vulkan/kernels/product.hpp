// The tiled product behind linear layers and convolutions. A row is a pixel of an image, and a
// column an output channel.
#pragma once
#include <graft/vulkan/kernels/long_sums.hpp>
#include <graft/vulkan/kernels/tiles.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view product_source = R"glsl(
// An invocation keeps TILE_ROWS rows by 4 * TILE_BLOCKS columns in registers. Its rows lie TEAM
// apart, so that the invocations of a team read and write neighbouring pixels.
// The sums are scalars: given vectors, LLVM puts off each sum until its neighbours' are due, and
// runs out of registers.
SCALAR sum[TILE_ROWS][4 * TILE_BLOCKS];

// A step takes DEPTH quads of inputs. Only the first `count` exist in the last of a ragged loop.
#define OR_NOTHING(u, count, quad) mix(quad, QUAD(0), bvec4(IS_RAGGED == 1 && u >= count))
#define WITHIN(u, count) (IS_RAGGED == 1 ? min(u, count - 1) : u)

QUAD weights_at(int group, int block, int column, int depth, int u, int count) {
  QUAD w = read_w(group, min(block, BLOCKS - 1), depth + WITHIN(u, count), column, 0) - WEIGHT_ZERO;
  return OR_NOTHING(u, count, w);
}

void accumulate(QUAD x[DEPTH][TILE_ROWS], int group, int first_block, int depth, int count) {
  QUAD w[DEPTH];
#if SHUFFLES
  // Each of eight invocations fetches one column's weights, and all of them use it.
  int lane = int(gl_SubgroupInvocationID);
  UNROLL(pair, TILE_BLOCKS / 2) {
    int block = first_block + 2 * pair + (lane >> 2);
    UNROLL(u, DEPTH) w[u] = weights_at(group, block, lane & 3, depth, u, count);
    UNROLL(n, 8) UNROLL(u, DEPTH) UNROLL(c, QUAD_WIDTH) {
      SCALAR weight = subgroupShuffle(w[u][c], n);
      UNROLL(m, TILE_ROWS) sum[m][8 * pair + n] += x[u][m][c] * weight;
    }
  }
#else
  UNROLL(b, TILE_BLOCKS) UNROLL(n, 4) {
    UNROLL(u, DEPTH) w[u] = weights_at(group, first_block + b, n, depth, u, count);
    UNROLL(u, DEPTH) UNROLL(c, QUAD_WIDTH) UNROLL(m, TILE_ROWS)
      sum[m][4 * b + n] += x[u][m][c] * w[u][c];
  }
#endif
}

#if COMPENSATES
SCALAR total[TILE_ROWS][4 * TILE_BLOCKS], lost[TILE_ROWS][4 * TILE_BLOCKS];
#define EACH_SUM UNROLL(m, TILE_ROWS) UNROLL(n, 4 * TILE_BLOCKS)

// Moves the sums of one step into the totals.
void carry() {
  EACH_SUM {
    ACCUMULATE(float, total[m][n], lost[m][n], sum[m][n]);
    sum[m][n] = 0.0;
  }
}
#else
void carry() {}
#endif

void run(int id) {
  int team = int(uint(id) / uint(TEAM));
  ivec3 place = coordinates(team, ivec3(GROUPS, COLUMN_TILES, TEAMS));
  int group = place.x, first_block = place.y * TILE_BLOCKS;
  int first_row = (place.z * TILE_ROWS - team) * TEAM + id;
  Row row[TILE_ROWS];
  UNROLL(m, TILE_ROWS) {
    row[m] = row_at(first_row + m * TEAM);
    UNROLL(n, 4 * TILE_BLOCKS) sum[m][n] = SCALAR(0);
  }

#if COMPENSATES
  EACH_SUM total[m][n] = lost[m][n] = 0.0;
#endif

  QUAD x[DEPTH][TILE_ROWS];
#if IS_ONE_QUAD
  [[TAP_LOOP]] for (int tap = 0; tap < TAPS; tap += DEPTH) {
    UNROLL(u, DEPTH) UNROLL(m, TILE_ROWS)
      x[u][m] = input_at(group, row[m].image, source_of(row[m].at, tap + u), 0);
    accumulate(x, group, first_block, tap, DEPTH);
    carry();
  }
#else
  [[TAP_LOOP]] for (int tap = 0; tap < TAPS; ++tap) {
    int source[TILE_ROWS];
    UNROLL(m, TILE_ROWS) source[m] = source_of(row[m].at, tap);
    [[dont_unroll]] for (int quad = 0; quad < QUADS; quad += DEPTH) {
      int count = QUADS - quad;
      UNROLL(m, TILE_ROWS) UNROLL(u, DEPTH) {
        QUAD fetched = input_at(group, row[m].image, source[m], quad + WITHIN(u, count));
        x[u][m] = OR_NOTHING(u, count, fetched);
      }
      accumulate(x, group, first_block, tap * QUADS + quad, count);
      carry();
    }
  }
#endif
#if COMPENSATES
  sum = total;
#endif
  UNROLL(b, TILE_BLOCKS) {
    QUAD bias = bias_of(group, min(first_block + b, BLOCKS - 1));
    UNROLL(m, TILE_ROWS) UNROLL(n, 4) sum[m][4 * b + n] += bias[n];
  }

  // The rows move up in turn, so that what is fused into write_y is compiled once and not per row.
  [[dont_unroll]] for (int i = first_row; i < min(ROWS, first_row + TILE_ROWS * TEAM); i += TEAM) {
    Row to = row_at(i);
    UNROLL(b, TILE_BLOCKS) {
      QUAD y;
      UNROLL(n, 4) y[n] = sum[0][4 * b + n];
      if (first_block + b < BLOCKS) write_y(group, to.image, to.pixel, first_block + b, bounded(y));
    }
    UNROLL(m, TILE_ROWS - 1) sum[m] = sum[m + 1];
  }
}
)glsl";

/// Defines `read_w` and `BLOCKS`. `depth` counts the quads of inputs over all taps.
inline void read_matrix(kernel& k, const job& work, const product_shape& shape) {
  const size_expr blocks = ceil_div(shape.outputs, 4);
  const dimensions extents{shape.groups, blocks, shape.taps * ceil_div(shape.inputs, 4), 4, 4};
  k.reader("read_w", work.operand(1),
           ending_in_quads(row_major({"group", "block", "depth", "column", "quad"}, extents)));
  k.define_loose("BLOCKS", blocks);
}

inline void dispatch_product(kernel& k, job& work, const product_shape& shape) {
  const tile chosen = best_tile(k, work, shape);
  const size_expr quads = ceil_div(shape.inputs, 4);
  const auto [team, teams] = teams_for(work.target(), chosen, shape.rows);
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
    k.shader().append(compensated_sum);
  k.define_flag("COMPENSATES", compensates);
  k.define("TILE_ROWS", chosen.rows);
  k.define("TILE_BLOCKS", chosen.columns / 4);
  k.define("DEPTH", depth);
  k.define("QUAD_WIDTH", quads == 1 ? shape.inputs.known().value_or(4) : 4);
  k.define_flag("IS_ONE_QUAD", quads == 1);
  k.define_flag("IS_RAGGED", quads != 1 && known_quads % depth != 0);
  k.define_text("TAP_LOOP", shape.taps == 1 ? "unroll" : "dont_unroll");
  k.define_loose("TEAM", team);
  k.define_loose("TEAMS", teams);
  k.define_loose("COLUMN_TILES", column_tiles);
  k.define_loose("GROUPS", shape.groups);
  k.define_loose("QUADS", quads);
  k.dispatch(product_source, shape.groups * teams * column_tiles * team,
             shape.taps * (ceil_div(quads, depth) + 2) + chosen.rows + 2);
}

}
