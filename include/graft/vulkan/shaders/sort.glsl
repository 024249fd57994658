// @param LENGTH read_x read_order write_order precedes

// One round of a bitonic sort of positions. Every exchange puts the earlier element first, so a
// length that is no power of two needs no padding.
void run(int id) {
  int stage = 0, turn = iteration;
  while (turn > stage) turn -= ++stage;
  int line = id / LENGTH, i = id % LENGTH;
  int j = i ^ (turn == 0 ? (2 << stage) - 1 : 1 << (stage - turn));
  if (j < i || j >= LENGTH) return;
  int a = read_order(line, i), b = read_order(line, j);
  if (precedes(read_x(line, b), b, read_x(line, a), a)) {
    write_order(line, i, b);
    write_order(line, j, a);
  }
}
