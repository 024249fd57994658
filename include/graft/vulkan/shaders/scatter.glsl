// One piece of a scatter, or of a write without indices, into a tensor that holds the old elements.
// @param LENGTH PIECE EXTENT: Of a line of indices, of one dispatch's share, and of the target's line.
// @param START IS_INDEXED write_y: START is the position of the first element that may be written.
// @param COMBINES SAVES RESTORES: Whether it saves what it overwrites, or puts that back.
// @optional AS_LONG read_index read_source read_y combine read_saved write_saved

// One invocation makes all the writes to a line, in order, so the result needs no atomics.
void run(int line) {
  for (int turn = iteration * PIECE; turn < min(LENGTH, (iteration + 1) * PIECE); ++turn) {
    int i = RESTORES == 1 ? LENGTH - 1 - turn : turn, to = 0;
#if IS_INDEXED
    to = checked_position(AS_LONG(read_index(line, i)), EXTENT);
#endif
#if SAVES
    write_saved(line, i, read_y(START, line, to));
#endif
#if RESTORES
    write_y(START, line, to, read_saved(line, i));
#elif COMBINES
    write_y(START, line, to, combine(read_y(START, line, to), read_source(line, i)));
#else
    write_y(START, line, to, read_source(line, i));
#endif
  }
}
