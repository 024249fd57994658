// Joins what several teams have made of one query's keys.
// @param SCALAR VEC4 QUERIES SPLITS VALUE_VEC4S LOWEST write_y
// @param read_part: A team's sums, and in one more quad its top score and its total weight.

void run(int id) {
  int row = id / VALUE_VEC4S, quad = id % VALUE_VEC4S;
  SCALAR top = LOWEST, total = 0.0;
  for (int split = 0; split < SPLITS; ++split) top = maximum(top, read_part(row, split, VALUE_VEC4S).x);
  VEC4 sum = VEC4(0);
  for (int split = 0; split < SPLITS; ++split) {
    VEC4 scale = read_part(row, split, VALUE_VEC4S);
    SCALAR kept = exponential(scale.x - top);
    total += kept * scale.y;
    sum += kept * read_part(row, split, quad);
  }
  write_y(row / QUERIES, row % QUERIES, quad, total == 0.0 ? VEC4(0) : sum / total);
}
