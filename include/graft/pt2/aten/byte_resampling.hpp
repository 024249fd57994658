// Resizes of uint8 images. PyTorch computes those in fixed point, the width first, and rounds to
// bytes after each axis.
#pragma once
#include <graft/pt2/aten/conventions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The positions and weights of each tap in turn. A weight counts in units of 2 to the `-bits`.
struct byte_weights {
  int_list indices{};
  int_list weights{};
  std::int64_t taps = 1;
  int bits = 0;

  /// As many bits as leave the largest weight within int16.
  byte_weights(const std::vector<tensor::detail::resize_window>& windows, std::int64_t in) {
    constexpr int most_bits = 22;
    double largest = 0;
    for (const auto& window : windows) {
      taps = std::max(taps, std::ssize(window.weights));
      for (const double weight : window.weights)
        largest = std::max(largest, weight);
    }
    while (bits < most_bits && std::llround(std::ldexp(largest, bits + 1)) < 1 << 15)
      ++bits;
    for (std::int64_t t = 0; t < taps; ++t)
      for (const auto& [first, own] : windows) {
        indices.push_back(std::clamp<std::int64_t>(first + t, 0, in - 1));
        weights.push_back(t < std::ssize(own) ? std::llround(std::ldexp(own[t], bits)) : 0);
      }
  }
};

/// PyTorch places these windows in float64. A resize without antialiasing never widens its filter.
inline byte_weights byte_taps(const resize_op& op, std::int64_t axis, std::int64_t in) {
  const std::int64_t out = op.sizes[axis].fixed();
  const bool is_linear = op.mode == resize_mode::linear;
  const auto ratio = [](std::int64_t a, std::int64_t b) { return b > 0 ? 1.0 * a / b : 0; };
  const double step = op.align_corners    ? ratio(in - 1, out - 1)
                      : op.scales.empty() ? ratio(in, out)
                                          : 1 / op.scales[axis];
  const auto filter = [&](double distance) {
    return tensor::detail::filter_weight(op.mode, distance, op.antialias ? -0.5 : -0.75);
  };
  std::vector<tensor::detail::resize_window> windows;
  for (std::int64_t i = 0; i < out; ++i) {
    const double center = (static_cast<double>(i) + 0.5) * step;
    if (op.antialias) {
      windows.push_back(
          tensor::detail::antialiased_window(center, step, in, is_linear ? 1 : 2, filter));
      continue;
    }
    // What lies beyond an end adds to the weight of that end.
    const double source = op.align_corners ? static_cast<double>(i) * step : center - 0.5;
    const std::int64_t first = static_cast<std::int64_t>(std::floor(source)) - (is_linear ? 0 : 1);
    const auto within = [in](std::int64_t k) { return std::clamp<std::int64_t>(k, 0, in - 1); };
    auto& window = windows.emplace_back(tensor::detail::resize_window{within(first), {}});
    for (std::int64_t k = first; k < first + (is_linear ? 2 : 4); ++k) {
      window.weights.resize(within(k) - window.first + 1);
      window.weights.back() += filter(static_cast<double>(k) - source);
    }
  }
  return {windows, in};
}

/// `x` and the result hold bytes in float32. That is exact for the sums up to 15 bits of weight.
inline expr resample_bytes(const resize_op& op, expr x, std::int64_t axis) {
  const byte_weights table = byte_taps(op, axis - 2, x.size(axis).fixed());
  const dtype element = table.bits <= 15 ? dtype::float32 : dtype::int32;
  const int_list shape{unrolled(table.taps), op.sizes[axis - 2].fixed()};
  const array indices = array::of(shape, table.indices).to(dtype::int32);
  const array weights = array::of(shape, table.weights).to(element);
  const std::int64_t unit = std::int64_t{1} << table.bits;
  x = x.cast(element);
  expr sum = x.scalar(unit / 2);
  for (std::int64_t t = 0; t < table.taps; ++t) {
    const expr term = x.take(axis, make_constant(x.graph(), indices.at(0, t)));
    sum = sum + term * make_constant(x.graph(), weights.at(0, t)).along(axis, x.rank());
  }
  const expr whole = element == dtype::int32
                         ? sum.apply(binary::floor_divide, unit).cast(dtype::float32)
                         : (sum * std::ldexp(1.0, -table.bits)).apply(unary::floor);
  return whole.clamp(0, 255);
}

/// With a dynamic size the weights are floats, so a result may be a step from PyTorch's.
inline expr resize_bytes(const resize_op& op, expr x) {
  x = x.cast(dtype::float32);
  for (std::int64_t axis = x.rank(); axis-- > 2;) {
    const size_expr& length = op.sizes[axis - 2];
    if (length == x.size(axis))
      continue;
    if (length.is_static() && x.size(axis).is_static()) {
      x = resample_bytes(op, x, axis);
      continue;
    }
    resize_op one = op;
    one.sizes = replaced(sizes(x, 2, x.rank()), axis - 2, length);
    if (!op.scales.empty())
      one.scales =
          replaced(std::vector<double>(op.scales.size(), 1), axis - 2, op.scales[axis - 2]);
    x = (x.apply(one) + 0.5).apply(unary::floor).clamp(0, 255);
  }
  return x.cast(dtype::uint8);
}

}
