// The steps of a product in float16, of which a GPU multiplies two at once.
// @uses product_tile
// @param read_w

// A float16 sum takes at most 16 terms. Then it moves into the float32 one.
f16vec2 recent[TILE_ROWS][4 * TILE_BLOCKS];
int quads_taken;

void start_steps() {
  EACH_SUM recent[m][n] = f16vec2(0);
  quads_taken = 0;
}

void finish_steps() { EACH_SUM sum[m][n] += float(recent[m][n].x) + float(recent[m][n].y); }

void take_step(VEC4 x[DEPTH][TILE_ROWS], int group, int first_block, int depth, int count) {
  UNROLL(u, DEPTH) UNROLL(n, 4 * TILE_BLOCKS) {
    int block = min(first_block + n / 4, BLOCKS - 1);
    f16vec4 w = f16vec4(OR_NOTHING(u, count, read_w(group, block, depth + WITHIN(u, count), n % 4, 0)));
    UNROLL(m, TILE_ROWS)
      recent[m][n] = fma(f16vec2(x[u][m].xy), w.xy, fma(f16vec2(x[u][m].zw), w.zw, recent[m][n]));
  }
  quads_taken += DEPTH;
  if (quads_taken + DEPTH > 8) {
    finish_steps();
    start_steps();
  }
}
