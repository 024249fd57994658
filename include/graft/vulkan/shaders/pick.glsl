// Takes the first TAKEN elements of each sorted line.
// @param TAKEN read_order read_x write_y write_position

void run(int id) {
  int line = id / TAKEN, i = id % TAKEN, from = read_order(line, i);
  write_y(line, i, read_x(line, from));
  write_position(line, i, to_long(from));
}
