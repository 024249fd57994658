// Copies a new state over the old, unless the run has failed.
// @param SUCCEEDED read_new write_state

void run(int quad) {
  if (SUCCEEDED) write_state(quad, read_new(quad));
}
