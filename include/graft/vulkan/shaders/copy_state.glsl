// Copies one plane of a recurrent state in or out, by the statement COPY.
// @param COLUMNS PLANE COPY

void run(int id) {
  int row = id / COLUMNS, i = id % COLUMNS;
  COPY;
}
