// The functions that read the same for both float types.
// @uses float_functions
// @param REAL: float or double.

REAL maximum(REAL a, REAL b) { return mix(a, b, a < b || is_nan(b)); }

REAL minimum(REAL a, REAL b) { return mix(a, b, b < a || is_nan(b)); }

// Mesa's CPU driver folds 0 / x to 0, and x / 0 to anything, wherever it can see the zero.
REAL quotient(REAL a, REAL b) { return hidden(a) / hidden(b); }

REAL square_root(REAL x) { return x < 0.0 ? not_a_number() : sqrt(x); }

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
    REAL product = 1.0, square = y < 0.0 ? 1.0 / x : x;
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
  REAL ratio = roundEven((a - rest) / b) - REAL(rest != 0.0 && (rest < 0.0) != (b < 0.0));
  return ratio == 0.0 ? with_sign(REAL(0), a / b) : ratio;
}
#endif
