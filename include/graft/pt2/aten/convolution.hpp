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

/// Each element of a patch is added where `patches` would have taken it from.
inline expr columns_to_image(call& c) {
  c.ignore({"output_size"});
  const int_list padding = per_axis(c, "padding", {0, 0});
  const expr columns = add_batch(c, 1);
  const dimensions size = declared_extents(c, 3);
  const expr canvas =
      columns.scalar(0).expand({columns.size(0), size[0], size[1] + 2 * size_expr(padding[0]),
                                size[2] + 2 * size_expr(padding[1])});
  const expr image = put(canvas, patches(c, positions_in(canvas)), columns, reduction::sum);
  return drop_batch(c, image.slice(2, padding[0], size[1]).slice(3, padding[1], size[2]));
}

inline void add_convolutions(spelling_table& t) {
  t.add("conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution "
        "_convolution _convolution_mode",
        convolution);
  t.add("im2col", image_to_columns);
  t.add("col2im", columns_to_image);
}

}
