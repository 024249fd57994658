// Convolutions, and the operators that cut an image into patches.
#pragma once
#include <graft/pt2/aten/positions.hpp>
#include <graft/pt2/aten/spatial.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline expr convolution(call& c) {
  const expr weight = c.tensor("weight");
  const std::int64_t axes = std::max<std::int64_t>(weight.rank() - 2, 0);
  const int_list stride = per_axis(c, "stride", int_list(axes, 1));
  const int_list dilation = per_axis(c, "dilation", int_list(axes, 1));
  const int_list extra = per_axis(c, "output_padding", int_list(axes, 0));
  const std::int64_t groups = c.integer("groups", 1);
  const bool transposed = c.flag("transposed", c.name().starts_with("conv_transpose"));

  const expr x = add_batch(c, axes);
  const bool named = c.holds<std::string_view>("padding");
  int_list before = named ? int_list(axes, 0) : per_axis(c, "padding", int_list(axes, 0));
  int_list after = before;
  for (std::int64_t i = 0; i < axes; ++i)
    if (named && c.mode("padding", {"valid", "same"}) == "same") {
      const size_expr unread = floor_mod(x.size(i + 2) - 1, stride[i]);
      const std::int64_t total =
          max_size((weight.size(i + 2) - 1) * dilation[i] - unread, 0).fixed();
      before[i] = total / 2;
      after[i] = total - before[i];
    } else if (transposed) {
      after[i] = (size_expr(after[i]) - extra[i]).fixed();
    }
  const expr bias = c.maybe("bias");
  return drop_batch(
      c, transposed
             ? x.apply(conv_transpose_op{stride, before, after, dilation, groups}, weight, bias)
             : x.apply(conv_op{stride, before, after, dilation, groups}, weight, bias));
}

/// [N, C, H, W], already padded → [N, C * kernel height * kernel width, patches]
inline expr patches(call& c, expr x) {
  const int_list kernel = per_axis(c, "kernel_size", {1, 1});
  const int_list stride = per_axis(c, "stride", {1, 1});
  const int_list dilation = per_axis(c, "dilation", {1, 1});
  for (const int i : {1, 0})
    x = windows(x, i + 2, kernel[i], stride[i], dilation[i]);
  return x.permute({0, 1, 3, 5, 2, 4}).flatten(4, 5).flatten(1, 3);
}

inline expr image_to_columns(call& c) {
  const int_list padding = per_axis(c, "padding", {0, 0});
  return drop_batch(
      c, patches(c, add_batch(c, 2).pad(2, padding[0], padding[0]).pad(3, padding[1], padding[1])));
}

inline size_expr window_count(const size_expr& size, std::int64_t taps, std::int64_t stride,
                              std::int64_t dilation) {
  if (taps <= 0 || stride <= 0 || dilation <= 0)
    fail("kernel sizes, strides and dilations must be positive, but are ", taps, ", ", stride,
         " and ", dilation);
  return floor_div(size - (size_expr(taps) - 1) * dilation - 1, stride) + 1;
}

/// The sum along axis 1 of [batch, rows, length, rest], with each row `shift` further along axis 2
/// than the one before. Rows that are read back shorter than they were written slide in this way.
inline expr skewed_sum(expr x, std::int64_t shift) {
  const size_expr& rows = x.size(1);
  if (rows == 1)
    return x.squeeze(1);
  const size_expr length = x.size(2) + (rows - 1) * shift;
  const expr line = x.pad(2, 0, rows * shift).flatten(1, 2).slice(1, 0, rows * length);
  return unflatten(line, 1, {rows, length}).reduce(reduction::sum, {1});
}

/// Adds up the windows [batch, taps, windows, rest] where they overlap: [batch, positions, rest].
/// Neighboring taps that span one stride never meet, so those of all windows make one row.
inline expr overlap_add(expr x, std::int64_t stride, std::int64_t dilation) {
  const std::int64_t together = dilation == 1 ? stride : 1;
  const size_expr rows = ceil_div(x.size(1), together);
  x = unflatten(x.pad(1, 0, rows * together - x.size(1)), 1, {rows, together});
  // Rows and windows then move a tap equally far, and the fewer need less padding.
  const bool swaps = dilation == 1 && provably(x.size(3) < rows);
  x = x.permute(swaps ? int_list{0, 3, 1, 2, 4} : int_list{0, 1, 3, 2, 4});
  return skewed_sum(x.pad(3, 0, stride - together).flatten(2, 3), together * dilation);
}

/// Each element of a patch is added where `patches` would have taken it from.
inline expr columns_to_image(call& c) {
  c.ignore({"output_size"});
  const int_list kernel = per_axis(c, "kernel_size", {1, 1});
  const int_list stride = per_axis(c, "stride", {1, 1});
  const int_list dilation = per_axis(c, "dilation", {1, 1});
  const int_list padding = per_axis(c, "padding", {0, 0});
  const expr columns = add_batch(c, 1);
  const dimensions size = declared_extents(c, 3);
  dimensions counts;
  for (const int i : {0, 1})
    counts.push_back(
        window_count(size[i + 1] + 2 * size_expr(padding[i]), kernel[i], stride[i], dilation[i]));
  const auto fold_axis = [&](expr x, int i) {
    const expr sums = overlap_add(x, stride[i], dilation[i]);
    const size_expr unreached = size[i + 1] + padding[i] - sums.size(1);
    return sums.pad(1, 0, provably(unreached <= 0) ? 0 : stride[i])
        .slice(1, padding[i], size[i + 1]);
  };
  const size_expr planes = columns.size(0) * size[0];
  const expr lines = columns.cast(opmath_type(columns.element()))
                         .reshape({planes * kernel[0], kernel[1], counts[0], counts[1]})
                         .transpose(1, 2)
                         .flatten(0, 1);
  const expr rows = fold_axis(lines.unsqueeze(3), 1);
  const expr image = fold_axis(rows.reshape({planes, kernel[0], counts[0], size[2]}), 0);
  return image.reshape(c.result().shape).cast(columns.element());
}

inline void add_convolutions(spelling_table& t) {
  t.add("conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution "
        "_convolution _convolution_mode",
        convolution);
  t.add("im2col", image_to_columns);
  t.add("col2im", columns_to_image);
}

}
