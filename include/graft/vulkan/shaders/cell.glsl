// One step of an LSTM, a GRU or a plain RNN, which have 4, 3 and 1 gates.
// @uses state_product
// @param PROJECTS IS_RELU BIAS read_gate read_state
// @optional write_y

void run(int id) {
  int row = id / UNITS, unit = id % UNITS, plane = PROJECTS == 1 ? 0 : iteration & 1;
  SCALAR x[PRODUCTS], h[PRODUCTS] = products(plane, row, unit);
  UNROLL(g, PRODUCTS) {
    x[g] = read_gate(TIME, row, g, unit);
    h[g] += BIAS(g, unit);
  }
#if PRODUCTS == 4
  SCALAR kept = sigmoid(x[1] + h[1]) * read_state(2, row, unit);
  SCALAR c = kept + sigmoid(x[0] + h[0]) * hyperbolic_tangent(x[2] + h[2]);
  SCALAR next = sigmoid(x[3] + h[3]) * hyperbolic_tangent(c);
  write_state(2, row, unit, c);
#elif PRODUCTS == 3
  SCALAR fresh = hyperbolic_tangent(x[2] + sigmoid(x[0] + h[0]) * h[2]);
  SCALAR next = fresh + sigmoid(x[1] + h[1]) * (read_state(plane, row, unit) - fresh);
#else
  SCALAR next = IS_RELU == 1 ? maximum(SCALAR(0), x[0] + h[0]) : hyperbolic_tangent(x[0] + h[0]);
#endif
  write_state(1 - plane, row, unit, next);
#if !PROJECTS
  write_y(TIME, row, unit, next);
#endif
}
