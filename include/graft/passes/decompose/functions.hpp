// Elementwise functions from commoner ones.
#pragma once
#include <graft/passes/decompose/integers.hpp>

#include <numbers>

namespace graft::inline v0::tensor {

namespace decompose {

/// c[0]·x + c[1]·x³ + c[2]·x⁵ + ...
inline expr odd_polynomial(const expr& x, std::span<const double> c) {
  const expr square = x * x;
  expr sum = x.scalar(c.back());
  for (std::size_t i = c.size() - 1; i-- > 0;)
    sum = sum * square + c[i];
  return sum * x;
}

/// A minimax fit of atanh(erf(x)), within 1e-7 of erf. Beyond 4, float32 cannot tell erf from 1.
inline expr error_function(const expr& x) {
  static constexpr std::array fit{1.12837927,     0.102769056,   -1.91830889e-4, -6.19784599e-4,
                                  8.76373097e-05, -5.6684734e-6, 1.41852129e-7};
  return odd_polynomial(x.clamp(-4, 4), fit).apply(unary::tanh);
}

/// A minimax fit of atan on [0, 1], within 1e-7, is mirrored into the other seven octants.
inline expr angle(const expr& y, const expr& x) {
  static constexpr std::array fit{0.999999901,  -0.333319905,  0.199697208,  -0.140194616,
                                  0.0991423508, -0.0594854965, 0.0242517108, -0.004693066};
  const auto has_sign_bit = [](const expr& z) { return (z < 0) | (1 / z < 0); };
  const expr across = x.apply(unary::abs);
  const expr up = y.apply(unary::abs);
  const expr steep = across < up;
  const expr slope = steep.choose(across, up) / steep.choose(up, across);
  // The quotient is NaN if both are zero or both infinite.
  const expr ratio = equals(across, up).choose((up > 0).cast(x.element()), slope);
  const expr octant = odd_polynomial(ratio, fit);
  const expr quadrant = steep.choose(std::numbers::pi / 2 - octant, octant);
  const expr half = has_sign_bit(x).choose(std::numbers::pi - quadrant, quadrant);
  return has_sign_bit(y).choose(-half, half);
}

/// Near 0 it is 2·atanh(x / (2 + x)), by its series. There 1 + x would lose x's digits, and a
/// runtime's logarithm need not be precise.
inline expr log_of_one_plus(const expr& x) {
  static constexpr std::array series{2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7};
  const expr near_zero = odd_polynomial(x / (x + 2), series);
  const expr elsewhere = (x + 1).apply(unary::log);
  return (x.apply(unary::abs) < 0.25).choose(near_zero, elsewhere);
}

inline rewrite_result unary_function(unary function, const expr& x) {
  switch (function) {
  case unary::abs:
    if (!is_integer(x.element()))
      return decline("a choice would lose the sign of a float's zero");
    return (x < 0).choose(-x, x);
  case unary::sign:
    return (x > 0).cast(x.element()) - (x < 0).cast(x.element());
  case unary::ceil:
    return -(-x).apply(unary::floor);
  case unary::trunc:
    return (x < 0).choose(x.apply(unary::ceil), x.apply(unary::floor));
  case unary::rsqrt:
    return 1 / x.apply(unary::sqrt);
  case unary::expm1:
    return (x * 0.5).apply(unary::tanh) * (x.apply(unary::exp) + 1);
  case unary::log1p:
    return log_of_one_plus(x);
  case unary::erf:
    return error_function(x);
  case unary::silu:
    return x * x.apply(unary::sigmoid);
  case unary::hardswish:
    return x * ((x + 3).clamp(0, 6) * (1.0 / 6));
  default:
    return decline("there is no decomposition of this function");
  }
}

inline expr signs_differ(const expr& a, const expr& b) {
  const expr is_negative = a < 0;
  return is_negative.apply(comparison::not_equal, b < 0);
}

/// Unlike floor(a / b), this is not misled by a quotient that rounds up to a whole number. It
/// divides the magnitudes, whose remainder is exact and finite.
inline expr floored_quotient(const expr& a, const expr& b) {
  const expr dividend = a.apply(unary::abs);
  const expr divisor = b.apply(unary::abs);
  const expr rest = dividend.apply(binary::remainder, divisor);
  const expr whole = ((dividend - rest) / divisor).apply(unary::round);
  const expr raised = whole + (rest > 0).cast(a.element());
  const expr quotient = signs_differ(a, b).choose(-raised, whole);
  return equals(b, 0).choose(a / b, quotient);
}

/// The remainder with the sign of `a`. The lowest integer has no magnitude to take it from.
inline expr truncated_remainder(const expr& a, const expr& b) {
  if (is_floating(a.element())) {
    const expr rest = a.apply(unary::abs).apply(binary::remainder, b.apply(unary::abs));
    return (a < 0).choose(-rest, rest);
  }
  const expr rest = a.apply(binary::remainder, b);
  const expr was_floored = signs_differ(a, b) & rest.apply(comparison::not_equal, 0);
  return rest - b * was_floored.cast(a.element());
}

inline rewrite_result binary_function(binary function, const root_expr& y) {
  const expr a = y.operand(0), b = y.operand(1);
  const bool real = is_floating(a.element());
  switch (function) {
  case binary::maximum:
    return (real ? (a < b) | is_nan(b) : a < b).choose(b, a);
  case binary::minimum:
    return (real ? (b < a) | is_nan(b) : b < a).choose(b, a);
  case binary::atan2:
    return angle(a, b);
  case binary::fmod:
    return truncated_remainder(a, b);
  case binary::floor_divide:
    return real ? floored_quotient(a, b) : integer_quotient(a, b);
  case binary::pow:
    return integer_power(y, a, b);
  case binary::bit_and:
  case binary::bit_or:
  case binary::bit_xor:
    return bit_by_bit(function, y, a, b);
  default:
    return decline("there is no decomposition of this function");
  }
}

inline rewrite_result function(const root_expr& y) {
  if (const auto function = unary_of(y.op()))
    return unary_function(*function, y.operand(0));
  if (const auto function = binary_of(y.op()))
    return binary_function(*function, y);
  return decline("it is no unary or binary function");
}

inline expr clamping(const clamp_op& op, const expr& x) {
  // A bound that an integer type cannot hold limits nothing.
  const bool real = is_floating(x.element());
  const double lowest = real ? -infinity : static_cast<double>(lowest_integer(x.element()));
  const double highest = real ? infinity : static_cast<double>(highest_integer(x.element()));
  const expr raised = op.low <= lowest ? x : at_least(x, op.low);
  return op.high >= highest ? raised : at_most(raised, op.high);
}

inline rewrite_result small_power(const expr& x, const expr& exponent) {
  const double e = scalar_of(x.graph(), exponent).value_or(0);
  if (exponent.rank() > x.rank() || (e < 0 && !is_floating(x.element())))
    return decline("the exponent adds axes, or is negative for integers");
  if (std::abs(e) == 0.5)
    return x.apply(e < 0 ? unary::rsqrt : unary::sqrt);
  if (e == 0 || std::abs(e) > 4 || e != std::floor(e))
    return decline("the exponent is no integer from -4 to 4, nor a half");
  const expr factor = e < 0 ? 1 / x : x;
  expr power = factor;
  for (int count = 1; count < std::abs(e); ++count)
    power = power * factor;
  return power;
}

} // namespace decompose

namespace decompositions {

/// f(xs) → the formula for f, where there is one
inline constexpr rule decompose_function{"decompose-function", any_op<elementwise>(many(xs)),
                                         by<decompose::function>};

/// clamp(x, low, high) → minimum(maximum(x, low), high)
inline constexpr rule decompose_clamp{"decompose-clamp", clamp(x), by<decompose::clamping>};

/// x³ → x·x·x
inline constexpr rule decompose_small_power{"decompose-small-power", pow(x, constant(y)),
                                            by<decompose::small_power>};

} // namespace decompositions

}
