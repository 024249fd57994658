// The discrete Fourier transform of any length, in products with small matrices.
#pragma once
#include <graft/pt2/complex/formulas.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// A transform of up to this length is one product.
inline constexpr std::int64_t longest_dft_matrix = 128;
/// A longer one has stages of about this radix, whose product costs as much as the rest of a stage.
inline constexpr std::int64_t usual_radix = 32;

/// exp(-2πi · steps / period), for floats with integer values. Whole turns are taken off exactly.
inline complex_expr clockwise(expr steps, const size_expr& period) {
  const expr turn = number(steps.graph(), period, steps.element());
  const expr rest = steps - (steps / turn).apply(unary::round) * turn;
  return phasor(rest * (-2 * std::numbers::pi / turn));
}

/// One part of exp(-2πi · row · column / n). Its zeros are exact and positive.
inline array table_of_roots(const int_list& shape, std::int64_t n, bool imaginary) {
  std::vector<double> table(product(shape));
  for (std::int64_t i = 0; i < std::ssize(table); ++i) {
    const std::int64_t steps = (i / shape[1]) * (i % shape[1]) % n;
    const double angle =
        -2 * std::numbers::pi * static_cast<double>(steps) / static_cast<double>(n);
    const bool is_zero = imaginary ? 2 * steps % n == 0 : 4 * steps == n || 4 * steps == 3 * n;
    table[i] = is_zero ? 0 : imaginary ? std::sin(angle) : std::cos(angle);
  }
  return array::of(shape, std::move(table));
}

/// exp(-2πi · row · column / n). A large table is computed by the model, to keep its file small.
inline complex_expr roots_of_unity(expr like, const size_expr& rows, const size_expr& columns,
                                   const size_expr& n) {
  tensor_graph& g = like.graph();
  const dtype element = like.element();
  if (!is_static({rows, columns, n}) || (rows * columns).fixed() > limits::folded_growth) {
    const expr row = make_iota(g, rows).cast(element).unsqueeze(1);
    return clockwise(row * make_iota(g, columns).cast(element), n);
  }
  const auto part = [&, shape = fixed_shape({rows, columns})](bool imaginary) {
    const auto make = [=, period = n.fixed()] {
      return table_of_roots(shape, period, imaginary).to(element);
    };
    const std::string formula = message(imaginary ? "-sin" : "cos", "(2 pi row column / ", n, ')');
    return make_constant(g, lazy_array::tabulated(element, shape, formula, make));
  };
  return {part(false), part(true)};
}

/// Whether the first `count` of `n` frequencies are their own mirror images: 0, and n / 2.
inline expr is_own_mirror(tensor_graph& g, const size_expr& count, const size_expr& n) {
  const expr k = make_iota(g, count);
  return equals(k, 0) | equals(k + k, number(g, n));
}

/// Small factors of `n`. Empty if it has a large one, or if only a run can tell.
inline dimensions radices_of(const size_expr& n) {
  if (provably(n <= longest_dft_matrix))
    return {n};
  if (!n.is_static())
    return {};
  dimensions odd, even;
  for (std::int64_t rest = n.fixed(); rest > 1;) {
    std::int64_t radix = rest <= 2 * usual_radix ? rest : usual_radix;
    while (rest % radix != 0)
      --radix;
    for (std::int64_t prime = usual_radix; radix == 1 && prime <= longest_dft_matrix; ++prime)
      radix = rest % prime == 0 ? prime : 1;
    if (radix == 1)
      return {};
    (radix % 2 == 0 ? even : odd).emplace_back(radix);
    rest /= radix;
  }
  // With an even radix last, frequency n / 2 of a real signal is exactly real.
  return joined({odd, even});
}

/// Small radices whose product lies from `least` to twice that. The number of stages cannot depend
/// on a run, so a dynamic length has at most four, of which the last takes what is left.
inline dimensions radices_covering(const size_expr& least) {
  const std::int64_t most =
      least.is_static() ? least.fixed() : std::min<std::int64_t>(least.range().high, 1 << 21);
  dimensions radices;
  std::int64_t covered = 1;
  for (; most / covered > 2 * usual_radix; covered *= usual_radix)
    radices.push_back(min_size(ceil_div(least, covered), usual_radix));
  radices.push_back(ceil_div(least, covered));
  return radices;
}

/// Cooley and Tukey's method on the rows of a matrix, which zeros fill up to the product of the
/// radices. A stage turns the highest digit of the position into the next digit of the frequency.
/// The first skips the zeros, and the last leaves out the frequencies from `wanted` on.
inline complex_expr dft_in_stages(complex_expr z, const dimensions& radices,
                                  const size_expr& wanted) {
  const size_expr batch = z.size(0);
  const size_expr given = z.size(1);
  dimensions digits{batch};
  size_expr done = 1;
  for (std::size_t stage = 0; stage < radices.size(); ++stage) {
    const size_expr& radix = radices[stage];
    const size_expr rest = product(std::span(radices).subspan(stage + 1));
    const bool is_last = stage + 1 == radices.size();
    const size_expr rows = stage == 0 && is_static({given, rest}) ? ceil_div(given, rest) : radix;
    const size_expr columns = is_last && done.is_static() ? ceil_div(wanted, done) : radix;
    z = z.each([&](expr x) {
      x = stage == 0 ? x.pad(1, 0, rows * rest - given) : x;
      return x.reshape({batch, rows, rest * done}).transpose(1, 2);
    });
    z = complex_product(z, roots_of_unity(z.re, rows, columns, radix),
                        [](expr a, expr b) { return a.matmul(b); });
    if (!is_last) {
      const complex_expr twiddles =
          roots_of_unity(z.re, rest, radix, rest * radix).each([](expr x) {
            return x.unsqueeze(1);
          });
      z = z.each([&](expr x) { return x.reshape({batch, rest, done, radix}); }) * twiddles;
    }
    digits.push_back(columns);
    done *= columns;
  }
  int_list highest_first = axis_range(0, std::ssize(digits));
  std::reverse(highest_first.begin() + 1, highest_first.end());
  return z.each([&](expr x) {
    return x.reshape(digits).permute(highest_first).reshape({batch, done}).slice(1, 0, wanted);
  });
}

