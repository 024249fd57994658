// The tiled product. A row is a pixel of an image, and a column an output channel.
// @uses product_tile
// @param GROUPS COLUMN_TILES VEC4S: VEC4S is the number of inputs, in fours.
// @param SUBGROUP SUBGROUPS: How many invocations read the same weights, and how many such sets.
// @param STEPS_OVER_TAPS TAP_LOOP: Whether a step takes several taps, since each has one quad.
// @param SPLITS IS_SPLIT: How many invocations of a workgroup share the sums of one tile.
// @optional TILES: How many tiles there are, if they are shared.

#if IS_SPLIT
#define WORKGROUP_TILES (WORKGROUP / SPLITS)
shared SCALAR shares[TILE_ROWS][4 * TILE_BLOCKS][WORKGROUP];

// The first of the invocations that share a tile gets the whole sums. Says whether this is it.
bool gather_shares() {
  bool is_first = gl_LocalInvocationID.x < WORKGROUP_TILES;
  EACH_SUM shares[m][n][gl_LocalInvocationID.x] = sum[m][n];
  barrier();
  [[dont_unroll]] for (int other = 1; other < (is_first ? SPLITS : 0); ++other)
    EACH_SUM sum[m][n] += shares[m][n][gl_LocalInvocationID.x + other * WORKGROUP_TILES];
  return is_first;
}
#endif

// The rows of a tile lie SUBGROUP apart, so that a subgroup reads and writes neighbouring pixels.
void run(int id) {
#if IS_SPLIT
  int split = int(gl_LocalInvocationID.x / uint(WORKGROUP_TILES));
  int wanted = (int(uint(id) / WORKGROUP) - split) * WORKGROUP_TILES + int(gl_LocalInvocationID.x);
  int tile = min(wanted, TILES - 1);
#else
  int split = 0, tile = id;
#endif
  int subgroup = int(uint(tile) / uint(SUBGROUP));
  ivec3 place = coordinates(subgroup, ivec3(GROUPS * PHASES, COLUMN_TILES, SUBGROUPS));
  int group = place.x / PHASES, first_block = place.y * TILE_BLOCKS;
  int first_row = (place.z * TILE_ROWS - subgroup) * SUBGROUP + tile;
  enter_phase(place.x % PHASES);
  Row row[TILE_ROWS];
  UNROLL(m, TILE_ROWS) row[m] = row_at(first_row + m * SUBGROUP);
  EACH_SUM sum[m][n] = SCALAR(0);
  start_steps();

  VEC4 x[DEPTH][TILE_ROWS];
#if STEPS_OVER_TAPS
  [[TAP_LOOP]] for (int tap = split * DEPTH; tap < TAPS; tap += SPLITS * DEPTH) {
    UNROLL(u, DEPTH) UNROLL(m, TILE_ROWS)
      x[u][m] = input_at(group, row[m].image, source_of(row[m].at, tap + u), 0);
    take_step(x, group, first_block, tap, DEPTH);
  }
#else
  [[TAP_LOOP]] for (int turn = 0; turn < PHASE_TAPS; ++turn) {
    int tap = tap_of_phase(turn), source[TILE_ROWS];
    if (PHASES > 1 && tap < 0) continue;
    UNROLL(m, TILE_ROWS) source[m] = source_of(row[m].at, tap);
    [[dont_unroll]] for (int quad = split * DEPTH; quad < VEC4S; quad += SPLITS * DEPTH) {
      int count = VEC4S - quad;
      UNROLL(m, TILE_ROWS) UNROLL(u, DEPTH) {
        VEC4 fetched = input_at(group, row[m].image, source[m], quad + WITHIN(u, count));
        x[u][m] = OR_NOTHING(u, count, fetched);
      }
      take_step(x, group, first_block, tap * VEC4S + quad, count);
    }
  }
#endif
  finish_steps();
#if IS_SPLIT
  if (!gather_shares() || wanted >= TILES) return;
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
      if (first_block + b < BLOCKS && exists(to))
        write_y(group, to.image, to.pixel, first_block + b, bounded(y));
    }
    UNROLL(m, TILE_ROWS - 1) sum[m] = sum[m + 1];
  }
}
