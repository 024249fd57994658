// Pools. An invocation makes four channels of one pixel.
#pragma once
#include <graft/vulkan/kernels/lines.hpp>
#include <graft/vulkan/kernels/long_sums.hpp>
#include <graft/vulkan/kernels/windows.hpp>

namespace graft::inline v0::vulkan::detail {

inline constexpr std::string_view pool_source = R"glsl(
void run(int id) {
  int pixel = id % PIXELS, quad = id / PIXELS % QUADS, image = id / PIXELS / QUADS;
  QUAD total = QUAD(IDENTITY, IDENTITY, IDENTITY, IDENTITY), lost = total;
  ivec4 found = ivec4(-1);
  int count = 0;
  for (int tap = 0; tap < TAPS; ++tap) {
    int source = source_of(coordinates(pixel, OUTPUT), tap);
    if (source < 0) continue;
    QUAD x = read_x(0, image, source, quad);
#if AVERAGES
    ACCUMULATE(QUAD, total, lost, x);
#else
    UNROLL(c, 4) {
#if FINDS
      found[c] = count == 0 || REPLACES(x[c], total[c]) ? source : found[c];
#endif
      total[c] = combine(total[c], x[c]);
    }
#endif
    ++count;
  }
#if FINDS
  uvec2 positions[4];
  UNROLL(c, 4) positions[c] = to_long(found[c]);
  write_y(0, image, pixel, quad, positions);
#elif AVERAGES
  write_y(0, image, pixel, quad, total / SCALAR(count));
#else
  write_y(0, image, pixel, quad, total);
#endif
}
)glsl";

template <class Op> window window_of(const Op& op) {
  const auto by = op.window();
  return {by.kernel, by.stride, by.before, by.after, by.dilation};
}

inline void dispatch_pool(job& work, const window& by, tensor::reduction kind, bool finds) {
  const tensor_type& x = work.operand_type(0);
  const tensor_type& y = work.result_type();
  const size_expr quads = ceil_div(y.size(1), 4);
  work.place_for(work.result(), channel_stride(y));
  kernel k(work, "pool");
  define_window(k, by, spatial_sizes(x), spatial_sizes(y));
  define_reduction(k, kind, x.element);
  k.define_types(x.element);
  k.define("QUADS", quads);
  k.define_flag("AVERAGES", kind == tensor::reduction::mean);
  define_accumulate(k, x.element, tensor::product(by.kernel));
  k.define_flag("FINDS", finds);
  if (finds)
    k.define_text("REPLACES(a, b)",
                  message('(', scalar_expression(comparison::less, x.element, {"b", "a"}),
                          is_floating(x.element) ? " || is_nan(a))" : ")"));
  k.reader("read_x", work.operand(0), by_channel(x));
  k.writer("write_y", work.result(), by_channel(y));
  k.dispatch(pool_source, y.size(0) * quads * tensor::product(spatial_sizes(y)),
             tensor::product(by.kernel));
}

template <class Op, tensor::reduction Kind, bool Finds = false> void launch_pool(job& work) {
  dispatch_pool(work, window_of(work.op<Op>()), Kind, Finds);
}

struct pool_kernels {
  static void add_to(kernel_table& table) {
    using namespace tensor;
    using enum reduction;
    constexpr fusion anchor = fusion::anchor;
    add_kernel<max_pool_op>(table, {anchor, nullptr, launch_pool<max_pool_op, max>});
    add_kernel<avg_pool_op>(table, {anchor, nullptr, launch_pool<avg_pool_op, mean>});
    add_kernel<max_pool_indices_op>(table,
                                    {anchor, nullptr, launch_pool<max_pool_indices_op, max, true>});
  }
};

}
