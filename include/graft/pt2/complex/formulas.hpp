// Arithmetic and elementary functions of complex numbers. Branch cuts are those of C, and the sign
// of a zero tells the side.
#pragma once
#include <graft/pt2/aten/arithmetic.hpp>
#include <graft/pt2/complex/pairs.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline complex_expr operator-(const complex_expr& z) { return z.each(std::negate<>()); }

inline complex_expr operator+(const complex_expr& a, const complex_expr& b) {
  const expr re = a.re + b.re;
  const expr im = a.is_real() ? b.im : b.is_real() ? a.im : a.im + b.im;
  return {re, im.is_present() ? im.expand(re.shape()) : im};
}

inline complex_expr operator-(const complex_expr& a, const complex_expr& b) {
  return a.is_real() || b.is_real() ? a + -b : complex_expr{a.re - b.re, a.im - b.im};
}

/// From a `product` of real tensors, such as that of matrices.
inline complex_expr complex_product(const complex_expr& a, const complex_expr& b,
                                    expr (*product)(expr, expr)) {
  if (b.is_real())
    return a.each([&](expr x) { return product(x, b.re); });
  if (a.is_real())
    return b.each([&](expr x) { return product(a.re, x); });
  return {product(a.re, b.re) - product(a.im, b.im), product(a.re, b.im) + product(a.im, b.re)};
}

inline complex_expr operator*(const complex_expr& a, const complex_expr& b) {
  return complex_product(a, b, [](expr x, expr y) { return x * y; });
}

inline complex_expr operator*(const complex_expr& z, double factor) {
  return z.each([factor](expr x) { return times(x, factor); });
}

/// Smith's method: the divisor is first divided by its larger part, so no square can overflow.
inline complex_expr operator/(const complex_expr& a, const complex_expr& b) {
  if (b.is_real())
    return a.each([&](expr x) { return x / b.re; });
  const expr is_flat = magnitude(b.im) <= magnitude(b.re);
  const expr larger = is_flat.choose(b.re, b.im);
  const expr smaller = is_flat.choose(b.im, b.re);
  const expr ratio = smaller / equals(larger, 0).choose(1, larger);
  const complex_expr direction{is_flat.choose(1, ratio), is_flat.choose(ratio, 1)};
  return a * direction.conjugate() / complex_expr{larger + smaller * ratio};
}

inline complex_expr one_beside(const complex_expr& z) { return {z.re.scalar(1)}; }
inline complex_expr times_i(const complex_expr& z) { return {-z.im, z.re}; }
inline complex_expr over_i(const complex_expr& z) { return {z.im, -z.re}; }

/// The squares are of parts that are scaled to about 1. Unlike `hypotenuse` it compares nothing,
/// which is slow in the runtimes, and a spectrogram takes it of every element.
inline expr modulus(const complex_expr& z) {
  if (z.is_real())
    return magnitude(z.re);
  const double bound = std::ldexp(1.0, exponent_limit(z.re) * 3 / 4);
  const expr scale = (magnitude(z.re) + magnitude(z.im)).clamp(1 / bound, bound);
  const complex_expr unit = z / complex_expr{scale};
  return scale * root(unit.re * unit.re + unit.im * unit.im);
}

inline expr phase(const complex_expr& z) { return z.promoted().im.apply(binary::atan2, z.re); }
inline complex_expr phasor(expr angle) {
  return {angle.apply(unary::cos), angle.apply(unary::sin)};
}
inline complex_expr from_polar(expr radius, expr angle) {
  return complex_expr{radius} * phasor(angle);
}

inline complex_expr complex_sign(const complex_expr& z) {
  const expr radius = modulus(z);
  return z / complex_expr{equals(radius, 0).choose(1, radius)};
}

inline complex_expr complex_exp(const complex_expr& z) {
  return from_polar(exponential(z.re), z.im);
}

inline complex_expr complex_expm1(const complex_expr& z) {
  const complex_expr turn = phasor(z.im);
  const expr half = (z.im * 0.5).apply(unary::sin);
  return {z.re.apply(unary::expm1) * turn.re - 2 * half * half, exponential(z.re) * turn.im};
}

