// Resampling, one axis at a time, as a weighted sum of takes.
#pragma once
#include <graft/passes/decompose/indexing.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

inline expr resample_by_table(const resize_op& op, const expr& x, std::int64_t axis) {
  const tap_table taps =
      resize_taps(op, axis - 2, x.size(axis).fixed(), op.sizes[axis - 2].fixed());
  expr sum;
  for (std::int64_t tap = 0; tap < detail::unrolled(taps.indices.size(1)); ++tap) {
    expr term = x.take(axis, make_constant(x.graph(), taps.indices.at(1, tap).to(dtype::int32)));
    if (!op.copies()) {
      const expr weights = make_constant(x.graph(), taps.weights.at(1, tap).to(x.element()));
      term = term * weights.along(axis, x.rank());
    }
    sum = tap == 0 ? term : sum + term;
  }
  return sum;
}

/// Windows of a size that is not known are all taken as wide as the widest can be. What lies past
/// a window's end is replaced, since a weight of 0 would not hide a NaN.
inline expr average_windows(const expr& x, std::int64_t axis, const size_expr& length) {
  const expr target = positions(x.graph(), length).unsqueeze(1);
  const expr in = size_beside(target, x.size(axis));
  const expr out = size_beside(target, length);
  const expr first = (target * in).apply(binary::floor_divide, out);
  const expr last = ((target + 1) * in - 1).apply(binary::floor_divide, out);
  const expr taps = first + positions(x.graph(), ceil_div(x.size(axis), length) + 1);
  const expr lines = around(x, axis).take(1, at_most(taps, last));
  const expr sums = (taps <= last).unsqueeze(2).choose(lines, 0).reduce(reduction::sum, {2});
  return (sums / (last - first + 1).cast(x.element())).reshape(replaced(x.shape(), axis, length));
}

/// As `filter_weight` with the slope of antialiasing.
inline expr antialiasing_filter(resize_mode mode, const expr& distance) {
  const expr d = distance.apply(unary::abs);
  if (mode == resize_mode::linear)
    return (1 - d).clamp(0, 1);
  const expr near = (1.5 * d - 2.5) * d * d + 1;
  const expr far = (d < 2).choose((((d - 5) * d + 8) * d - 4) * -0.5, 0);
  return (d < 1).choose(near, far);
}

/// The windows lie around `centers`, which are `step` apart. Like those of `average_windows`, all
/// are taken as wide as the widest can be.
inline expr filter_windows(const resize_op& op, const expr& x, std::int64_t axis,
                           const expr& centers, const expr& step) {
  const std::int64_t radius = op.mode == resize_mode::linear ? 1 : 2;
  const size_expr reach =
      op.align_corners ? ceil_div(x.size(axis), max_size(op.sizes[axis - 2] - 1, 1))
      : op.scales.empty()
          ? ceil_div(x.size(axis), op.sizes[axis - 2])
          : size_expr(static_cast<std::int64_t>(std::ceil(1 / op.scales[axis - 2])));
  const expr width = step.clamp(1, infinity);
  const expr center = centers.unsqueeze(1);
  const expr first = (center - width * radius + 0.5).apply(unary::floor).clamp(0, infinity);
  const expr last = size_beside(center, x.size(axis) - 1);
  const expr taps = first + positions(x.graph(), 2 * radius * reach + 1).cast(dtype::float32);
  const expr is_inside = taps <= last;
  const expr shares =
      is_inside.choose(antialiasing_filter(op.mode, (taps - center + 0.5) / width), 0);
  const expr weights = (shares / shares.reduce(reduction::sum, {1}, true)).cast(x.element());
  const expr lines = around(x, axis).take(1, is_inside.choose(taps, last).cast(dtype::int32));
  const expr terms = lines * weights.unsqueeze(2);
  return equals(shares, 0)
      .unsqueeze(2)
      .choose(0, terms)
      .reduce(reduction::sum, {2})
      .reshape(replaced(x.shape(), axis, op.sizes[axis - 2]));
}

/// Keys's cubic with a slope of -0.75, for the sample at `offset` from the one before a position.
inline expr cubic_weight(const expr& fraction, int offset) {
  const expr d = offset > 0 ? offset - fraction : fraction - offset;
  return offset == 0 || offset == 1 ? (1.25 * d - 2.25) * d * d + 1
                                    : (((d - 5) * d + 8) * d - 4) * -0.75;
}

/// Whether an axis of several pixels may keep its size, although its factor is over 1.
inline bool may_ignore_factor(const resize_op& op, const expr& x, std::int64_t axis) {
  const double factor = op.scales.empty() ? 1 : op.scales[axis - 2];
  return factor > 1 && factor < 1.5 && !provably_different(x.size(axis), op.sizes[axis - 2]);
}

/// Finds the positions at run time, in float32 as PyTorch does.
inline expr resample_by_formula(const resize_op& op, const expr& x, std::int64_t axis) {
  const size_expr& in = x.size(axis);
  const size_expr& out = op.sizes[axis - 2];
  const expr i = positions(x.graph(), out).cast(dtype::float32);
  const auto sample = [&](const expr& at) {
    return x.take(axis, at_most(at_least(at, 0), size_beside(at, in - 1)).cast(dtype::int32));
  };
  expr step = op.scales.empty() ? size_beside(i, in) / size_beside(i, out)
                                : i.scalar(1 / op.scales[axis - 2]);
  if ((op.mode == resize_mode::linear || op.antialias) && may_ignore_factor(op, x, axis))
    step = (size_beside(i, out - in) > 0).choose(step, 1);
  if (op.copies())
    return sample((op.mode == resize_mode::nearest ? i : i + 0.5) * step);
  if (op.antialias && op.align_corners)
    step = size_beside(i, in - 1) / size_beside(i, max_size(out - 1, 1)) *
           size_beside(i, min_size(out - 1, 1));
  if (op.antialias)
    return filter_windows(op, x, axis, (i + 0.5) * step, step);

  const expr position = op.align_corners
                            ? i * (size_beside(i, in - 1) / size_beside(i, max_size(out - 1, 1)))
                            : (i + 0.5) * step - 0.5;
  const expr before = position.apply(unary::floor);
  const expr fraction = (position - before).cast(x.element()).along(axis, x.rank());
  if (op.mode == resize_mode::linear)
    return sample(before) * (1 - fraction) + sample(before + 1) * fraction;
  expr sum = sample(before - 1) * cubic_weight(fraction, -1);
  for (int offset = 0; offset <= 2; ++offset)
    sum = sum + sample(before + offset) * cubic_weight(fraction, offset);
  return sum;
}

inline expr resample(const resize_op& op, const expr& x) {
  expr y = x;
  for (std::int64_t axis = 2; axis < x.rank(); ++axis) {
    const size_expr& length = op.sizes[axis - 2];
    if (x.size(axis) == length && (op.scales.empty() || op.scales[axis - 2] == 1))
      continue;
    if (x.size(axis).is_static() && length.is_static())
      y = resample_by_table(op, y, axis);
    else if (op.mode == resize_mode::area)
      y = average_windows(y, axis, length);
    else
      y = resample_by_formula(op, y, axis);
  }
  return y;
}

} // namespace decompose

namespace decompositions {

/// resize(x) → Σ weights[t]·take(x, indices[t]), along each spatial axis
inline constexpr rule decompose_resize{"decompose-resize", resize[outer](x),
                                       by<decompose::resample>};

} // namespace decompositions

}
