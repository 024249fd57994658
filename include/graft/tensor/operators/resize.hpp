// Resampling, with PyTorch's choice of positions and weights.
#pragma once
#include <graft/tensor/interfaces.hpp>
#include <graft/tensor/kernels/lines.hpp>

namespace graft::inline v0::tensor {

/// `area` is adaptive average pooling.
enum class resize_mode : std::uint8_t { nearest, nearest_exact, linear, cubic, area };

/// What the text form calls each enumerator.
constexpr std::array<std::string_view, 5> names_of(resize_mode) {
  return {"nearest", "nearest_exact", "linear", "cubic", "area"};
}

/// Gives the axes after batch and channel new `sizes`. `scales` is empty, or holds the factors that
/// place the samples instead of the ratios of the sizes. A linear or antialiased resize copies an
/// axis that keeps its size, whatever its factor.
struct resize_op {
  static constexpr op_signature signature{.name = "resize", .operands = 1, .pure = true};
  using traits = list<interfaces::spatial, interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(resize_op, (dimensions, sizes), (resize_mode, mode),
                           (bool, align_corners), (std::vector<double>, scales), (bool, antialias));

  /// Whether each result is one of the operand's elements.
  bool copies() const { return mode == resize_mode::nearest || mode == resize_mode::nearest_exact; }

