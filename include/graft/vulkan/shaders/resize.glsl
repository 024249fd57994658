// Resamples one axis.
// @param FROM TO INNER STEP: Its two sizes, the elements after it, and the distance between samples.
// @param MODE NEAREST LINEAR AREA COPIES ALIGNS_CORNERS ANTIALIAS SCALAR read_x write_y

#if !COPIES
SCALAR filter_weight(SCALAR offset) {
  SCALAR x = abs(offset), slope = ANTIALIAS == 1 ? -0.5 : -0.75;
  if (MODE == LINEAR) return max(1.0 - x, 0.0);
  if (x < 1.0) return ((slope + 2.0) * x - (slope + 3.0)) * x * x + 1.0;
  return x < 2.0 ? (((x - 5.0) * x + 8.0) * x - 4.0) * slope : 0.0;
}

// floor((i * FROM + extra) / TO), whose product may pass 32 bits.
int scaled(int i, int extra) {
  uvec2 product = long_add(long_mul(to_long(i), to_long(FROM)), to_long(extra));
  return int(unsigned_divide(product, to_long(TO)).x);
}
#endif

void run(int id) {
  int i = id / INNER % TO, line = id / INNER / TO * INNER + id % INNER;
  precise float position = float(i) * STEP, centre = (float(i) + 0.5) * STEP;
#if COPIES
  write_y(line, i, read_x(line, min(int(MODE == NEAREST ? position : centre), FROM - 1)));
#else
  precise float source = ALIGNS_CORNERS == 1 && ANTIALIAS == 0 ? position : centre - 0.5;
  int reach = MODE == LINEAR ? 1 : 2;
  int first = int(floor(source)) + 1 - reach, last = first + 2 * reach;
  float width = 1.0;
  if (MODE == AREA) {
    first = scaled(i, 0);
    last = scaled(i + 1, TO - 1);
  } else if (ANTIALIAS == 1 && FROM != TO) {
    width = max(STEP, 1.0);
    first = max(int(centre - float(reach) * width + 0.5), 0);
    last = min(int(centre + float(reach) * width + 0.5), FROM);
  } else if ((MODE == LINEAR || ANTIALIAS == 1) && FROM == TO) {
    source = float(i);
    first = i;
    last = i + 1;
  }
  SCALAR total = 0.0, weights = 0.0;
  for (int k = first; k < last; ++k) {
    SCALAR weight = MODE == AREA ? SCALAR(1) : filter_weight((SCALAR(k) - source) / width);
    total += weight * read_x(line, clamp(k, 0, FROM - 1));
    weights += weight;
  }
  write_y(line, i, (MODE == AREA || ANTIALIAS == 1) && weights != 0.0 ? quotient(total, weights) : total);
#endif
}
