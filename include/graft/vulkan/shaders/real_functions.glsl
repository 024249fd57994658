// The functions that read the same for both float types.
// A `const` parameter needs no variable, which keeps the SPIR-V of much-used functions small.
// @uses float_functions
// @param REAL: float or double.

REAL maximum(const REAL a, const REAL b) { return mix(a, b, a < b || is_nan(b)); }

REAL minimum(const REAL a, const REAL b) { return mix(a, b, b < a || is_nan(b)); }

// a - b * c, for a product near a. Products of halves are exact, whether or not the driver fuses.
REAL residual(const REAL a, const REAL b, const REAL c) {
  precise REAL b1 = upper_half(b), c1 = upper_half(c), b2 = b - b1, c2 = c - c1;
  precise REAL rest = (((a - b1 * c1) - b1 * c2) - b2 * c1) - b2 * c2;
  return rest;
}

// `rough` plus `rest` / `by`, unless the residual of `a` has underflowed or is not finite.
REAL corrected(const REAL rough, const REAL a, const REAL rest, const REAL by) {
  precise REAL better = rough + rest / by;
  return abs(a) > 1e-24 && rest != 0.0 && is_finite(better) ? better : rough;
}

// A GPU multiplies by a reciprocal, so that 41 / 41 is 0.99999994, and a huge or a tiny number
// has none. Mesa's CPU driver folds 0 / x to 0, and x / 0 to anything, wherever it sees the zero.
REAL quotient(const REAL a, const REAL b) {
  precise REAL scale = abs(b) > 1e30 ? 0.0625 : abs(b) < 1e-30 && abs(a) < 1e9 ? 4294967296.0 : 1.0;
  precise REAL top = hidden(a) * scale, bottom = hidden(b) * scale;
  precise REAL rough = top / bottom;
  return corrected(rough, top, residual(top, rough, bottom), bottom);
}

// A GPU's is the reciprocal of an inverse square root.
REAL square_root(const REAL x) {
  precise REAL rough = sqrt(x);
  return x < 0.0 ? not_a_number() : corrected(rough, x, residual(x, rough, rough), 2.0 * rough);
}

REAL hardswish(REAL x) { return quotient(x * clamp(x + 3.0, 0.0, 6.0), REAL(6)); }

#if ELEMENTARY
REAL sigmoid(REAL x) { return 1.0 / (1.0 + exponential(-x)); }

REAL hyperbolic_tangent(REAL x) {
  REAL e = expm1(-2.0 * abs(x));
  return with_sign(e / (e + 2.0), x);
}

REAL gelu_tanh(REAL x) {
  return x * sigmoid(REAL(1.5957691216057308lf) * (x + REAL(0.044715lf) * x * x * x));
}

REAL power(REAL x, REAL y) {
  bool whole = y == trunc(y);
  if (whole && abs(y) < (abs(x) == 2.0 ? 2048.0 : 32.0)) {
    REAL product = 1.0, square = y < 0.0 ? quotient(REAL(1), x) : x;
    UNROLL(bit, 11) {
      product = (int(abs(y)) >> bit & 1) == 1 ? product * square : product;
      square *= square;
    }
    return product;
  }
  if (x < 0.0 && is_finite(x) && !whole) return not_a_number();
  if (x == 1.0) return x;
  REAL size = x == -1.0 ? 1.0 : exponential(y * logarithm(abs(x)));
  return sign_bit(x) && whole && fract(0.5 * y) == 0.5 ? -size : size;
}

REAL floor_remainder(REAL a, REAL b) {
  REAL rest = fmod(a, b);
  return rest != 0.0 && (rest < 0.0) != (b < 0.0) ? rest + b : rest;
}

// Not floor(a / b), which is 10 for 1 and 0.1: the quotient must agree with the remainder.
REAL floor_quotient(REAL a, REAL b) {
  if (b == 0.0) return quotient(a, b);
  REAL rest = fmod(a, b);
  REAL ratio = roundEven(quotient(a - rest, b)) - REAL(rest != 0.0 && (rest < 0.0) != (b < 0.0));
  return ratio == 0.0 ? with_sign(REAL(0), a / b) : ratio;
}
#endif
