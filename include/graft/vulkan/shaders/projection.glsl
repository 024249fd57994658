// Projects an LSTM's hidden state.
// @uses state_product
// @param write_y

void run(int id) {
  int row = id / UNITS, unit = id % UNITS;
  SCALAR next = products(1, row, unit)[0];
  write_state(0, row, unit, next);
  write_y(TIME, row, unit, next);
}
