// One piece of a scatter, over a copy of its operand.
// @param LENGTH PIECE EXTENT: Of a line of indices, of one dispatch's share, and of the target's line.
// @param AS_LONG COMBINES read_index read_source write_y
// @optional read_y combine

// One invocation makes all the writes to a line, in order, so the result needs no atomics.
void run(int line) {
  for (int i = iteration * PIECE; i < min(LENGTH, (iteration + 1) * PIECE); ++i) {
    int to = checked_position(AS_LONG(read_index(line, i)), EXTENT);
#if COMBINES
    write_y(line, to, combine(read_y(line, to), read_source(line, i)));
#else
    write_y(line, to, read_source(line, i));
#endif
  }
}
