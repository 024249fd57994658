// A layer norm, or unless it CENTERS an RMS norm.
// @uses shared_rows
// @param SCALAR CENTERS EPSILON AFFINE combine read_x write_y

SCALAR squared(SCALAR x) { return x * x; }

void run(int id) {
  int line = LINE_OF(id);
  SCALAR mean = 0.0, squares = 0.0;
#if CENTERS
  // Summing differences from the first element keeps the digits of a line that is far from 0.
  SCALAR first = read_x(line, 0);
  SUM_MY_PART(SCALAR, mean, i, read_x(line, i) - first)
  MERGE_LANES(mean, combine)
  mean = first + quotient(mean, SCALAR(LENGTH));
#endif
  SUM_MY_PART(SCALAR, squares, i, squared(read_x(line, i) - mean))
  MERGE_LANES(squares, combine)
  if (IS_REPEAT(id)) return;
  SCALAR scale = quotient(SCALAR(1), square_root(quotient(squares, SCALAR(LENGTH)) + EPSILON));
  FOR_MY_PART(i, write_y(line, i, AFFINE((read_x(line, i) - mean) * scale, i)))
}
