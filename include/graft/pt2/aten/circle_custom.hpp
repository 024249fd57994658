// The operators that TICO adds to PyTorch. Its images have the channels last.
#pragma once
#include <graft/pt2/aten/block_quantization.hpp>
#include <graft/pt2/aten/convolution.hpp>
#include <graft/pt2/aten/norms.hpp>
#include <graft/pt2/aten/pooling.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// Converts the call as ATen's operator `name`, on the image with its channels first, and on the
/// filter with its axes in `filter_order`.
inline expr as_aten(call& c, std::string_view name, expr (*convert)(call&),
                    const int_list& filter_order = {}) {
  const int_list channels_first{0, 3, 1, 2};
  check_rank(c.result(), 4, "the result");
  std::vector<argument> arguments = c.arguments();
  const operand image{c.self().permute(channels_first)};
  arguments.front().items = {image};
  if (!filter_order.empty()) {
    const operand filter{c.tensor(1).permute(filter_order)};
    arguments[1].items = {filter};
  }
  call inner(c.graph(), c.symbols(), name, std::move(arguments),
             {c.result().with(reorder(c.result().shape, channels_first))});
  const expr y = convert(inner);
  for (int i = 0; i < std::ssize(inner.arguments()); ++i)
    if (inner.arguments()[i].was_read)
      c.ignore({i});
  return y.permute(inverse_permutation(channels_first));
}

inline expr resize_nearest(call& c) {
  c.ignore({"size"});
  return c.self().apply(resize_op{declared_extents(c, 2), resize_mode::nearest, false, {}, false});
}

/// With neither of its options, position i reads the image at i times the ratio of the sizes.
inline expr resize_bilinear(call& c) {
  c.ignore({"size"});
  expr x = c.self();
  const dimensions sizes = declared_extents(c, 2);
  const bool aligns = c.flag("align_corners");
  if (c.flag("half_pixel_centers") || aligns)
    return x.apply(resize_op{sizes, resize_mode::linear, aligns, {}, false});
  for (const std::int64_t axis : {2, 3}) {
    const size_expr& count = sizes[axis - 2];
    const expr reach = steps(c.graph(), count, x.size(axis));
    const expr parts = number(c.graph(), count);
    const expr before = reach.apply(binary::floor_divide, parts);
    const expr last = number(c.graph(), x.size(axis) - 1);
    const expr after = (before + 1).apply(binary::minimum, last);
    const expr excess = (reach - before * parts).cast(x.element());
    const expr share = (excess / parts.cast(x.element())).along(axis, 4);
    const expr start = x.take(axis, before);
    x = start + (x.take(axis, after) - start) * share;
  }
  return x;
}

inline expr gather_nd(call& c) {
  const expr x = c.self();
  const expr indices = c.tensor("indices");
  check_least_rank(indices.type(), 1, "the indices");
  const std::int64_t count = indices.shape().back().fixed();
  const expr merged = x.flatten(0, count - 1);
  expr positions = indices.scalar(0).cast(dtype::int64);
  for (std::int64_t axis = 0; axis < count; ++axis) {
    const expr starts = positions * number(c.graph(), x.size(axis));
    const expr wrapped = wrap_indices(indices.at(indices.rank() - 1, axis), x.size(axis));
    positions = starts + checked_indices(wrapped, x.size(axis));
  }
  return merged.take(0, positions);
}

/// MXINT8: blocks of 32 share a power of two, and each element has six binary places below that.
inline expr microscale(call& c) {
  constexpr std::int64_t block = 32;
  c.mode("elem_format", {"int8"});
  c.mode("shared_exp_method", {"max"});
  c.mode("round", {"nearest"});
  const std::int64_t last = c.self().rank() - 1;
  const std::int64_t axis = wrap_axis(c.integer("axis"), c.self().rank());
  const expr lines = c.self().move_axis(axis, last).cast(dtype::float32);
  const expr padded = lines.pad(last, 0, floor_mod(-lines.size(last), block));
  const expr x = padded.reshape({floor_div(padded.type().count(), block), block});
  const expr sizes = x.apply(unary::abs);
  const expr largest = sizes.reduce(reduction::max, {1}, true).clamp(0x1p-120, infinity);
  // The logarithm may be a little off, so its nearest power is corrected downwards.
  const expr exponent = (largest.apply(unary::log) / std::log(2.0)).apply(unary::round);
  const expr power = x.scalar(2).apply(binary::pow, exponent);
  const expr step = (largest < power).choose(power / 128, power / 64);
  const expr steps = (sizes / step + 0.5).apply(unary::floor).clamp(0, 127);
  const expr rounded = x.apply(unary::sign) * steps * step;
  return rounded.reshape(padded.shape())
      .slice(last, 0, lines.size(last))
      .move_axis(last, axis)
      .cast(c.result().element);
}

inline void add_circle_custom(spelling_table& t) {
  t.add("circle_custom::conv2d",
        [](call& c) { return as_aten(c, "conv2d", convolution, {0, 3, 1, 2}); });
  t.add("circle_custom::depthwise_conv2d",
        [](call& c) { return as_aten(c, "conv2d", convolution, {3, 0, 1, 2}); });
  t.add("circle_custom::transpose_conv",
        [](call& c) { return as_aten(c, "conv_transpose2d", convolution, {3, 0, 1, 2}); });
  t.add("circle_custom::maxpool2d", [](call& c) {
    return as_aten(c, "max_pool2d", [](call& pool) { return fixed_max_pool(pool).front(); });
  });
  t.add("circle_custom::avgpool2d", [](call& c) { return as_aten(c, "avg_pool2d", average_pool); });
  t.add("circle_custom::instance_norm", [](call& c) {
    c.ignore({"running_mean", "running_var", "use_input_stats", "momentum", "cudnn_enabled"});
    return as_aten(c, "instance_norm",
                   [](call& norm) { return group_norm(norm, norm.self(), norm.self().size(1)); });
  });
  t.add("circle_custom::resize_nearest_neighbor",
        [](call& c) { return as_aten(c, "resize", resize_nearest); });
  t.add("circle_custom::resize_bilinear",
        [](call& c) { return as_aten(c, "resize", resize_bilinear); });
  t.add("circle_custom::prelu", [](call& c) {
    const expr x = c.self();
    const expr scaled = x * c.tensor("weight");
    return (x < 0).choose(scaled, x);
  });
  t.add("circle_custom::rms_norm", [](call& c) {
    const expr x = c.self().cast(c.result().element);
    return x.apply(rms_norm_op{c.real("eps", 1e-6)}, c.tensor("weight").cast(x.element()));
  });
  t.add("circle_custom::shape", [](call& c) {
    exprs sizes;
    for (const size_expr& size : c.self().shape())
      sizes.push_back(number(c.graph(), size).reshape({1}));
    return make_concat(sizes, 0).cast(dtype::int32);
  });
  t.add("circle_custom::gather_nd", gather_nd);
  t.add("circle_custom::mx_fake_quantize", microscale);
}

}
