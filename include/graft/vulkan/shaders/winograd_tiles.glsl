// What both of Winograd's transforms share. An invocation takes four channels of one tile.
// @uses window
// @param A B IMAGES VEC4S read_x write_y: A and B are the points at which polynomials are sampled.

struct Tile { int image, quad, number; ivec3 at; };

Tile tile_of(int id) {
  uint plane = uint(id) / uint(PIXELS), image = IMAGES == 1 ? 0u : plane / uint(VEC4S);
  int number = id - int(plane) * PIXELS;
  return Tile(int(image), int(plane) - int(image) * VEC4S, number, coordinates(number, OUTPUT));
}
