// The functions that read the same for `float` and `double`.
#pragma once
#include <string_view>

namespace graft::inline v0::vulkan::detail::glsl {

/// `$0` is the type. A blank line ends a function, which may call only those above it, and those
/// of its type's own library.
inline constexpr std::string_view real_functions = R"glsl(
$0 maximum($0 a, $0 b) { return mix(a, b, a < b || is_nan(b)); }

$0 minimum($0 a, $0 b) { return mix(a, b, b < a || is_nan(b)); }

// Mesa's CPU driver folds 0 / x to 0, and x / 0 to anything, wherever it can see the zero.
$0 quotient($0 a, $0 b) { return hidden(a) / hidden(b); }

$0 square_root($0 x) { return x < 0.0 ? not_a_number() : sqrt(x); }

$0 sigmoid($0 x) { return 1.0 / (1.0 + exponential(-x)); }

$0 hyperbolic_tangent($0 x) {
  $0 e = expm1(-2.0 * abs(x));
  return with_sign(e / (e + 2.0), x);
}

$0 gelu_tanh($0 x) {
  return x * sigmoid($0(1.5957691216057308lf) * (x + $0(0.044715lf) * x * x * x));
}

$0 power($0 x, $0 y) {
  bool whole = y == trunc(y);
  if (whole && abs(y) < (abs(x) == 2.0 ? 2048.0 : 32.0)) {
    $0 product = 1.0, square = y < 0.0 ? 1.0 / x : x;
    UNROLL(bit, 11) {
      product = (int(abs(y)) >> bit & 1) == 1 ? product * square : product;
      square *= square;
    }
    return product;
  }
  if (x < 0.0 && is_finite(x) && !whole) return not_a_number();
  if (x == 1.0) return x;
  $0 size = x == -1.0 ? 1.0 : exponential(y * logarithm(abs(x)));
  return sign_bit(x) && whole && fract(0.5 * y) == 0.5 ? -size : size;
}

$0 floor_remainder($0 a, $0 b) {
  $0 rest = fmod(a, b);
  return rest != 0.0 && (rest < 0.0) != (b < 0.0) ? rest + b : rest;
}

// Not floor(a / b), which is 10 for 1 and 0.1: the quotient must agree with the remainder.
$0 floor_quotient($0 a, $0 b) {
  if (b == 0.0) return quotient(a, b);
  $0 rest = fmod(a, b);
  $0 ratio = roundEven((a - rest) / b) - $0(rest != 0.0 && (rest < 0.0) != (b < 0.0));
  return ratio == 0.0 ? with_sign($0(0), a / b) : ratio;
}
)glsl";

}
