// The rows and the input of a product.
// @uses window
// @param SCALAR VEC4 ROWS INPUTS IS_ONE_IMAGE read_x bias_of bounded write_y
// @param INPUT_ZERO HAS_INPUT_ZERO WEIGHT_ZERO HAS_WEIGHT_ZERO: The zero points of quantised factors.
// @param PHASES: The product of the strides of a transposed convolution, and else 1.
// @optional PERIOD: The distance between the taps that one pixel meets, as an ivec3.

struct Row { int image, pixel; ivec3 at; };

#if PHASES > 1
// The pixels of a phase lie a stride apart. They meet the same taps, and the others are skipped.
#define GRID ((OUTPUT + STRIDE - 1) / STRIDE)
#define TAP_GRID ((KERNEL + PERIOD - 1) / PERIOD)
#define PHASE_TAPS (TAP_GRID.x * TAP_GRID.y * TAP_GRID.z)
ivec3 phase, first_tap;

void enter_phase(int number) {
  phase = coordinates(number, STRIDE);
  first_tap = KERNEL;
  ivec3 choices = min(PERIOD, KERNEL);
  for (int k = max(choices.x, max(choices.y, choices.z)) - 1; k >= 0; --k)
    first_tap = mix(first_tap, ivec3(k), equal(abs(phase + PADDING - k * DILATION) % STRIDE, ivec3(0)));
}

// Or -1, if the phase has fewer.
int tap_of_phase(int turn) {
  ivec3 k = first_tap + coordinates(turn, TAP_GRID) * PERIOD;
  return all(lessThan(k, KERNEL)) ? (k.x * KERNEL.y + k.y) * KERNEL.z + k.z : -1;
}

Row row_at(int i) {
  int row = min(i, ROWS - 1), pixels = GRID.x * GRID.y * GRID.z, image = int(uint(row) / uint(pixels));
  ivec3 at = coordinates(row - image * pixels, GRID) * STRIDE + phase;
  return Row(image, (at.x * OUTPUT.y + at.y) * OUTPUT.z + at.z, at);
}

bool exists(Row row) { return all(lessThan(row.at, OUTPUT)); }
#else
#define PHASE_TAPS TAPS
#define enter_phase(number)
#define tap_of_phase(turn) (turn)
#define exists(row) true

// A row beyond the end repeats the last.
Row row_at(int i) {
  int row = min(i, ROWS - 1), image = IS_ONE_IMAGE == 1 ? 0 : int(uint(row) / uint(PIXELS));
  int pixel = row - image * PIXELS;
  return Row(image, pixel, coordinates(pixel, OUTPUT));
}
#endif

// Zero in the padding. In the channels that only fill the last quad, it or its weights are zero.
VEC4 input_at(int group, int image, int source, int quad) {
  VEC4 x = read_x(group, image, IS_PADDED == 1 ? max(source, 0) : source, quad);
#if HAS_INPUT_ZERO
  x -= INPUT_ZERO;
#if HAS_WEIGHT_ZERO
  x = mix(VEC4(0), x, lessThan(4 * quad + ivec4(0, 1, 2, 3), ivec4(INPUTS)));
#endif
#endif
  return mix(x, VEC4(0), bvec4(IS_PADDED == 1 && source < 0));
}
