// A depthwise convolution of any window.
// @uses product_input
// @param TILE_ROWS ROW_TILES read_w

// An invocation makes four channels of TILE_ROWS pixels, which share the fetches of the weights.
void run(int id) {
  int first_row = id % ROW_TILES, block = id / ROW_TILES / PHASES;
  enter_phase(id / ROW_TILES % PHASES);
  Row row[TILE_ROWS];
  VEC4 sum[TILE_ROWS];
  UNROLL(m, TILE_ROWS) {
    row[m] = row_at(first_row + m * ROW_TILES);
    sum[m] = VEC4(0);
  }
  [[dont_unroll]] for (int turn = 0; turn < PHASE_TAPS; ++turn) {
    int tap = tap_of_phase(turn);
    if (PHASES > 1 && tap < 0) continue;
    VEC4 w = read_w(block, tap, 0) - WEIGHT_ZERO;
    UNROLL(m, TILE_ROWS) sum[m] += w * input_at(0, row[m].image, source_of(row[m].at, tap), block);
  }
  UNROLL(m, TILE_ROWS) if (first_row + m * ROW_TILES < ROWS && exists(row[m]))
    write_y(0, row[m].image, row[m].pixel, block, bounded(sum[m] + bias_of(0, block)));
}
