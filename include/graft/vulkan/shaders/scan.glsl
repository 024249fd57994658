// One piece of the running totals of each line.
// @uses compensated_sum
// @param LENGTH PIECE: Of a line, and of one dispatch's share.
// @param SCALAR IDENTITY COMPENSATES combine read_x read_y write_y

void run(int line) {
  int first = iteration * PIECE;
  SCALAR total = first == 0 ? IDENTITY : read_y(line, first - 1), lost = IDENTITY;
  for (int i = first; i < min(LENGTH, first + PIECE); ++i) {
#if COMPENSATES
    ACCUMULATE(float, total, lost, read_x(line, i));
#else
    total = combine(total, read_x(line, i));
#endif
    write_y(line, i, total);
  }
}
