// Pools from slices, and transposed convolutions from plain ones.
#pragma once
#include <graft/passes/decompose/formula.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

/// Pads the spatial axes as the window asks.
inline expr pad_for_window(const detail::window& by, const expr& x, double fill) {
  const dimensions before = to_dimensions(spliced(by.before, 0, 0, {0, 0}));
  const dimensions after = to_dimensions(spliced(by.after, 0, 0, {0, 0}));
  if (before == dimensions(x.rank()) && after == before)
    return x;
  return x.apply(pad_op{before, after, pad_mode::constant, fill});
}

inline double lowest_of(const expr& x) {
  return is_floating(x.element()) ? -infinity : static_cast<double>(lowest_integer(x.element()));
}

/// What tap number `tap` of spatial axis `i` sees of a padded tensor, in every window.
inline expr tap_of(const detail::window& by, const expr& padded, std::int64_t i, std::int64_t tap) {
  const size_expr count = floor_div(padded.size(2 + i) - by.span(i), by.stride[i]) + 1;
  return padded.slice(2 + i, tap * by.dilation[i], count, by.stride[i]);
}

/// Sums and maxima are separable, so the slices number the sum of the kernel's sizes.
inline expr combine_taps(const detail::window& by, expr padded, binary function) {
  for (std::int64_t i = 0; i < by.rank(); ++i) {
    expr combined = tap_of(by, padded, i, 0);
    for (std::int64_t tap = 1; tap < detail::unrolled(by.kernel[i]); ++tap)
      combined = combined.apply(function, tap_of(by, padded, i, tap));
    padded = combined;
  }
  return padded;
}

inline expr window_maxima(const max_pool_op& op, const expr& x) {
  return combine_taps(op.window(), pad_for_window(op.window(), x, lowest_of(x)), binary::maximum);
}

/// How many elements of `x` each window holds.
inline expr window_counts(const detail::window& by, const expr& x) {
  const expr ones = x.scalar(1).expand(spliced(x.shape(), 0, 2, {1, 1}));
  const expr counts = combine_taps(by, pad_for_window(by, ones, 0), binary::add);
  const std::optional<lazy_array> known = folded(x.graph(), counts);
  return known ? make_constant(x.graph(), *known) : counts;
}

inline expr window_means(const avg_pool_op& op, const expr& x) {
  const detail::window by = op.window();
  return combine_taps(by, pad_for_window(by, x, 0), binary::add) / window_counts(by, x);
}

inline expr peak_positions(const max_pool_indices_op& op, const expr& x) {
  const detail::window by = op.window();
  const dimensions plane = spliced(x.shape(), 0, 2, {1, 1});
  const expr numbers = pad_for_window(by, x, lowest_of(x));
  const expr places = pad_for_window(by, positions(x.graph(), product(plane)).reshape(plane), -1);
  const int_list strides = dense_strides(by.kernel);
  expr best;
  expr where;
  for (std::int64_t tap = 0; tap < detail::unrolled(product(by.kernel)); ++tap) {
    expr number = numbers;
    expr place = places;
    for (std::int64_t i = 0; i < by.rank(); ++i) {
      number = tap_of(by, number, i, tap / strides[i] % by.kernel[i]);
      place = tap_of(by, place, i, tap / strides[i] % by.kernel[i]);
    }
    if (tap > 0) {
      const expr better = (best < number) | is_nan(number) | (where < 0);
      number = better.choose(number, best);
      place = better.choose(place, where);
    }
    best = number;
    where = place;
  }
  return where.expand(best.shape()).cast(dtype::int64);
}

/// [in, out / groups, kernel...] as the weight [out, in / groups, kernel...] of the plain
/// convolution that does the same.
inline expr mirrored_weight(expr weight, std::int64_t groups) {
  for (std::int64_t axis = 2; axis < weight.rank(); ++axis)
    weight = weight.flip(axis);
  if (groups == 1)
    return weight.transpose(0, 1);
  const dimensions grouped{groups, floor_div(weight.size(0), groups)};
  return weight.reshape(spliced(weight.shape(), 0, 1, grouped)).transpose(1, 2).flatten(0, 1);
}

inline expr convolve_with_gaps(const conv_transpose_op& op, const expr& x, const expr& weight,
                               const expr& bias) {
  const detail::window by = op.window(fixed_shape(spliced(weight.shape(), 0, 2)));
  conv_op plain{int_list(by.rank(), 1), {}, {}, op.dilation, op.groups};
  // With the channels last, the copies move whole rows.
  expr y = x.move_axis(1, x.rank() - 1);
  for (std::int64_t i = 0; i < by.rank(); ++i) {
    const std::int64_t axis = 1 + i;
    if (by.stride[i] > 1)
      y = y.unsqueeze(axis + 1).pad(axis + 1, 0, by.stride[i] - 1).flatten(axis, axis + 1);
    const std::int64_t before = checked_add(by.span(i) - 1, -by.before[i]);
    const std::int64_t after = checked_add(by.span(i) - by.stride[i], -by.after[i]);
    plain.pad_before.push_back(std::max<std::int64_t>(before, 0));
    plain.pad_after.push_back(std::max<std::int64_t>(after, 0));
    const std::int64_t skipped = plain.pad_before[i] - before;
    y = y.slice(axis, skipped, y.size(axis) - skipped - (plain.pad_after[i] - after));
  }
  return y.move_axis(x.rank() - 1, 1).apply(plain, mirrored_weight(weight, op.groups), bias);
}

} // namespace decompose

namespace decompositions {

/// max_pool(x) → the maximum of one slice for each tap
inline constexpr rule decompose_max_pool{"decompose-max-pool", max_pool[outer](x),
                                         by<decompose::window_maxima>};

/// avg_pool(x) → the sum of those slices, over the number that are not padding
inline constexpr rule decompose_avg_pool{"decompose-avg-pool", avg_pool[outer](x),
                                         by<decompose::window_means>};

/// max_pool_indices(x) → the position of the best tap so far, tap after tap
inline constexpr rule decompose_pool_indices{"decompose-pool-indices", max_pool_indices(x),
                                             by<decompose::peak_positions>};

/// conv_transpose(x, w) → conv(x with stride - 1 zeros after each element, mirrored w)
inline constexpr rule decompose_conv_transpose{"decompose-conv-transpose",
                                               conv_transpose[outer](x, w, maybe(any)),
                                               by<decompose::convolve_with_gaps>};

} // namespace decompositions

}