inline complex_expr complex_log(const complex_expr& z) { return {logarithm(modulus(z)), phase(z)}; }

inline complex_expr complex_log1p(const complex_expr& z) {
  const complex_expr far = complex_log(one_beside(z) + z);
  const expr near = (z.re * (z.re + 2) + z.im * z.im).apply(unary::log1p) * 0.5;
  return {(magnitude(z.re) + magnitude(z.im) < 0.5).choose(near, far.re), far.im};
}

/// The smaller part is a quotient, since its own root would cancel.
inline complex_expr complex_sqrt(const complex_expr& z) {
  const expr larger = root(magnitude(z.re) * 0.5 + modulus(z) * 0.5);
  const expr smaller = magnitude(z.im) / equals(larger, 0).choose(1, larger * 2);
  const expr is_left = z.re < 0;
  const expr height = is_left.choose(larger, smaller);
  return {is_left.choose(smaller, larger), is_negative(z.im).choose(-height, height)};
}

/// By repeated squaring.
inline complex_expr whole_power(complex_expr z, std::int64_t exponent) {
  if (exponent <= 0)
    return exponent == 0 ? complex_expr{full_like(z.re, 1)}
                         : one_beside(z) / whole_power(z, -exponent);
  std::optional<complex_expr> total;
  for (; exponent > 0; exponent /= 2, z = z * z)
    if (exponent % 2 == 1)
      total = total ? *total * z : z;
  return *total;
}

inline complex_expr complex_pow(const complex_expr& z, const complex_expr& exponent) {
  const expr radius = modulus(z);
  const expr angle = phase(z);
  const expr growth = radius.apply(binary::pow, exponent.re);
  if (exponent.is_real())
    return from_polar(growth, angle * exponent.re);
  const expr rate = logarithm(equals(radius, 0).choose(1, radius));
  return from_polar(growth * exponential(-angle * exponent.im),
                    angle * exponent.re + rate * exponent.im);
}

inline complex_expr complex_sinh(const complex_expr& z) {
  const complex_expr turn = phasor(z.im);
  return {hyperbolic_sine(z.re) * turn.re, hyperbolic_cosine(z.re) * turn.im};
}

inline complex_expr complex_cosh(const complex_expr& z) {
  const complex_expr turn = phasor(z.im);
  return {hyperbolic_cosine(z.re) * turn.re, hyperbolic_sine(z.re) * turn.im};
}

/// sinh(z) / cosh(z), with both divided by the cosh of the real part, which may overflow.
inline complex_expr complex_tanh(const complex_expr& z) {
  const complex_expr turn = phasor(z.im);
  const expr slope = z.re.apply(unary::tanh);
  return complex_expr{slope * turn.re, turn.im} / complex_expr{turn.re, slope * turn.im};
}

// The inverse functions follow Kahan, whose two roots put each cut in its place.

inline complex_expr complex_asin(const complex_expr& z) {
  const complex_expr below = complex_sqrt(one_beside(z) - z);
  const complex_expr above = complex_sqrt(one_beside(z) + z);
  return {z.re.apply(binary::atan2, (below * above).re),
          inverse_sinh((below.conjugate() * above).im)};
}

inline complex_expr complex_acos(const complex_expr& z) {
  const complex_expr below = complex_sqrt(one_beside(z) - z);
  const complex_expr above = complex_sqrt(one_beside(z) + z);
  return {below.re.apply(binary::atan2, above.re) * 2,
          inverse_sinh((above.conjugate() * below).im)};
}

inline complex_expr complex_acosh(const complex_expr& z) {
  const complex_expr below = complex_sqrt(z - one_beside(z));
  const complex_expr above = complex_sqrt(z + one_beside(z));
  return {inverse_sinh((below.conjugate() * above).re),
          below.im.apply(binary::atan2, above.re) * 2};
}

inline complex_expr complex_atanh(const complex_expr& z) {
  return (complex_log1p(z) - complex_log1p(-z)) * 0.5;
}

}
