// Copies an image with four channels side by side.
// @param PIXELS VEC4S read_x write_x

void run(int id) {
  int pixel = id % PIXELS, quad = id / PIXELS % VEC4S, image = id / PIXELS / VEC4S;
  write_x(0, image, pixel, quad, read_x(0, image, pixel, quad));
}
