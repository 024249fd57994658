// Numbers the positions of each line.
// @param LENGTH write_order

void run(int id) { write_order(id / LENGTH, id % LENGTH, id % LENGTH); }
