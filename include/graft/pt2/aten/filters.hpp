// Resizes that `resize` has no mode for. Each result is a weighted sum of neighboring pixels.
#pragma once
#include <graft/pt2/aten/resampling.hpp>

#include <numbers>

namespace graft::inline v0::pt2::detail::aten {

using tensor::detail::antialiased_window;
using tensor::detail::resize_window;

/// The pixels that make result `i`, when results lie `step` apart on an axis of `length` pixels.
using filter = resize_window (*)(double i, double step, std::int64_t length);

/// sinc(d) * sinc(d / 3) within three pixels, widened when shrinking.
inline resize_window lanczos_window(double i, double step, std::int64_t length) {
  return antialiased_window((i + 0.5) * step, step, length, 3, [](double distance) {
    const auto sinc = [](double x) {
      return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
    };
    return std::abs(distance) < 3 ? sinc(distance) * sinc(distance / 3) : 0;
  });
}

/// Each pixel counts by how much of it the result covers. OpenCV leaves out slivers.
inline resize_window covered_window(double i, double step, std::int64_t length) {
  const double start = i * step;
  const double end = std::min(start + step, static_cast<double>(length));
  resize_window window{static_cast<std::int64_t>(start), {}};
  for (std::int64_t k = window.first; static_cast<double>(k) < end; ++k) {
    const auto edge = static_cast<double>(k);
    const double share = std::min(edge + 1, end) - std::max(edge, start);
    window.weights.push_back(share > 1e-3 ? share / (end - start) : 0);
  }
  return window;
}

/// What OpenCV's area mode does once either axis grows: it blends two pixels.
inline resize_window blended_window(double i, double step, std::int64_t) {
  const double first = std::floor(i * step);
  const double beyond = std::max(i + 1 - (first + 1) / step, 0.0);
  const double share = beyond - std::floor(beyond);
  return {static_cast<std::int64_t>(first), {1 - share, share}};
}

/// How far apart the results lie along a spatial axis, in pixels of `x`.
inline double pixel_step(call& c, expr x, std::int64_t axis) {
  check_axis(axis, x.rank());
  const std::vector<double> factors = scale_factors(c);
  if (!factors.empty() && (std::ssize(factors) != x.rank() - 2 || !(factors[axis - 2] >= 0x1p-32)))
    fail("the scales ", list_text(factors), " do not suit it");
  return factors.empty() ? static_cast<double>(x.size(axis).fixed()) /
                               static_cast<double>(c.result().size(axis).fixed())
                         : 1 / factors[axis - 2];
}

inline expr apply_filter(call& c, expr x, filter window_at) {
  c.ignore({"output_size", "align_corners"});
  check_floating(x.type());
  check_rank(x.type(), 4, "the input");
  for (std::int64_t axis = 2; axis < x.rank(); ++axis) {
    const std::int64_t length = x.size(axis).fixed();
    const std::int64_t count = c.result().size(axis).fixed();
    if (count == length && window_at == lanczos_window) // PyTorch ignores the factor then.
      continue;
    if (std::max(length, count) > 1 << 20)
      fail("an axis of over 2^20 pixels is not supported");
    const double step = pixel_step(c, x, axis);
    // Every window is filled up to the widest, so far too many of them would take much memory.
    if (step * static_cast<double>(count - 1) > 2 * static_cast<double>(length))
      fail("the scale ", 1 / step, " does not take ", length, " pixels to ", count);
    std::vector<resize_window> windows;
    windows.reserve(count);
    for (std::int64_t i = 0; i < count; ++i)
      windows.push_back(window_at(static_cast<double>(i), step, length));
    const auto [indices, weights] = tensor::detail::tabulate_taps(windows, length);
    const expr shares = make_constant(c.graph(), weights.to(x.element()));
    const expr taps = x.take(axis, make_constant(c.graph(), indices));
    x = (taps * shares.reshape(joined({shares.shape(), dimensions(x.rank() - axis - 1, 1)})))
            .reduce(reduction::sum, {axis + 1});
  }
  return x;
}

inline void add_filters(spelling_table& t) {
  t.add("_upsample_lanczos2d_aa",
        composite([](call& c, expr x) { return apply_filter(c, x, lanczos_window); }));
  t.add("_upsample_inter_area2d", composite([](call& c, expr x) {
          const bool shrinks = pixel_step(c, x, 2) >= 1 && pixel_step(c, x, 3) >= 1;
          return apply_filter(c, x, shrinks ? covered_window : blended_window);
        }));
}

}
