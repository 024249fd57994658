// The rows and the input of a product.
// @uses window
// @param SCALAR VEC4 ROWS INPUTS IS_ONE_IMAGE read_x bias_of bounded write_y
// @param INPUT_ZERO HAS_INPUT_ZERO WEIGHT_ZERO: The zero points of quantised factors.

struct Row { int image, pixel; ivec3 at; };

// A row beyond the end repeats the last.
Row row_at(int i) {
  int row = min(i, ROWS - 1), image = IS_ONE_IMAGE == 1 ? 0 : int(uint(row) / uint(PIXELS));
  int pixel = row - image * PIXELS;
  return Row(image, pixel, coordinates(pixel, OUTPUT));
}

// Zero in the padding, and in the channels that only fill the last quad.
VEC4 input_at(int group, int image, int source, int quad) {
  VEC4 x = read_x(group, image, IS_PADDED == 1 ? max(source, 0) : source, quad);
#if HAS_INPUT_ZERO
  x = mix(VEC4(0), x - INPUT_ZERO, lessThan(4 * quad + ivec4(0, 1, 2, 3), ivec4(INPUTS)));
#endif
  return mix(x, VEC4(0), bvec4(IS_PADDED == 1 && source < 0));
}