  tensor_type infer(const tensor_type& x) const {
    check_rank(x, std::ssize(sizes) + 2, "the input");
    check_shape(sizes);
    if (std::find(x.shape.begin() + 2, x.shape.end(), 0) != x.shape.end())
      fail("an empty axis of ", x, " cannot be resized");
    const auto usable = [](double scale) { return scale >= 0x1p-32 && scale <= 0x1p32; };
    if (!scales.empty() &&
        (scales.size() != sizes.size() || !std::all_of(scales.begin(), scales.end(), usable)))
      fail("the scales ", list_text(scales), " do not suit the sizes ", list_text(sizes));
    if (!copies())
      check_floating(x);
    return x.with(spliced(x.shape, 2, x.rank() - 2, sizes));
  }
  array evaluate(tensor_evaluation& run, const array& x) const;
  static auto implement(interfaces::precision) { return interfaces::numerics::exact; }
};

/// Along one axis, result `i` is the sum over `t` of `weights[i][t] * x[indices[i][t]]`.
struct tap_table {
  array indices; ///< int64 [out, taps]
  array weights; ///< float64 [out, taps]
};

namespace detail {

/// The weights of the positions `first`, `first + 1`, ... in one result.
struct resize_window {
  std::int64_t first;
  std::vector<double> weights;
};

/// A position beyond an axis of size `in` stands for the nearer end. A short window is filled up
/// with its first position, whose weight is shared out: a weight of 0 would turn infinity into NaN.
inline tap_table tabulate_taps(const std::vector<resize_window>& windows, std::int64_t in) {
  if (in < 1)
    fail("an empty axis cannot be resized");
  std::size_t most = 1;
  for (const resize_window& window : windows)
    most = std::max(most, window.weights.size());
  int_list indices;
  std::vector<double> weights;
  for (const auto& [first, own] : windows)
    for (std::size_t t = 0; t < most; ++t) {
      indices.push_back(std::clamp<std::int64_t>(
          first + static_cast<std::int64_t>(t < own.size() ? t : 0), 0, in - 1));
      const double share = own.empty() ? 0 : own[0] / static_cast<double>(most - own.size() + 1);
      weights.push_back(t > 0 && t < own.size() ? own[t] : share);
    }
  const int_list shape{std::ssize(windows), static_cast<std::int64_t>(most)};
  return {array::of(shape, std::move(indices)), array::of(shape, std::move(weights))};
}

/// Samples a `filter` that reaches `radius` positions, and widens it by `step` when shrinking.
inline resize_window antialiased_window(double center, double step, std::int64_t in, double radius,
                                        const std::function<double(double)>& filter) {
  const double width = std::max(step, 1.0);
  const double start = std::max(std::floor(center - radius * width + 0.5), 0.0);
  const double end = std::min(std::floor(center + radius * width + 0.5), static_cast<double>(in));
  resize_window window{static_cast<std::int64_t>(start), {}};
  for (std::int64_t k = window.first; static_cast<double>(k) < end; ++k)
    window.weights.push_back(filter((static_cast<double>(k) - center + 0.5) / width));
  const double total = std::accumulate(window.weights.begin(), window.weights.end(), 0.0);
  for (double& weight : window.weights)
    weight /= total != 0 ? total : 1;
  return window;
}

/// The weight of a sample at some distance. `slope` is the cubic's at distance 1.
inline double filter_weight(resize_mode mode, double distance, double slope) {
  const double x = std::abs(distance);
  if (mode == resize_mode::linear)
    return std::max(1 - x, 0.0);
  if (x < 1)
    return ((slope + 2) * x - (slope + 3)) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * slope : 0;
}

/// Positions are found in `float`, as PyTorch finds them: it decides which neighbour is nearest.
inline resize_window window_at(const resize_op& op, std::int64_t i, float step, std::int64_t in,
                               std::int64_t out) {
  const auto position = static_cast<float>(i);
  const float center = (position + 0.5F) * step;
  if (op.copies())
    return {static_cast<std::int64_t>(op.mode == resize_mode::nearest ? position * step : center),
            {1}};
  if (op.mode == resize_mode::area) {
    const std::int64_t first = i * in / out;
    const std::int64_t count = ((i + 1) * in + out - 1) / out - first;
    return {first, std::vector<double>(count, 1 / static_cast<double>(count))};
  }
  const bool is_linear = op.mode == resize_mode::linear;
  if ((is_linear || op.antialias) && in == out)
    return {i, {1}};
  if (op.antialias)
    return antialiased_window(center, step, in, is_linear ? 1 : 2, [&](double distance) {
      return filter_weight(op.mode, distance, -0.5);
    });

  const float source = op.align_corners ? position * step : center - 0.5F;
  resize_window result{static_cast<std::int64_t>(std::floor(source)) - (is_linear ? 0 : 1), {}};
  for (std::int64_t k = result.first; k < result.first + (is_linear ? 2 : 4); ++k)
    result.weights.push_back(filter_weight(op.mode, static_cast<double>(k) - source, -0.75));
  return result;
}

inline float resize_step(const resize_op& op, std::int64_t axis, std::int64_t in,
                         std::int64_t out) {
  if (op.align_corners && !op.copies())
    return out > 1 ? static_cast<float>(in - 1) / static_cast<float>(out - 1) : 0;
  return op.scales.empty() ? static_cast<float>(in) / static_cast<float>(out)
                           : static_cast<float>(1 / op.scales[axis]);
}

} // namespace detail

/// How spatial axis number `axis` goes from size `in` to size `out`.
inline tap_table resize_taps(const resize_op& op, std::int64_t axis, std::int64_t in,
                             std::int64_t out) {
  std::vector<detail::resize_window> windows;
  windows.reserve(std::max<std::int64_t>(out, 0));
  for (std::int64_t i = 0; i < out; ++i)
    windows.push_back(detail::window_at(op, i, detail::resize_step(op, axis, in, out), in, out));
  return detail::tabulate_taps(windows, in);
}

inline array resize_op::evaluate(tensor_evaluation& run, const array& x) const {
  array y = copies() ? x : x.to(accumulator_of(x.element()));
  for (std::int64_t axis = 2; axis < x.rank(); ++axis) {
    const std::int64_t out = actual(run, sizes[axis - 2]);
    const auto [indices, weights] = resize_taps(*this, axis - 2, x.size(axis), out);
    const array source = y;
    for (std::int64_t t = 0; t < indices.size(1); ++t) {
      array term = detail::take_along(source, axis, indices.at(1, t));
      if (!copies())
        term = term * detail::along(weights.at(1, t), term, axis);
      y = t == 0 ? term : y + term;
    }
  }
  return y.to(x.element());
}

namespace words::inline objects {
/// The word by which patterns name `resize_op`.
inline constexpr op<resize_op> resize;
} // namespace words::inline objects

}
