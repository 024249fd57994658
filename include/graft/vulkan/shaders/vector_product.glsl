// A matrix times one vector.
// @uses product_input shared_rows
// @param BLOCKS read_w: The fours of outputs.

// A line is four outputs. Its lanes take neighbouring blocks of weights.
VEC4 add(VEC4 a, VEC4 b) { return a + b; }

VEC4 product(int group, int block, int quad) {
  VEC4 x = input_at(group, 0, 0, quad), y;
  UNROLL(n, 4) {
    VEC4 terms = x * (read_w(group, block, quad, n, 0) - WEIGHT_ZERO);
    y[n] = terms.x + terms.y + terms.z + terms.w;
  }
  return y;
}

void run(int id) {
  int group = LINE_OF(id) / BLOCKS, block = LINE_OF(id) % BLOCKS;
  VEC4 total = VEC4(0);
  SUM_MY_PART(VEC4, total, quad, product(group, block, quad))
  MERGE_LANES(total, add)
  if (LANE == 0 && !IS_REPEAT(id))
    write_y(group, 0, 0, block, bounded(total + bias_of(group, block)));
}
