// Finds the input pixel under a tap of a window.
// @param INPUT OUTPUT KERNEL STRIDE DILATION PADDING: An ivec3 each, with 1 for a missing axis.
// @param TAPS PIXELS IS_PADDED IS_TRANSPOSED

ivec3 coordinates(int i, ivec3 size) {
  uint rows = size.x == 1 && size.y == 1 ? 0u : uint(i) / uint(size.z);
  uint planes = size.x == 1 ? 0u : rows / uint(size.y);
  return ivec3(planes, rows - planes * uint(size.y), uint(i) - rows * uint(size.z));
}

// The input pixel that a tap gives to an output pixel, or -1 if there is none.
int source_of(ivec3 pixel, int tap) {
  ivec3 reach = coordinates(tap, KERNEL) * DILATION - PADDING;
#if IS_TRANSPOSED
  uvec3 at = uvec3(pixel - reach) / uvec3(STRIDE);
  bool is_met = ivec3(at) * STRIDE == pixel - reach && all(greaterThanEqual(pixel, reach));
#else
  uvec3 at = uvec3(pixel * STRIDE + reach);
  bool is_met = true;
#endif
  bool is_inside = IS_PADDED == 0 || all(lessThan(at, uvec3(INPUT)));
  return mix(-1, (int(at.x) * INPUT.y + int(at.y)) * INPUT.z + int(at.z), is_met && is_inside);
}