/// A transform between two of these is the inverse one, but for its scale.
inline complex_expr swap_parts(const complex_expr& z) { return {z.im, z.re}; }

/// exp(-πi · k² / n) for `count` integers from `first`. No float could hold k².
inline complex_expr chirp(expr like, const size_expr& first, const size_expr& count,
                          const size_expr& n) {
  tensor_graph& g = like.graph();
  const expr k = make_iota(g, count) + number(g, first);
  return clockwise((k * k).apply(binary::remainder, number(g, 2 * n)).cast(like.element()), 2 * n);
}

/// Bluestein's method: since 2jk = j² + k² - (k - j)², the transform is a convolution with a chirp,
/// and that can be done by transforms of any greater length.
inline complex_expr dft_by_convolution(const complex_expr& z, const size_expr& n,
                                       const size_expr& wanted) {
  const size_expr& given = z.size(1);
  const size_expr span = given + wanted - 1;
  const dimensions radices = radices_covering(span);
  const size_expr length = product(radices);
  const complex_expr filter = chirp(z.re, 1 - given, span, n).conjugate().each([&](expr x) {
    return x.unsqueeze(0) / number(x.graph(), length, x.element());
  });
  const complex_expr response = dft_in_stages(filter, radices, length);
  const complex_expr spectrum = dft_in_stages(z * chirp(z.re, 0, given, n), radices, length);
  const complex_expr sums =
      swap_parts(dft_in_stages(swap_parts(spectrum * response), radices, span));
  complex_expr made =
      sums.each([&](expr x) { return x.slice(1, given - 1, wanted); }) * chirp(z.re, 0, wanted, n);
  if (z.is_real()) // Or rounding would choose between the angles π and -π.
    made.im = is_own_mirror(z.re.graph(), wanted, n).choose(0, made.im);
  return made;
}

enum class dft_direction : std::uint8_t { forward, inverse };

/// The first `wanted` frequencies of `z`, which is cut or filled with zeros to the length `n` along
/// `axis`. Neither direction is scaled.
inline complex_expr dft(const complex_expr& z, std::int64_t axis, const size_expr& n,
                        const size_expr& wanted, dft_direction direction) {
  if (provably(n < 1))
    fail("a transform of the length ", n, " has no meaning");
  if (direction == dft_direction::inverse)
    return z.is_real() ? dft(z, axis, n, wanted, dft_direction::forward).conjugate()
                       : swap_parts(dft(swap_parts(z), axis, n, wanted, dft_direction::forward));
  const std::int64_t last = z.re.rank() - 1;
  const size_expr given = min_size(z.size(axis), n);
  const dimensions others = spliced(z.re.shape(), axis, 1);
  const complex_expr rows = z.each([&](expr x) {
    x = x.slice(axis, 0, given).move_axis(axis, last).reshape({product(others), given});
    // A fixed length needs no dynamic size within the transform.
    return n.is_static() && (given == 0 || !given.is_static()) ? x.pad(1, 0, n - given) : x;
  });
  const dimensions radices = radices_of(n);
  const complex_expr made =
      radices.empty() ? dft_by_convolution(rows, n, wanted) : dft_in_stages(rows, radices, wanted);
  return made.each(
      [&](expr x) { return x.reshape(joined({others, {wanted}})).move_axis(last, axis); });
}

/// How many frequencies tell the whole spectrum of `n` real numbers.
inline size_expr one_side(const size_expr& n) { return floor_div(n, 2) + 1; }

/// The transform of a spectrum of which `z` is one side. It is real, and the frequencies that have
/// a mirror image count twice.
inline expr dft_of_one_side(const complex_expr& z, std::int64_t axis, const size_expr& n,
                            dft_direction direction) {
  const size_expr given = min_size(z.size(axis), one_side(n));
  const expr counts = is_own_mirror(z.re.graph(), given, n).choose(z.re.scalar(1), 2);
  const complex_expr weighted =
      z.each([&](expr x) { return x.slice(axis, 0, given) * counts.along(axis, x.rank()); });
  return dft(weighted, axis, n, n, direction).re;
}

/// As ATen numbers them.
enum class dft_scale : std::uint8_t { none, by_root, by_length };

inline complex_expr normalized(const complex_expr& z, dft_scale scale, const size_expr& n) {
  if (scale == dft_scale::none)
    return z;
  if (n.is_static()) {
    const auto length = static_cast<double>(n.fixed());
    return z * (1 / (scale == dft_scale::by_root ? std::sqrt(length) : length));
  }
  const expr length = number(z.re.graph(), n, z.re.element());
  return z / complex_expr{scale == dft_scale::by_root ? root(length) : length};
}

}
