// From 6x6 pixels to 36 points.
// @uses winograd_tiles

vec4[6] transform(vec4 x[6]) {
  vec4 even_a = x[4] - B * B * x[2], odd_a = A * (x[3] - B * B * x[1]);
  vec4 even_b = x[4] - A * A * x[2], odd_b = B * (x[3] - A * A * x[1]);
  return vec4[6](even_a - A * A * (x[2] - B * B * x[0]), even_a + odd_a, even_a - odd_a,
                 even_b + odd_b, even_b - odd_b, x[5] - B * B * x[3] - A * odd_a);
}

void run(int id) {
  Tile tile = tile_of(id);
  vec4 rows[6][6], line[6];
  UNROLL(r, 6) {
    UNROLL(c, 6) {
      int source = source_of(tile.at, 6 * r + c);
      line[c] = mix(read_x(0, tile.image, max(source, 0), tile.quad), vec4(0), bvec4(source < 0));
    }
    rows[r] = transform(line);
  }
  UNROLL(c, 6) {
    UNROLL(r, 6) line[r] = rows[r][c];
    line = transform(line);
    UNROLL(r, 6) write_y(6 * r + c, tile.image, tile.number, tile.quad, line[r]);
  }
}
