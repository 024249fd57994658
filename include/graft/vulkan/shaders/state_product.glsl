// Multiplies a recurrent state by packed weights.
// @param SCALAR VEC4 VEC4S UNITS PRODUCTS read_quad read_w write_state: A unit has PRODUCTS gates.
// @param STEPS REVERSE

#define TIME (REVERSE == 1 ? STEPS - 1 - iteration : iteration)

// A plane's row times the weights of the columns `first`, `first + UNITS` and so on.
SCALAR[PRODUCTS] products(int plane, int row, int first) {
  SCALAR sums[PRODUCTS];
  UNROLL(g, PRODUCTS) sums[g] = 0.0;
  for (int quad = 0; quad < VEC4S; ++quad) {
    VEC4 h = read_quad(plane, row, quad);
    UNROLL(g, PRODUCTS) {
      int column = first + g * UNITS;
      sums[g] += dot(h, read_w(column >> 2, quad, column & 3, 0));
    }
  }
  return sums;
}
