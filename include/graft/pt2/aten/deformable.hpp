// Convolutions whose taps are moved by offsets that a layer has computed.
#pragma once
#include <graft/pt2/aten/regions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The pixel before each tap, and how far the tap is from it to the next, along one axis.
struct moved_taps {
  expr pixel, fraction;

  /// The image has a margin of zeros, one pixel before and two after, where all outside it land.
  moved_taps(expr at, const size_expr& pixels) {
    const expr within = limited(at, -1, pixels);
    const expr below = within.apply(unary::floor);
    fraction = within - below;
    pixel = limited(below.cast(dtype::int32), -1, pixels) + 1;
  }
};

/// What each tap of each result sees, as [batch * height * width, taps, channels].
inline expr deformed_patches(call& c, expr x, expr weight) {
  const expr offset = wide(c, "offset");
  const size_expr groups = c.size("offset_groups");
  const size_expr tap_count = weight.size(2) * weight.size(3);
  const size_expr batch = x.size(0);
  const size_expr places = offset.size(2) * offset.size(3);
  const auto by_place = [&](expr planes) { // To [batch, places, taps, groups].
    return planes.reshape({batch, groups, tap_count, places}).permute({0, 3, 2, 1});
  };
  const auto moved = [&](std::int64_t axis, call::key stride, call::key pad, call::key dilation) {
    const expr starts = steps(c.graph(), offset.size(2 + axis), c.size(stride)).along(axis, 4);
    const expr within =
        steps(c.graph(), weight.size(2 + axis), c.size(dilation)).along(2 + axis, 4);
    const expr padded = starts + within;
    const expr plain = (padded - number(c.graph(), c.size(pad)))
                           .cast(x.element())
                           .expand({offset.size(2), offset.size(3), weight.size(2), weight.size(3)})
                           .reshape({places, tap_count, 1});
    const expr shift = by_place(offset.slice(1, axis, groups * tap_count, 2));
    return moved_taps(plain + shift, x.size(2 + axis));
  };
  const moved_taps rows = moved(0, "stride_h", "pad_h", "dilation_h");
  const moved_taps columns = moved(1, "stride_w", "pad_w", "dilation_w");

  const expr framed = x.apply(pad_op{{0, 0, 1, 1}, {0, 0, 2, 2}, pad_mode::constant, 0});
  const expr table = pixel_rows(framed.reshape(
      {batch * groups, floor_div(x.size(1), groups), framed.size(2), framed.size(3)}));
  const expr width = number(c.graph(), framed.size(3), dtype::int32);
  const expr planes = steps(c.graph(), batch * groups, framed.size(2)).cast(dtype::int32);
  const expr corner = (planes.reshape({batch, 1, 1, groups}) + rows.pixel) * width + columns.pixel;
  const auto between = [](expr a, expr b, expr fraction) {
    const expr share = flat(fraction).unsqueeze(1);
    const expr first = a * (1 - share);
    return first + b * share;
  };
  const auto line = [&](expr left) {
    const expr first = table.take(0, flat(left));
    return between(first, table.take(0, flat(left + 1)), columns.fraction);
  };
  const expr upper = line(corner);
  expr seen = between(upper, line(corner + width), rows.fraction);
  c.ignore({"mask"});
  if (c.flag("use_mask"))
    seen = seen * flat(by_place(wide(c, "mask"))).unsqueeze(1);
  return seen.reshape({batch * places, tap_count, x.size(1)});
}

inline expr deformable_convolution(call& c) {
  const expr x = wide(c, 0);
  const expr weight = wide(c, "weight");
  const expr bias = wide(c, "bias");
  check_rank(x.type(), 4, "the input");
  check_rank(weight.type(), 4, "the weight");
  const expr patches = deformed_patches(c, x, weight);
  const expr filters = weight.permute({0, 2, 3, 1}).flatten(1, 3);
  const size_expr groups = c.size("groups");
  expr rows;
  if (groups == 1) {
    rows = patches.flatten(1, 2).apply(linear_op{}, filters, bias);
  } else {
    const expr own = unflatten(filters, 0, {groups, floor_div(weight.size(0), groups)});
    const expr grouped = unflatten(patches, 2, {groups, weight.size(1)}).move_axis(2, 0);
    rows = grouped.flatten(2, 3).apply(matmul_op{false, true}, own).transpose(0, 1).flatten(1, 2) +
           bias;
  }
  const tensor_type& offsets = c.tensor("offset").type();
  return rows.reshape({x.size(0), offsets.size(2), offsets.size(3), weight.size(0)})
      .permute({0, 3, 1, 2})
      .cast(c.result().element);
}

}
