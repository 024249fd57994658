// Reduces each row.
// @uses shared_rows
// @param SCALAR IDENTITY IS_MEAN ADDS_FLOATS combine read_x write_y

void run(int id) {
  SCALAR total = IDENTITY;
#if ADDS_FLOATS
  SUM_MY_PART(SCALAR, total, i, read_x(LINE_OF(id), i))
#else
  FOR_MY_PART(i, total = combine(total, read_x(LINE_OF(id), i)))
#endif
  MERGE_LANES(total, combine)
#if IS_MEAN
  total = quotient(total, SCALAR(LENGTH));
#elif ADDS_FLOATS
  total = hidden(total); // An empty sum times infinity is NaN.
#endif
  if (LANE == 0 && !IS_REPEAT(id)) write_y(LINE_OF(id), total);
}
