// The transforms of Winograd's F(4x4, 3x3). They turn a 3x3 convolution into 36 of 1x1, one for
// each point of a 6x6 tile, which together take a quarter of the multiplications.
#pragma once
#include <graft/vulkan/ops/names.hpp>

#include <array>
#include <vector>

namespace graft::inline v0::vulkan {
namespace detail::winograd {

inline constexpr std::int64_t outputs = 4;
inline constexpr std::int64_t inputs = 6;
inline constexpr std::int64_t points = inputs * inputs;

/// Polynomials are sampled at 0, ±a, ±b and infinity. With the usual 1 and 2, the rounding error is
/// three times as large.
inline constexpr double a = 0.6875;
inline constexpr double b = 1.5;
inline constexpr std::array<double, inputs - 1> samples{0, a, -a, b, -b};

using matrix = std::vector<std::vector<double>>;

/// A row is the polynomial that is zero at every other finite sample, lowest power first.
inline matrix input_matrix() {
  constexpr double aa = a * a;
  constexpr double bb = b * b;
  return {{aa * bb, 0, -aa - bb, 0, 1, 0}, {0, -a * bb, -bb, a, 1, 0},
          {0, a * bb, -bb, -a, 1, 0},      {0, -b * aa, -aa, b, 1, 0},
          {0, b * aa, -aa, -b, 1, 0},      {0, aa * bb, 0, -aa - bb, 0, 1}};
}

inline matrix filter_matrix() {
  matrix rows;
  for (const double p : samples) {
    double scale = 1;
    for (const double other : samples)
      scale /= other == p ? 1 : p - other;
    rows.push_back({scale, scale * p, scale * p * p});
  }
  rows.push_back({0, 0, 1});
  return rows;
}

inline matrix output_matrix() {
  matrix rows(outputs);
  for (const double p : samples) {
    double power = 1;
    for (std::vector<double>& row : rows) {
      row.push_back(power);
      power *= p;
    }
  }
  for (std::vector<double>& row : rows)
    row.push_back(&row == &rows.back() ? 1 : 0);
  return rows;
}

/// The float64 matrix that applies `m` along both axes of a flattened square.
inline array along_both_axes(const matrix& m) {
  std::vector<double> elements;
  for (const auto& down : m)
    for (const auto& across : m)
      for (const double first : down)
        for (const double second : across)
          elements.push_back(first * second);
  const auto rows = std::ssize(m);
  const auto columns = std::ssize(m[0]);
  return array::of<double>({rows * rows, columns * columns}, std::move(elements));
}

/// Applies `m` to the square that the last axis holds.
inline array transformed(const array& squares, const matrix& m) {
  return tensor::matmul_op{false, true}
      .evaluate(squares.to(dtype::float64), along_both_axes(m))
      .to(squares.element());
}

inline void check_image(const tensor_type& x) {
  tensor::check_rank(x, 4, "the operand");
  tensor::check_element(x, dtype::float32, "the operand");
}

}

/// From [images, channels, height, width] to [images, 36 * channels, tiles down, tiles across].
struct winograd_input_op {
  static constexpr op_signature signature{
      .name = "vulkan.winograd_input", .operands = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(winograd_input_op, (int_list, pad_before), (int_list, pad_after));

  tensor_type infer(const tensor_type& x) const {
    namespace winograd = detail::winograd;
    winograd::check_image(x);
    const tensor::conv_op conv{{1, 1}, pad_before, pad_after, {1, 1}, 1};
    const tensor_type y = conv.infer(x, x.with({1, x.size(1), 3, 3}), nullptr);
    return x.with({x.size(0), winograd::points * x.size(1), ceil_div(y.size(2), winograd::outputs),
                   ceil_div(y.size(3), winograd::outputs)});
  }

  array evaluate(tensor::tensor_evaluation& run, const array& x) const {
    using namespace detail::winograd;
    const int_list shape = tensor::actual(run, run.result_type().shape);
    const auto beyond = [&](std::int64_t axis) {
      return (shape[axis] - 1) * outputs + inputs - pad_before[axis - 2] - x.size(axis);
    };
    const array padded =
        tensor::detail::pad_with(x, {0, 0, pad_before[0], pad_before[1]},
                                 {0, 0, beyond(2), beyond(3)}, array::scalar(x.element(), 0.0));
    const array tiles = padded.windows(2, inputs, outputs, 1)
                            .windows(3, inputs, outputs, 1)
                            .reshaped({x.size(0), x.size(1), shape[2], shape[3], points});
    return transformed(tiles, input_matrix()).moved(4, 1).reshaped(shape);
  }
};

/// From [images, 36 * channels, tiles down, tiles across] and a bias, to an image of this size.
struct winograd_output_op {
  static constexpr op_signature signature{
      .name = "vulkan.winograd_output", .operands = 1, .optional = 1, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(winograd_output_op, (size_expr, height), (size_expr, width));

  tensor_type infer(const tensor_type& x, const tensor_type* bias) const {
    namespace winograd = detail::winograd;
    winograd::check_image(x);
    const size_expr channels = floor_div(x.size(1), winograd::points);
    tensor::check_type(
        &x,
        x.with({x.size(0), winograd::points * channels, ceil_div(height, winograd::outputs),
                ceil_div(width, winograd::outputs)}),
        "the operand");
    tensor::check_type(bias, x.with(dimensions{channels}), "the bias");
    return x.with({x.size(0), channels, height, width});
  }

  array evaluate(tensor::tensor_evaluation& run, const array& x, const array* bias) const {
    using namespace detail::winograd;
    const int_list shape = tensor::actual(run, run.result_type().shape);
    const array tiles = x.reshaped({shape[0], points, shape[1], x.size(2), x.size(3)}).moved(1, 4);
    const array y = transformed(tiles, output_matrix())
                        .reshaped({shape[0], shape[1], x.size(2), x.size(3), outputs, outputs})
                        .moved(4, 3)
                        .reshaped({shape[0], shape[1], outputs * x.size(2), outputs * x.size(3)})
                        .sliced(2, 0, shape[2])
                        .sliced(3, 0, shape[3]);
    return bias != nullptr ? y + bias->reshaped({shape[1], 1, 1}) : y;
  }
};

}
