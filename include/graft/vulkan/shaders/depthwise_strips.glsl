// A small depthwise convolution over two axes.
// @uses product_input
// @param BLOCKS PLANES read_w: The fours of channels in one image, and in all.
// @param STRIPS STRIP: A column is cut into STRIPS of STRIP pixels.

// An invocation walks down a column with the weights at hand, and fetches each input row once. A
// row adds to PENDING outputs, of which sum[0] is the uppermost and the next to be complete.
#define PENDING ((KERNEL.y + STRIDE.y - 1) / STRIDE.y)

void run(int id) {
  ivec3 place = coordinates(id, ivec3(PLANES, STRIPS, OUTPUT.z));
  int image = IS_ONE_IMAGE == 1 ? 0 : place.x / BLOCKS, block = place.x - image * BLOCKS;
  int first = place.y * STRIP, end = min(first + STRIP, OUTPUT.y);
  VEC4 w[TAPS], sum[PENDING], bias = bias_of(0, block);
  UNROLL(tap, TAPS) w[tap] = read_w(block, tap, 0) - WEIGHT_ZERO;
  UNROLL(p, PENDING) sum[p] = VEC4(0);

  [[dont_unroll]] for (int row = first + 1 - PENDING; row < end; ++row) {
    UNROLL(tap, min(STRIDE.y, KERNEL.y) * KERNEL.z) {
      VEC4 x = input_at(0, image, source_of(ivec3(0, row + PENDING - 1, place.z), tap), block);
      UNROLL(p, PENDING) {
        int its_tap = tap + (PENDING - 1 - p) * STRIDE.y * KERNEL.z;
        if (its_tap < TAPS) sum[p] += w[its_tap] * x;
      }
    }
    if (row >= first) write_y(0, image, row * OUTPUT.z + place.z, block, bounded(sum[0] + bias));
    UNROLL(p, PENDING - 1) sum[p] = sum[p + 1];
    sum[PENDING - 1] = VEC4(0);
  }
}
