// One round of a tournament: merges sorted runs of positions, WAYS at a time, and keeps the best.
// @param LENGTH SPAN RUNS: A line has LENGTH elements, and each of its RUNS stands for SPAN of them.
// @param KEPT SLOTS: A run holds its best KEPT positions, and a line's runs take SLOTS.
// @param WAYS NEXT_KEPT SCALAR IS_FIRST IS_LAST precedes read_x
// @optional read_order write_order write_y write_position

int held_by(int run) { return min(KEPT, LENGTH - run * SPAN); }

#if IS_FIRST
#define read_order(line, slot) (slot)
#endif

// How many of a run's elements precede x, which lies at position i.
int rank_in(int line, int run, SCALAR x, int i) {
  int low = 0;
  for (int high = held_by(run); low < high;) {
    int middle = (low + high) >> 1, j = read_order(line, run * KEPT + middle);
    if (precedes(read_x(line, j), j, x, i)) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Each element finds its own place, so no invocation waits for another.
void run(int id) {
  int line = id / SLOTS, slot = id % SLOTS, own = slot / KEPT, rank = slot % KEPT;
  if (rank >= held_by(own)) return;
  int i = read_order(line, slot), merged = own / WAYS, end = min(RUNS, (merged + 1) * WAYS);
  SCALAR x = read_x(line, i);
  for (int other = merged * WAYS; other < end && rank < NEXT_KEPT; ++other)
    if (other != own) rank += rank_in(line, other, x, i);
  if (rank >= NEXT_KEPT) return;
#if IS_LAST
  write_y(line, rank, x);
  write_position(line, rank, to_long(i));
#else
  write_order(line, merged * NEXT_KEPT + rank, i);
#endif
}
