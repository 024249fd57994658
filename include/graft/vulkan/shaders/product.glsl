// The tiled product. A row is a pixel of an image, and a column an output channel.
// @uses product_input compensated_sum
// @param TILE_ROWS TILE_BLOCKS DEPTH SHUFFLES: The tile. A block is four columns.
// @param GROUPS BLOCKS COLUMN_TILES VEC4S: VEC4S is the number of inputs, in fours.
// @param SUBGROUP SUBGROUPS: How many invocations read the same weights, and how many such sets.
// @param IS_ONE_VEC4 VEC4_WIDTH: Whether there are at most four inputs, and then how many.
// @param IS_RAGGED TAP_LOOP COMPENSATES read_w: IS_RAGGED says that DEPTH does not divide VEC4S.

// An invocation keeps TILE_ROWS rows by 4 * TILE_BLOCKS columns in registers. Its rows lie SUBGROUP
// apart, so that the invocations of a subgroup read and write neighbouring pixels.
// The sums are scalars: given vectors, LLVM puts off each sum until its neighbours' are due, and
// runs out of registers.
SCALAR sum[TILE_ROWS][4 * TILE_BLOCKS];

// A step takes DEPTH quads of inputs. Only the first `count` exist in the last of a ragged loop.
#define OR_NOTHING(u, count, quad) mix(quad, VEC4(0), bvec4(IS_RAGGED == 1 && u >= count))
#define WITHIN(u, count) (IS_RAGGED == 1 ? min(u, count - 1) : u)

VEC4 weights_at(int group, int block, int column, int depth, int u, int count) {
  VEC4 w = read_w(group, min(block, BLOCKS - 1), depth + WITHIN(u, count), column, 0) - WEIGHT_ZERO;
  return OR_NOTHING(u, count, w);
}

void accumulate(VEC4 x[DEPTH][TILE_ROWS], int group, int first_block, int depth, int count) {
  VEC4 w[DEPTH];
#if SHUFFLES
  // Each of eight invocations fetches one column's weights, and all of them use it.
  int lane = int(gl_SubgroupInvocationID);
  UNROLL(pair, TILE_BLOCKS / 2) {
    int block = first_block + 2 * pair + (lane >> 2);
    UNROLL(u, DEPTH) w[u] = weights_at(group, block, lane & 3, depth, u, count);
    UNROLL(n, 8) UNROLL(u, DEPTH) UNROLL(c, VEC4_WIDTH) {
      SCALAR weight = subgroupShuffle(w[u][c], n);
      UNROLL(m, TILE_ROWS) sum[m][8 * pair + n] += x[u][m][c] * weight;
    }
  }
#else
  UNROLL(b, TILE_BLOCKS) UNROLL(n, 4) {
    UNROLL(u, DEPTH) w[u] = weights_at(group, first_block + b, n, depth, u, count);
    UNROLL(u, DEPTH) UNROLL(c, VEC4_WIDTH) UNROLL(m, TILE_ROWS)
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
  int subgroup = int(uint(id) / uint(SUBGROUP));
  ivec3 place = coordinates(subgroup, ivec3(GROUPS, COLUMN_TILES, SUBGROUPS));
  int group = place.x, first_block = place.y * TILE_BLOCKS;
  int first_row = (place.z * TILE_ROWS - subgroup) * SUBGROUP + id;
  Row row[TILE_ROWS];
  UNROLL(m, TILE_ROWS) {
    row[m] = row_at(first_row + m * SUBGROUP);
    UNROLL(n, 4 * TILE_BLOCKS) sum[m][n] = SCALAR(0);
  }

#if COMPENSATES
  EACH_SUM total[m][n] = lost[m][n] = 0.0;
#endif

  VEC4 x[DEPTH][TILE_ROWS];
#if IS_ONE_VEC4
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
    [[dont_unroll]] for (int quad = 0; quad < VEC4S; quad += DEPTH) {
      int count = VEC4S - quad;
      UNROLL(m, TILE_ROWS) UNROLL(u, DEPTH) {
        VEC4 fetched = input_at(group, row[m].image, source[m], quad + WITHIN(u, count));
        x[u][m] = OR_NOTHING(u, count, fetched);
      }
      accumulate(x, group, first_block, tap * VEC4S + quad, count);
      carry();
    }
  }
#endif
#if COMPENSATES
  sum = total;
#endif
  UNROLL(b, TILE_BLOCKS) {
    VEC4 bias = bias_of(group, min(first_block + b, BLOCKS - 1));
    UNROLL(m, TILE_ROWS) UNROLL(n, 4) sum[m][4 * b + n] += bias[n];
  }

  // The rows move up in turn, so that what is fused into write_y is compiled once and not per row.
  [[dont_unroll]] for (int i = first_row; i < min(ROWS, first_row + TILE_ROWS * SUBGROUP); i += SUBGROUP) {
    Row to = row_at(i);
    UNROLL(b, TILE_BLOCKS) {
      VEC4 y;
      UNROLL(n, 4) y[n] = sum[0][4 * b + n];
      if (first_block + b < BLOCKS) write_y(group, to.image, to.pixel, first_block + b, bounded(y));
    }
    UNROLL(m, TILE_ROWS - 1) sum[m] = sum[m + 1];
  }
}
