// The functions that we have no operator for, from those that we have. Each is written so that it
// neither overflows nor cancels where the function does not.
#pragma once
#include <graft/pt2/aten/conventions.hpp>

#include <numbers>

namespace graft::inline v0::pt2::detail::aten {

inline expr root(expr x) { return x.apply(unary::sqrt); }
inline expr logarithm(expr x) { return x.apply(unary::log); }
inline expr exponential(expr x) { return x.apply(unary::exp); }

/// The coefficients run from the highest power down.
inline expr polynomial(expr x, std::initializer_list<double> coefficients) {
  expr total;
  for (const double coefficient : coefficients)
    total = total.is_present() ? total * x + coefficient : x.scalar(coefficient);
  return total;
}

/// The float32 or float64 numbers are below 2 to this power.
inline int exponent_limit(expr x) {
  return x.element() == dtype::float64 ? std::numeric_limits<double>::max_exponent
                                       : std::numeric_limits<float>::max_exponent;
}

/// The integer powers of a base whose reciprocals are normal numbers too. They come from a table,
/// since not every target's `pow` is exact.
class power_table {
public:
  power_table(double base, expr like)
      : highest_(std::floor((exponent_limit(like) - 3) / std::log2(base))) {
    std::vector<double> powers(2 * static_cast<std::size_t>(highest_) + 1);
    for (std::size_t i = 0; i < powers.size(); ++i)
      powers[i] = std::pow(base, static_cast<double>(i) - highest_);
    table_ =
        make_constant(like.graph(), array::of({std::ssize(powers)}, powers).to(like.element()));
  }

