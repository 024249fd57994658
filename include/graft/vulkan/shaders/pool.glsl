// A pool. An invocation makes four channels of one pixel.
// @uses window
// @param SCALAR VEC4 VEC4S IDENTITY combine read_x write_y
// @param AVERAGES FINDS: Whether it gives the mean, or the position of the maximum.
// @optional ACCUMULATE: How a term is added, unless compensated_sum says so.
// @optional REPLACES: Whether one element is a better maximum than another.

void run(int id) {
  int pixel = id % PIXELS, quad = id / PIXELS % VEC4S, image = id / PIXELS / VEC4S;
  VEC4 total = VEC4(IDENTITY, IDENTITY, IDENTITY, IDENTITY), lost = total;
  ivec4 found = ivec4(-1);
  int count = 0;
  for (int tap = 0; tap < TAPS; ++tap) {
    int source = source_of(coordinates(pixel, OUTPUT), tap);
    if (source < 0) continue;
    VEC4 x = read_x(0, image, source, quad);
#if AVERAGES
    ACCUMULATE(VEC4, total, lost, x);
#else
    UNROLL(c, 4) {
#if FINDS
      found[c] = count == 0 || REPLACES(x[c], total[c]) ? source : found[c];
#endif
      total[c] = combine(total[c], x[c]);
    }
#endif
    ++count;
  }
#if FINDS
  uvec2 positions[4];
  UNROLL(c, 4) positions[c] = to_long(found[c]);
  write_y(0, image, pixel, quad, positions);
#elif AVERAGES
  UNROLL(c, 4) total[c] = quotient(total[c], SCALAR(count));
  write_y(0, image, pixel, quad, total);
#else
  write_y(0, image, pixel, quad, total);
#endif
}
