// The transforms before and after the products of a Winograd convolution. An invocation takes four
// channels of one tile.
#pragma once
#include <graft/vulkan/kernels/product_ends.hpp>
#include <graft/vulkan/ops/winograd.hpp>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view winograd_prelude = R"glsl(
struct Tile { int image, quad, number; ivec3 at; };

Tile tile_of(int id) {
  uint plane = uint(id) / uint(PIXELS), image = IMAGES == 1 ? 0u : plane / uint(QUADS);
  int number = id - int(plane) * PIXELS;
  return Tile(int(image), int(plane) - int(image) * QUADS, number, coordinates(number, OUTPUT));
}
)glsl";

inline constexpr std::string_view winograd_input_source = R"glsl(
vec4[6] transform(vec4 x[6]) {
  vec4 even_a = x[4] - B * B * x[2], odd_a = A * (x[3] - B * B * x[1]);
  vec4 even_b = x[4] - A * A * x[2], odd_b = B * (x[3] - A * A * x[1]);
  return vec4[6](even_a - A * A * (x[2] - B * B * x[0]), even_a + odd_a, even_a - odd_a,
                 even_b + odd_b, even_b - odd_b, x[5] - B * B * x[3] - A * odd_a);
}

void run(int id) {
  Tile tile = tile_of(id);
  vec4 rows[6][6], line[6];
  UNROLL(r, 6) {
    UNROLL(c, 6) {
      int source = source_of(tile.at, 6 * r + c);
      line[c] = mix(read_x(0, tile.image, max(source, 0), tile.quad), vec4(0), bvec4(source < 0));
    }
    rows[r] = transform(line);
  }
  UNROLL(c, 6) {
    UNROLL(r, 6) line[r] = rows[r][c];
    line = transform(line);
    UNROLL(r, 6) write_y(6 * r + c, tile.image, tile.number, tile.quad, line[r]);
  }
}
)glsl";

inline constexpr std::string_view winograd_output_source = R"glsl(
vec4[4] transform(vec4 x[6]) {
  vec4 even_a = x[1] + x[2], odd_a = x[1] - x[2], even_b = x[3] + x[4], odd_b = x[3] - x[4];
  return vec4[4](x[0] + even_a + even_b, A * odd_a + B * odd_b, A * A * even_a + B * B * even_b,
                 A * A * A * odd_a + B * B * B * odd_b + x[5]);
}

void run(int id) {
  Tile tile = tile_of(id);
  vec4 columns[6][4], line[6], y[4][4], bias = bias_of(0, tile.quad);
  UNROLL(c, 6) {
    UNROLL(r, 6) line[r] = read_x(6 * r + c, tile.image, tile.number, tile.quad);
    columns[c] = transform(line);
  }
  UNROLL(r, 4) {
    UNROLL(c, 6) line[c] = columns[c][r];
    y[r] = transform(line);
  }
  // The rows move up in turn, so that what is fused into write_y is compiled four times and not 16.
  int top = 4 * tile.at.y, left = 4 * tile.at.z;
  [[dont_unroll]] for (int row = top; row < min(top + 4, INPUT.y); ++row) {
    UNROLL(c, 4) if (left + c < INPUT.z)
      write_y(0, tile.image, row * INPUT.z + left + c, tile.quad, y[0][c] + bias);
    UNROLL(r, 3) y[r] = y[r + 1];
  }
}
)glsl";

/// `image` is the tensor with pixels, and `tiled` the one with tiles.
inline void dispatch_winograd(kernel& k, const tensor_type& image, const tensor_type& tiled,
                              const int_list& pad_before, std::string_view source) {
  const auto square = [](std::int64_t side) { return int_list{side, side}; };
  const size_expr quads = ceil_div(image.size(1), 4);
  define_window(k,
                {.kernel = square(winograd::inputs),
                 .stride = square(winograd::outputs),
                 .before = pad_before,
                 .dilation = square(1),
                 .overhangs = true},
                spatial_sizes(image), spatial_sizes(tiled));
  k.define_text("A", glsl::literal(dtype::float32, winograd::a));
  k.define_text("B", glsl::literal(dtype::float32, winograd::b));
  k.define_loose("IMAGES", image.size(0));
  k.define_loose("QUADS", quads);
  k.dispatch(message(winograd_prelude, source),
             image.size(0) * quads * tensor::product(spatial_sizes(tiled)), winograd::outputs + 1);
}

inline void launch_winograd_input(job& work) {
  const tensor_type& x = work.operand_type(0);
  const tensor_type& y = work.result_type();
  work.place_for(work.result(), channel_stride(y));
  kernel k(work, "winograd_input");
  k.reader("read_x", work.operand(0), by_channel(x));
  k.writer("write_y", work.result(), by_channel(y, winograd::points));
  dispatch_winograd(k, x, y, work.op<winograd_input_op>().pad_before, winograd_input_source);
}

inline void launch_winograd_output(job& work) {
  const tensor_type& x = work.operand_type(0);
  const tensor_type& y = work.result_type();
  work.place_for(work.result(), channel_stride(y));
  kernel k(work, "winograd_output");
  k.define_types(y.element);
  k.reader("read_x", work.operand(0), by_channel(x, winograd::points));
  define_bias(k, work, work.operand(1), 1, y.size(1));
  k.writer("write_y", work.result(), by_channel(y));
  dispatch_winograd(k, y, x, {}, winograd_output_source);
}

struct winograd_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<winograd_input_op>(table, {fusion::anchor, nullptr, launch_winograd_input});
    add_kernel<winograd_output_op>(table, {fusion::anchor, nullptr, launch_winograd_output});
  }
};

}
