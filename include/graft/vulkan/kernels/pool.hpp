// Pools. An invocation makes four channels of one pixel.
#pragma once
#include <graft/vulkan/kernels/lines.hpp>
#include <graft/vulkan/kernels/long_sums.hpp>
#include <graft/vulkan/kernels/windows.hpp>

namespace graft::inline v0::vulkan::detail {

template <class Op> window window_of(const Op& op) {
  const auto by = op.window();
  return {by.kernel, by.stride, by.before, by.after, by.dilation};
}

inline void dispatch_pool(launch_context& work, const window& by, tensor::reduction kind,
                          bool finds) {
  const tensor_type& x = work.operand_type(0);
  const tensor_type& y = work.result_type();
  const size_expr quads = ceil_div(y.size(1), 4);
  work.place_for(work.result());
  kernel k(work, "pool");
  define_window(k, by, spatial_sizes(x), spatial_sizes(y));
  define_reduction(k, kind, x.element);
  k.define_types(x.element);
  k.define("VEC4S", quads);
  k.define_flag("AVERAGES", kind == tensor::reduction::mean);
  define_accumulate(k, x.element, tensor::product(by.kernel));
  k.define_flag("FINDS", finds);
  if (finds)
    k.shader().define("REPLACES",
                      message('(', scalar_expression(comparison::less, x.element, {"b", "a"}),
                              is_floating(x.element) ? " || is_nan(a))" : ")"),
                      "(a, b)");
  k.reader("read_x", work.operand(0), by_channel(x));
  k.writer("write_y", work.result(), by_channel(y));
  k.dispatch(shaders::pool, y.size(0) * quads * tensor::product(spatial_sizes(y)),
             tensor::product(by.kernel));
}

template <class Op, tensor::reduction Kind, bool Finds = false>
void launch_pool(launch_context& work) {
  dispatch_pool(work, window_of(work.op<Op>()), Kind, Finds);
}

struct pool_kernels {
  static void add_to(kernel_table& table) {
    using namespace tensor;
    using enum reduction;
    add_kernel<max_pool_op>(table, image_kernel(launch_pool<max_pool_op, max>));
    add_kernel<avg_pool_op>(table, image_kernel(launch_pool<avg_pool_op, mean>));
    add_kernel<max_pool_indices_op>(table,
                                    image_kernel(launch_pool<max_pool_indices_op, max, true>));
  }
};

}
