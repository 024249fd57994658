// The steps of a product in 32 or 64 bits.
// @uses product_tile compensated_sum
// @param SHUFFLES COMPENSATES read_w
// @param VEC4_WIDTH: The number of inputs if there are at most four, and else 4.

VEC4 weights_at(int group, int block, int column, int depth, int u, int count) {
  VEC4 w = read_w(group, min(block, BLOCKS - 1), depth + WITHIN(u, count), column, 0) - WEIGHT_ZERO;
  return OR_NOTHING(u, count, w);
}

#if COMPENSATES
SCALAR total[TILE_ROWS][4 * TILE_BLOCKS], lost[TILE_ROWS][4 * TILE_BLOCKS];

void start_steps() { EACH_SUM total[m][n] = lost[m][n] = 0.0; }
void finish_steps() { sum = total; }
#else
void start_steps() {}
void finish_steps() {}
#endif

void take_step(VEC4 x[DEPTH][TILE_ROWS], int group, int first_block, int depth, int count) {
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
#if COMPENSATES
  EACH_SUM {
    ACCUMULATE(float, total[m][n], lost[m][n], sum[m][n]);
    sum[m][n] = 0.0;
  }
#endif
}
