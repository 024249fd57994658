// The transforms before and after the products of a Winograd convolution. An invocation takes four
// channels of one tile.
#pragma once
#include <graft/vulkan/kernels/product_ends.hpp>
#include <graft/vulkan/ops/winograd.hpp>

namespace graft::inline v0::vulkan::detail {

/// `image` is the tensor with pixels, and `tiled` the one with tiles.
inline void dispatch_winograd(kernel& k, const tensor_type& image, const tensor_type& tiled,
                              const int_list& pad_before, const shaders::file& source) {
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
  k.define_shareable("IMAGES", image.size(0));
  k.define_shareable("VEC4S", quads);
  k.include(shaders::winograd_tiles);
  k.dispatch(source, image.size(0) * quads * tensor::product(spatial_sizes(tiled)),
             winograd::outputs + 1);
}

inline void launch_winograd_input(launch_context& work) {
  const tensor_type& x = work.operand_type(0);
  const tensor_type& y = work.result_type();
  work.place_for(work.result());
  kernel k(work, "winograd_input");
  k.reader("read_x", work.operand(0), by_channel(x));
  k.writer("write_y", work.result(), by_channel(y, winograd::points));
  dispatch_winograd(k, x, y, work.op<winograd_input_op>().pad_before, shaders::winograd_input);
}

inline void launch_winograd_output(launch_context& work) {
  const tensor_type& x = work.operand_type(0);
  const tensor_type& y = work.result_type();
  work.place_for(work.result());
  kernel k(work, "winograd_output");
  k.define_types(y.element);
  k.reader("read_x", work.operand(0), by_channel(x, winograd::points));
  define_bias(k, work, work.operand(1), 1, y.size(1));
  k.writer("write_y", work.result(), by_channel(y));
  dispatch_winograd(k, y, x, {}, shaders::winograd_output);
}

struct winograd_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<winograd_input_op>(table, image_kernel(launch_winograd_input));
    add_kernel<winograd_output_op>(table, image_kernel(launch_winograd_output));
  }
};

}
