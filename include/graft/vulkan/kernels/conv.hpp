// Plain, grouped and transposed convolutions over one to three axes.
#pragma once
#include <graft/vulkan/kernels/depthwise.hpp>
#include <graft/vulkan/kernels/product.hpp>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view gather_channels_source = R"glsl(
void run(int id) {
  int pixel = id % PIXELS, quad = id / PIXELS % QUADS, image = id / PIXELS / QUADS;
  write_x(0, image, pixel, quad, read_x(0, image, pixel, quad));
}
)glsl";

/// Defines `read_x`. An input that many taps read, and whose channels lie apart, is first copied
/// with them side by side.
inline void read_input(kernel& k, job& work, const run_conv_op& op, std::int64_t groups) {
  constexpr std::int64_t taps_worth_a_copy = 8;
  const tensor_type& x = work.operand_type(0);
  const tensor_type padded = x.with(tensor::replaced(x.shape, 1, 4 * ceil_div(x.size(1), 4)));
  const size_expr pixels = channel_stride(padded);
  const glsl::place* stored = work.scope().place_of(work.operand(0));
  // The copy may take no storage binding, since the fusion has given those out.
  const bool is_small =
      work.target().reads_as_texels(glsl::activation_bytes(x.element, padded.count()));
  if (op.taps() < taps_worth_a_copy || pixels == 1 || op.is_depthwise() || groups != 1 ||
      !is_small || (stored != nullptr && stored->quad_stride == pixels))
    return k.reader("read_x", work.operand(0), by_channel(x, groups));

  glsl::place copy = work.scratch(x.element, padded.count());
  copy.quad_stride = pixels;
  kernel gather(work, "gather_channels");
  gather.reader("read_x", work.operand(0), by_channel(x));
  gather.writer("write_x", copy, by_channel(padded));
  gather.define("PIXELS", pixels);
  gather.define("QUADS", ceil_div(x.size(1), 4));
  gather.dispatch(gather_channels_source, floor_div(padded.count(), 4));
  k.reader("read_x", copy, by_channel(padded));
}

inline void define_conv_window(kernel& k, const run_conv_op& op, const tensor_type& x,
                               const tensor_type& y) {
  const auto& [stride, before, after, dilation, groups] = op.conv;
  const int_list zeros(before.size());
  // Where each pixel reads itself, one axis will do, and finding it takes no division.
  if (op.taps() == 1 && tensor::product(stride) == 1 && before == zeros && after == zeros) {
    const dimensions pixels{tensor::product(spatial_sizes(y))};
    return define_window(k, {}, pixels, pixels);
  }
  define_window(k, {op.kernel(), stride, before, after, dilation, op.transposed, walks_strips(op)},
                spatial_sizes(x), spatial_sizes(y));
}

inline void launch_conv(job& work) {
  const auto& op = work.op<run_conv_op>();
  const tensor_type& x = work.operand_type(0);
  const tensor_type& y = work.result_type();
  const std::int64_t groups = op.is_depthwise() ? 1 : op.conv.groups;
  const product_shape shape{groups, y.size(0) * tensor::product(spatial_sizes(y)),
                            floor_div(x.size(1), groups), floor_div(y.size(1), groups), op.taps()};
  work.place_for(work.result(), channel_stride(y));
  kernel k(work, op.is_depthwise() ? "depthwise" : "conv");
  define_conv_window(k, op, x, y);
  read_input(k, work, op, groups);
  define_ends(k, work, shape, op.clamp, op.zeros, by_channel(y, groups));
  const auto per_channel = walks_strips(op) ? dispatch_strips : dispatch_depthwise;
  (op.is_depthwise() ? per_channel : dispatch_product)(k, work, shape);
}

struct conv_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<run_conv_op>(table, {fusion::anchor, nullptr, launch_conv});
  }
};

}
