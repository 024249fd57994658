// Integer arithmetic as PyTorch defines it. A "long" is an int64 in a uvec2, low word first.

uvec2 to_long(int x) { return uvec2(x, x >> 31); }

bool long_negative(uvec2 x) { return int(x.y) < 0; }

uvec2 long_add(uvec2 a, uvec2 b) { return a + b + uvec2(0u, a.x + b.x < a.x); }

uvec2 long_sub(uvec2 a, uvec2 b) { return a - b - uvec2(0u, a.x < b.x); }

uvec2 long_neg(uvec2 x) { return long_sub(uvec2(0), x); }

uvec2 long_abs(uvec2 x) { return long_negative(x) ? long_neg(x) : x; }

uvec2 long_mul(uvec2 a, uvec2 b) {
  uint high, low;
  umulExtended(a.x, b.x, high, low);
  return uvec2(low, high + a.x * b.y + a.y * b.x);
}

bool long_less(uvec2 a, uvec2 b) { return a.y == b.y ? a.x < b.x : int(a.y) < int(b.y); }

float long_to_float(uvec2 x) {
  uvec2 size = long_abs(x);
  float y = float(size.y) * 4294967296.0 + float(size.x);
  return long_negative(x) ? -y : y;
}

double long_to_double(uvec2 x) { return double(int(x.y)) * 4294967296.0lf + double(x.x); }

uvec2 truncate_to_long(float x) {
  float high = floor(abs(x) / 4294967296.0);
  uvec2 size = uvec2(abs(x) - high * 4294967296.0, high);
  return x < 0.0 ? long_neg(size) : size;
}
uvec2 truncate_to_long(double x) {
  double high = floor(abs(x) / 4294967296.0lf);
  uvec2 size = uvec2(abs(x) - high * 4294967296.0lf, high);
  return x < 0.0 ? long_neg(size) : size;
}

// Of numbers without sign: the quotient, then the remainder. It takes at most 64 steps.
uvec4 unsigned_divide(uvec2 a, uvec2 b) {
  if ((a.y | b.y) == 0u) return uvec4(a.x / b.x, 0u, a.x % b.x, 0u);
  uvec2 rest = uvec2(0);
  for (int i = 0; i < 64; ++i) {
    rest = rest << 1 | uvec2(a.y, rest.x) >> 31;
    a = a << 1 | uvec2(0u, a.x) >> 31;
    if (rest.y == b.y ? rest.x >= b.x : rest.y > b.y) {
      rest = long_sub(rest, b);
      a.x |= 1u;
    }
  }
  return uvec4(a, rest);
}

#if CAN_FAIL
// The quotient rounded towards zero, then the remainder.
uvec4 long_divide(uvec2 a, uvec2 b) {
  if (b == uvec2(0)) {
    report_failure(b);
    return uvec4(0);
  }
  uvec4 both = unsigned_divide(long_abs(a), long_abs(b));
  return uvec4(long_negative(a ^ b) ? long_neg(both.xy) : both.xy,
               long_negative(a) ? long_neg(both.zw) : both.zw);
}

// The quotient rounded down, then the remainder.
uvec4 long_floor_divide(uvec2 a, uvec2 b) {
  uvec4 both = long_divide(a, b);
  if (both.zw == uvec2(0) || !long_negative(a ^ b)) return both;
  return uvec4(long_sub(both.xy, uvec2(1, 0)), long_add(both.zw, b));
}
#endif

// It takes at most 64 steps.
uvec2 long_power(uvec2 base, uvec2 exponent) {
  if (long_negative(exponent) && long_abs(base) != uvec2(1, 0)) return uvec2(0);
  uvec2 product = uvec2(1, 0);
  for (; exponent != uvec2(0); exponent = exponent >> 1 | uvec2(exponent.y << 31, 0u)) {
    product = (exponent.x & 1u) == 1u ? long_mul(product, base) : product;
    base = long_mul(base, base);
  }
  return product;
}

#if CAN_FAIL
// A position outside the axis fails the run.
int checked_position(uvec2 position, int extent) {
  if (position.y == 0u && position.x < uint(extent)) return int(position.x);
  report_failure(position);
  return 0;
}
#endif
