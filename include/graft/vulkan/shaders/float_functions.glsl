// The float functions that GLSL lacks, or leaves undefined where PyTorch does not.
// @param ELEMENTARY: Whether the shader needs more than tests and rounding.

float infinity() { return uintBitsToFloat(0x7f800000u); }

float not_a_number() { return uintBitsToFloat(0x7fc00000u); }

// Mesa drops `x + 0.0` and `x * 0.0` even where they are precise, which loses signs and NaN.
float hidden_zero() { return uintBitsToFloat(dispatch >> 31); }

// The same number, which no compiler can know.
float hidden(const float x) { return uintBitsToFloat(floatBitsToUint(x) | dispatch >> 31); }

// By the bits, because a driver may assume that no float is NaN.
bool is_nan(const float x) { return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u; }

bool is_finite(const float x) { return (floatBitsToUint(x) & 0x7fffffffu) < 0x7f800000u; }

bool sign_bit(float x) { return floatBitsToInt(x) < 0; }

// Not by joining bits, which LLVM 15 miscompiles for Mesa's CPU driver.
float with_sign(float x, float of) { return mix(abs(x), -abs(x), sign_bit(of)); }

float upper_half(const float x) { return uintBitsToFloat(floatBitsToUint(x) & 0xfffff000u); }

// To the nearest float16, with ties to even.
float round_float16(float x) {
  uint bits = floatBitsToUint(x);
  float normal = uintBitsToFloat((bits + 0xfffu + (bits >> 13 & 1u)) & ~0x1fffu);
  float finite = abs(x) < 6.103515625e-5 ? roundEven(x * 16777216.0) / 16777216.0 : normal;
  return is_nan(x) ? x : with_sign(abs(x) >= 65520.0 ? infinity() : finite, x);
}

float round_bfloat16(float x) {
  uint bits = floatBitsToUint(x);
  return is_nan(x) ? not_a_number()
                   : uintBitsToFloat((bits + 0x7fffu + (bits >> 16 & 1u)) & 0xffff0000u);
}

#if ELEMENTARY
// SwiftShader takes NaN for a large number.
float exponential(float x) { return mix(exp(x), x, is_nan(x)); }

float logarithm(float x) {
  if (x <= 0.0) return x == 0.0 ? -infinity() : not_a_number();
  return is_finite(x) ? log(x) : x;
}

float expm1(float x) {
  float series = 1.0;
  UNROLL(i, 7) series = 1.0 + series * x * (1.0 / float(8 - i));
  return abs(x) < 0.4 ? x * series : exponential(x) - 1.0;
}

// log(1 + x) = 2 atanh(x / (2 + x))
float log1p(float x) {
  float t = x / (2.0 + x), series = 0.0;
  UNROLL(i, 5) series = series * t * t + 1.0 / float(9 - 2 * i);
  return abs(x) < 0.3 ? 2.0 * t * series : logarithm(1.0 + x);
}

// For x >= 0, within 1.5e-7: Abramowitz and Stegun, formula 7.1.26.
float erfc(float x) {
  float t = 1.0 / (1.0 + 0.3275911 * x);
  float tail = 1.421413741 + t * (-1.453152027 + t * 1.061405429);
  return t * exp(-x * x) * (0.254829592 + t * (-0.284496736 + t * tail));
}

float erf(float x) {
  float s = x * x;
  float series = 1.0 - s * (1.0 / 3.0 - s * (0.1 - s * (1.0 / 42.0 - s / 216.0)));
  return s < 0.1 ? 1.12837917 * x * series : with_sign(1.0 - erfc(abs(x)), x);
}

float gelu(float x) {
  float tail = 0.5 * erfc(abs(x) * 0.70710678);
  return x * mix(1.0 - tail, tail, x < 0.0);
}

// The fraction of |x| / 2 pi in 32 bits, exact for any x from 0.5 up.
uint turns(float x) {
  const uint inverse[7] = uint[](0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u,
                                 0x36d8a566u, 0x4f10e410u);
  uint mantissa = (floatBitsToUint(x) & 0x7fffffu) | 0x800000u;
  int skipped = clamp(int(floatBitsToUint(x) >> 23 & 0xffu) - 118, 0, 136);
  uvec3 words = uvec3(0);
  UNROLL(i, 5)
    words = mix(words, uvec3(inverse[i], inverse[i + 1], inverse[i + 2]), bvec3(skipped >> 5 == i));
  uvec2 bits = words.xy << (skipped & 31) | words.yz >> 1 >> (31 - (skipped & 31));
  uint carry, unused;
  umulExtended(mantissa, bits.y, carry, unused);
  return mantissa * bits.x + carry;
}

// The built-in functions are bounded only on [-pi, pi], and to 11 bits.
float sine(float x, bool is_cosine) {
  uint quarters = is_cosine ? 1u : sign_bit(x) ? 2u : 0u;
  float angle = abs(x);
  if (angle > 0.75) {
    uint turn = turns(x);
    quarters += (turn + 0x20000000u) >> 30;
    angle = float(int(turn << 2)) * 3.65729520e-10;
  }
  float odd = 1.0, even = 1.0;
  UNROLL(i, 4) {
    odd = 1.0 - odd * angle * angle * (1.0 / float((9 - 2 * i) * (8 - 2 * i)));
    even = 1.0 - even * angle * angle * (1.0 / float((8 - 2 * i) * (7 - 2 * i)));
  }
  float y = (quarters & 1u) == 0u ? odd * angle : even;
  return !is_finite(x) ? not_a_number() : (quarters & 2u) == 0u ? y : -y;
}

float angle_of(float y, float x) {
  precise float a = abs(x), b = abs(y), scale = max(a, b) > 1e30 ? 0.0625 : 1.0;
  precise float t = a == b ? float(a != 0.0) : min(a, b) * scale / (max(a, b) * scale);
  t /= 1.0 + sqrt(1.0 + t * t); // Half the angle, where the series is quick.
  float series = 0.0;
  UNROLL(i, 9) series = 1.0 / float(17 - 2 * i) - series * t * t;
  float angle = b > a ? 1.57079633 - 2.0 * t * series : 2.0 * t * series;
  return is_nan(x) || is_nan(y) ? x + y : with_sign(sign_bit(x) ? 3.14159265 - angle : angle, y);
}

// Exact, by long division of the mantissas. It takes at most 32 steps.
float fmod(float a, float b) {
  if (!is_finite(a) || is_nan(b) || b == 0.0) return not_a_number();
  if (abs(a) < abs(b)) return a;
  int high, low;
  uint rest = uint(frexp(abs(a), high) * 16777216.0);
  uint divisor = uint(frexp(abs(b), low) * 16777216.0);
  rest %= divisor;
  for (int bits = high - low; bits > 0; bits -= 8) rest = (rest << min(bits, 8)) % divisor;
  return with_sign(ldexp(float(rest) / 16777216.0, low), a);
}
#endif
