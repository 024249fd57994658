// The softmax of each row, or its logarithm.
// @uses shared_rows
// @param SCALAR IS_LOG IS_SAFE combine read_x write_y

void run(int id) {
  int line = LINE_OF(id);
  SCALAR top = -infinity(), total = 0.0;
  FOR_MY_PART(i, top = maximum(top, read_x(line, i)))
  MERGE_LANES(top, maximum)
  SUM_MY_PART(SCALAR, total, i, exponential(read_x(line, i) - top))
  MERGE_LANES(total, combine)
  if (IS_REPEAT(id)) return;
#if IS_LOG
  SCALAR shift = logarithm(total);
  FOR_MY_PART(i, write_y(line, i, read_x(line, i) - top - shift))
#else
  bool is_empty = IS_SAFE == 1 && top == -infinity();
  FOR_MY_PART(i, write_y(line, i, is_empty ? 0.0 : quotient(exponential(read_x(line, i) - top), total)))
#endif
}
