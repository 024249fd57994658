// Plain, grouped and transposed convolutions over one to three axes.
#pragma once
#include <graft/vulkan/kernels/depthwise.hpp>
#include <graft/vulkan/kernels/product.hpp>

namespace graft::inline v0::vulkan::detail {

/// Defines `read_x`, on a copy with the channels side by side if choose-layouts has asked for one.
inline void read_input(kernel& k, launch_context& work, std::int64_t groups) {
  const tensor_type& x = work.operand_type(0);
  if (!work.fused().choices.gathers_input || groups != 1)
    return k.reader("read_x", work.operand(0), by_channel(x, groups));

  const tensor_type padded = with_channels_in_fours(x);
  const size_expr pixels = channel_stride(padded);
  glsl::place copy = work.scratch(x.element, padded.count());
  copy.interleave = pixels;
  kernel gather(work, "gather_channels");
  gather.reader("read_x", work.operand(0), by_channel(x));
  gather.writer("write_x", copy, by_channel(padded));
  gather.define("PIXELS", pixels);
  gather.define("VEC4S", ceil_div(x.size(1), 4));
  gather.dispatch(shaders::gather_channels, floor_div(padded.count(), 4));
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

inline product_shape conv_shape(const run_conv_op& op, const tensor_type& x, const tensor_type& y) {
  const std::int64_t groups = op.is_depthwise() ? 1 : op.conv.groups;
  const std::vector<int_list> window{op.kernel(),
                                     op.conv.stride,
                                     op.conv.pad_before,
                                     op.conv.dilation,
                                     {op.transposed, groups == 1}};
  size_expr rows = y.size(0);
  for (std::size_t axis = 0; const size_expr& extent : spatial_sizes(y))
    rows *= ceil_div(extent, op.transposed ? op.conv.stride[axis++] : 1);
  return {groups,
          rows,
          floor_div(x.size(1), groups),
          floor_div(y.size(1), groups),
          op.taps(),
          hash_combine(variant_of(op.clamp, op.zeros, x),
                       attribute_traits<std::vector<int_list>>::hash(window)),
          op.transposed ? tensor::product(op.conv.stride) : 1};
}

inline std::optional<product_shape> tiled_conv(const tensor_graph& g, node_id n, const profile&) {
  const auto& op = tensor::detail::op_at<run_conv_op>(g, n);
  return op.is_depthwise()
             ? std::nullopt
             : std::optional(conv_shape(op, g.type_of(g.operand(n, 0)), g.type_of({n, 0})));
}

inline void launch_conv(launch_context& work) {
  const auto& op = work.op<run_conv_op>();
  const tensor_type& x = work.operand_type(0);
  const tensor_type& y = work.result_type();
  const product_shape shape = conv_shape(op, x, y);
  const std::int64_t groups = shape.groups.fixed();
  work.place_for(work.result());
  kernel k(work, op.is_depthwise() ? "depthwise" : "conv");
  define_conv_window(k, op, x, y);
  read_input(k, work, groups);
  define_ends(k, work, shape, op.clamp, op.zeros, by_channel(y, groups));
  if (!op.is_depthwise())
    return dispatch_product(k, work, shape, op.zeros);
  (walks_strips(op) ? dispatch_strips : dispatch_depthwise)(k, work, shape);
}

struct conv_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<run_conv_op>(table, {.role = fusion::anchor,
                                    .launch = launch_conv,
                                    .interleaves = true,
                                    .tiled_product = tiled_conv});
  }
};

}
