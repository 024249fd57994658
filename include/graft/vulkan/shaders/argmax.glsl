// The position of the best element of each row.
// @uses shared_rows
// @param SCALAR precedes read_x write_y

#undef EXCHANGED
#define EXCHANGED(mine, lanes) Candidate(subgroupShuffleXor(mine.x, lanes), subgroupShuffleXor(mine.i, lanes))

Candidate better(Candidate a, Candidate b) {
  if (precedes(b.x, b.i, a.x, a.i)) return b;
  return a;
}

void run(int id) {
  Candidate best = Candidate(read_x(LINE_OF(id), 0), 0);
  FOR_MY_PART(i, best = better(best, Candidate(read_x(LINE_OF(id), i), i)))
  MERGE_LANES(best, better)
  if (LANE == 0 && !IS_REPEAT(id)) write_y(LINE_OF(id), to_long(best.i));
}
