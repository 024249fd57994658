// Pools with a fixed window, and adaptive ones with a fixed result.
#pragma once
#include <graft/pt2/aten/positions.hpp>
#include <graft/pt2/aten/spatial.hpp>

namespace graft::inline v0::pt2::detail::aten {

struct pool_window {
  int_list kernel, stride, before, after, dilation;

  /// `ceil_mode` becomes more padding at the end.
  pool_window(call& c, expr x) {
    const int_list ones(x.rank() - 2, 1);
    kernel = per_axis(c, "kernel_size", ones);
    stride = per_axis(c, "stride", kernel);
    before = after = per_axis(c, "padding", int_list(ones.size(), 0));
    dilation = per_axis(c, "dilation", ones);
    const dimensions counts = declared_extents(c, std::ssize(ones));
    for (std::int64_t i = 0; c.flag("ceil_mode") && i < std::ssize(ones); ++i) {
      const size_expr reach = (size_expr(kernel[i]) - 1) * dilation[i];
      const size_expr needed = (counts[i] - 1) * stride[i] + reach + 1 - x.size(i + 2) - before[i];
      const size_expr most = min_size(size_expr(before[i]) + stride[i] - 1, reach);
      after[i] = std::max(before[i], (needed.is_static() ? needed : most).fixed());
    }
  }
};

inline exprs max_pool(call& c, expr x, const max_pool_op& pool) {
  const auto& [kernel, stride, before, after, dilation] = pool;
  exprs results{drop_batch(c, x.apply(pool))};
  if (c.results().size() > 1)
    results.push_back(
        drop_batch(c, x.apply(max_pool_indices_op{kernel, stride, before, after, dilation})));
  return results;
}

inline exprs fixed_max_pool(call& c) {
  const expr x = add_batch(c, spatial_rank(c));
  const auto [kernel, stride, before, after, dilation] = pool_window(c, x);
  return max_pool(c, x, {kernel, stride, before, after, dilation});
}

/// Our pool never counts padding, so padding that counts is made part of the image.
inline expr average_pool(call& c) {
  expr x = add_batch(c, spatial_rank(c));
  auto [kernel, stride, before, after, dilation] = pool_window(c, x);
  const bool overridden = c.has("divisor_override");
  pad_op counted{dimensions(x.rank(), 0), dimensions(x.rank(), 0), pad_mode::constant, 0};
  for (std::size_t i = 0; (c.flag("count_include_pad", true) || overridden) && i < kernel.size();
       ++i) {
    const std::int64_t end = overridden ? after[i] : before[i];
    counted.before[i + 2] = std::exchange(before[i], 0);
    counted.after[i + 2] = end;
    after[i] -= end;
  }
  if (counted.after != dimensions(x.rank(), 0))
    x = x.apply(counted);
  if (!overridden)
    return drop_batch(c, x.apply(avg_pool_op{kernel, stride, before, after}));
  // A mean times its count would not give back an integer sum.
  x = x.cast(opmath_type(x.element()));
  for (std::int64_t i = 0; i < std::ssize(kernel); ++i)
    x = windows(x, i + 2, kernel[i], stride[i]).reduce(reduction::sum, {i + 3});
  return drop_batch(c, (x / c.real("divisor_override")).cast(c.result().element));
}

/// The window that tiles each spatial axis of `x` into `counts` parts, if there is one.
inline std::optional<int_list> tiling(expr x, const dimensions& counts) {
  int_list kernel;
  for (std::int64_t i = 0; i < std::ssize(counts); ++i) {
    const std::optional<size_expr> length = exact_quotient(x.size(i + 2), counts[i]);
    if (!length || !length->is_static())
      return std::nullopt;
    kernel.push_back(length->fixed());
  }
  return kernel;
}

inline expr adaptive_average_pool(call& c) {
  const expr x = add_batch(c, spatial_rank(c));
  const dimensions counts = declared_extents(c, spatial_rank(c));
  const int_list zeros(counts.size(), 0);
  c.ignore({"output_size"});
  if (product(counts) == 1)
    return drop_batch(c, x.reduce(reduction::mean, axis_range(2, x.rank()), true));
  if (const auto kernel = tiling(x, counts))
    return drop_batch(
        c, product(*kernel) == 1 ? x : x.apply(avg_pool_op{*kernel, *kernel, zeros, zeros}));
  return drop_batch(c, x.apply(resize_op{counts, resize_mode::area, false, {}, false}));
}

/// Windows of unequal length are filled up with their last element. Going from the last axis to
/// the first finds, of equal maxima, the first in row-major order.
inline exprs adaptive_max_pool(call& c) {
  expr x = add_batch(c, spatial_rank(c));
  const dimensions counts = declared_extents(c, spatial_rank(c));
  const int_list zeros(counts.size(), 0);
  c.ignore({"output_size"});
  if (const auto kernel = tiling(x, counts))
    return max_pool(c, x, {*kernel, *kernel, zeros, zeros, int_list(counts.size(), 1)});
  tensor_graph& g = c.graph();
  const dimensions image = sizes(x, 2, x.rank());
  expr where = make_iota(g, product(image)).reshape(image).expand(x.shape());
  for (std::int64_t axis = x.rank() - 1; axis >= 2; --axis) {
    const size_expr length = x.size(axis);
    const size_expr& count = counts[axis - 2];
    const expr edges = steps(g, count, length).unsqueeze(1);
    const expr first = edges.apply(binary::floor_divide, number(g, count));
    const expr last = (edges + number(g, length - 1)).apply(binary::floor_divide, number(g, count));
    const expr taps =
        (first + make_iota(g, ceil_div(length, count) + 1)).apply(binary::minimum, last);
    const expr candidates = x.take(axis, taps);
    const expr best = candidates.apply(argmax_op{axis + 1, false}).unsqueeze(axis + 1);
    where = where.take(axis, taps).apply(gather_op{axis + 1}, best).squeeze(axis + 1);
    x = candidates.reduce(reduction::max, {axis + 1});
  }
  return {drop_batch(c, x), drop_batch(c, where)};
}

inline expr max_unpool(call& c) {
  c.ignore({"output_size", "stride", "padding"});
  const expr x = add_batch(c, spatial_rank(c));
  const expr rows = x.flatten(2, x.rank() - 1);
  const expr canvas =
      x.scalar(0).expand(replaced(rows.shape(), 2, product(declared_extents(c, spatial_rank(c)))));
  return canvas.apply(scatter_op{2, {}}, c.tensor("indices").reshape(rows.shape()), rows)
      .reshape(c.result().shape);
}

inline void add_pooling(spelling_table& t) {
  t.add("max_pool1d max_pool2d max_pool3d max_pool1d_with_indices max_pool2d_with_indices "
        "max_pool3d_with_indices",
        fixed_max_pool);
  t.add("avg_pool1d avg_pool2d avg_pool3d", average_pool);
  t.add("adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d _adaptive_avg_pool2d "
        "_adaptive_avg_pool3d",
        adaptive_average_pool);
  t.add("adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d", adaptive_max_pool);
  t.add("max_unpool2d max_unpool3d", max_unpool);
}

}