  /// The nearest exponent that the table has.
  expr bounded(expr exponent) const { return exponent.clamp(-highest_, highest_); }
  /// `exponent` is a float with an integer value within those bounds.
  expr of(expr exponent) const { return table_.take(0, (exponent + highest_).cast(dtype::int32)); }

private:
  double highest_;
  expr table_;
};

/// k + log(x / baseᵏ) / log(base) for the nearest integer k, so that a power of the base gives k.
inline expr logarithm_to(double base, expr x) {
  const power_table powers(base, x);
  const auto roughly = [base](expr y) { return logarithm(y) * (1 / std::log(base)); };
  const expr exponent = (x > 0).choose(powers.bounded(roughly(x).apply(unary::round)), 0);
  return exponent + roughly(x / powers.of(exponent));
}

/// x·2ⁿ for integers n. Three factors take the least number past the greatest. The largest step
/// comes last, so that only it can round.
inline expr times_power_of_two(expr x, expr n) {
  const power_table powers(2, x);
  n = n.cast(x.element());
  const expr last = powers.bounded(n);
  const expr second = powers.bounded(n - last);
  for (const expr step : {powers.bounded(n - last - second), second, last})
    x = x * powers.of(step);
  return x;
}

/// A power of two, and so an exact factor, under which the squares of numbers of about this `size`
/// neither overflow nor vanish.
inline expr scale_for_squares(expr size) {
  const double usual = std::ldexp(1.0, exponent_limit(size) * 3 / 10);
  const double shift = std::ldexp(1.0, exponent_limit(size) * 7 / 10);
  const expr raising = (size < 1 / usual).choose(size.scalar(shift), 1);
  return (size > usual).choose(1 / shift, raising);
}

inline expr hypotenuse(expr a, expr b) {
  const expr scale = scale_for_squares(magnitude(a) + magnitude(b));
  const expr x = a * scale;
  const expr y = b * scale;
  const expr endless = equals(magnitude(a), infinity) | equals(magnitude(b), infinity);
  return endless.choose(infinity, root(x * x + y * y) / scale);
}

/// log(exp(a) + exp(b)) to the base whose natural logarithm is `rate`.
inline expr log_add_exp(expr a, expr b, double rate = 1) {
  const expr gap = equals(a, b).choose(0, magnitude(a - b)); // Also of equal infinities.
  return a.apply(binary::maximum, b) +
         times(exponential(gap * -rate).apply(unary::log1p), 1 / rate);
}

/// Measured from the nearer end, so that a weight of 0 or 1 gives that end.
inline expr interpolate(expr start, expr end, expr weight) {
  const expr near_start = magnitude(weight) < 0.5;
  const expr origin = near_start.choose(start, end);
  return origin + near_start.choose(weight, weight - 1) * (end - start);
}

/// exp(|x|) overflows before its half does, so it is formed from its root.
inline expr hyperbolic_cosine(expr x) {
  const expr factor = exponential(magnitude(x) * 0.5);
  const expr half = factor * 0.5 * factor;
  return half + 0.25 / half;
}

inline expr hyperbolic_sine(expr x) { return x.apply(unary::tanh) * hyperbolic_cosine(x); }

/// log(1 + excess), which is log(x + √(x² ± 1)). For a large x that is log(2x), taken from x / 2
/// because LiteRT's logarithm saturates on the largest floats.
inline expr hyperbolic_area(expr x, expr excess) {
  const expr far = logarithm(x * 0.5) + 2 * std::numbers::ln2;
  return (x > 0x1p28).choose(far, excess.apply(unary::log1p));
}

inline expr inverse_sinh(expr x) {
  const expr a = magnitude(x);
  return x.apply(unary::sign) * hyperbolic_area(a, a + a * a / (1 + root(1 + a * a)));
}

inline expr inverse_cosh(expr x) {
  const expr above = x - 1;
  return hyperbolic_area(x, above + root(above) * root(x + 1));
}

/// From 0.5 up, (x + 3)·exp(x²)·erfc(x) is a polynomial in (x - 3) / (x + 3). These interpolate it
/// at Chebyshev's points, within 3e-8 for float32 and 2e-14 for float64.
inline expr scaled_erfc_tail(expr x) {
  const expr t = 1 / (x + 3);
  const expr u = 1 - t * 6;
  const expr fit =
      x.element() == dtype::float64
          ? polynomial(u, {-3.9518045213588094e-07, 6.243430347149327e-07, 2.849692499908898e-06,
                           -4.4584317816844834e-06, -1.7570261587214915e-05, 3.0272888519645125e-05,
                           0.00010761090026168454, -0.00027674653595858125, -0.0005483224333025905,
                           0.0030340575142468037, -0.0012124148891509085, -0.02682723428036354,
                           0.11952776117226048, -0.31046726191253493, 0.5902283571069895,
                           -0.8833944531697608, 1.0740069070883282})
          : polynomial(u, {-0.000281324025, 0.00283467726, -0.00136118805, -0.026775337,
                           0.119556983, -0.310472643, 0.590226478, -0.88339429, 1.07400693});
  return t * fit;
}

inline expr complementary_erf(expr x) {
  const expr scaled = scaled_erfc_tail(x);
  const expr tail = exponential(-(x * x)) * scaled;
  return (x > 0.5).choose(tail, 1 - x.apply(unary::erf));
}

/// Giles's approximation, which has the precision of float32.
inline expr inverse_erf(expr x) {
  if (x.element() == dtype::float64)
    fail("float64 is not supported");
  const expr w = -logarithm((1 - x) * (1 + x));
  const expr center =
      polynomial(w - 2.5, {2.81022636e-08, 3.43273939e-07, -3.5233877e-06, -4.39150654e-06,
                           0.00021858087, -0.00125372503, -0.00417768164, 0.246640727, 1.50140941});
  const expr tail = polynomial(root(w) - 3, {-0.000200214257, 0.000100950558, 0.00134934322,
                                             -0.00367342844, 0.00573950773, -0.0076224613,
                                             0.00943887047, 1.00167406, 2.83297682});
  return x * equals(w, infinity).choose(w, (w < 5).choose(center, tail));
}

}
