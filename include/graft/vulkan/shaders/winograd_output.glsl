// From 36 points to 4x4 pixels.
// @uses winograd_tiles
// @param bias_of

vec4[4] transform(vec4 x[6]) {
  vec4 even_a = x[1] + x[2], odd_a = x[1] - x[2], even_b = x[3] + x[4], odd_b = x[3] - x[4];
  return vec4[4](x[0] + even_a + even_b, A * odd_a + B * odd_b, A * A * even_a + B * B * even_b,
                 A * A * A * odd_a + B * B * B * odd_b + x[5]);
}

void run(int id) {
  Tile tile = tile_of(id);
  vec4 columns[6][4], line[6], y[4][4], bias = bias_of(0, tile.quad);
  UNROLL(c, 6) {
    UNROLL(r, 6) line[r] = read_x(6 * r + c, tile.image, tile.number, tile.quad);
    columns[c] = transform(line);
  }
  UNROLL(r, 4) {
    UNROLL(c, 6) line[c] = columns[c][r];
    y[r] = transform(line);
  }
  // The rows move up in turn, so that what is fused into write_y is compiled four times and not 16.
  int top = 4 * tile.at.y, left = 4 * tile.at.z;
  [[dont_unroll]] for (int row = top; row < min(top + 4, INPUT.y); ++row) {
    UNROLL(c, 4) if (left + c < INPUT.z)
      write_y(0, tile.image, row * INPUT.z + left + c, tile.quad, y[0][c] + bias);
    UNROLL(r, 3) y[r] = y[r + 1];
  }
}
