// What float_functions.glsl has, in double precision, where GLSL has no exp, log or sin at all.

double hidden(double x) { return packDouble2x32(unpackDouble2x32(x) | dispatch >> 31); }

bool is_nan(double x) { return isnan(x); }

bool is_finite(double x) { return (unpackDouble2x32(x).y & 0x7fffffffu) < 0x7ff00000u; }

bool sign_bit(double x) { return int(unpackDouble2x32(x).y) < 0; }

double with_sign(double x, double of) { return mix(abs(x), -abs(x), sign_bit(of)); }

double upper_half(double x) { return packDouble2x32(unpackDouble2x32(x) & uvec2(0xf8000000u, ~0u)); }

// Without AVX-512, Mesa's CPU driver takes roundEven(1.5lf) for 1.
double round_to_even(double x) {
  precise double below = floor(abs(x)), rest = abs(x) - below;
  bool is_odd = below != 2.0 * floor(0.5 * below);
  return with_sign(rest > 0.5 || (rest == 0.5 && is_odd) ? below + 1.0 : below, x);
}

double two_to_the(int n) { return packDouble2x32(uvec2(0u, (n + 1023) << 20)); }

int exponent_of(double x) { return int(unpackDouble2x32(x).y >> 20 & 0x7ffu) - 1023; }

// exp(x) - 1, for x within 0.5 of 0.
double small_expm1(double x) {
  double series = 1.0;
  UNROLL(i, 15) series = 1.0 + series * x * (1.0lf / double(16 - i));
  return x * series;
}

double exponential(double x) {
  if (!(abs(x) < 750.0)) return double(exponential(float(x)));
  double halvings = roundEven(x * 1.4426950408889634lf);
  precise double rest = (x - halvings * 0.6931471803691238lf) - halvings * 1.9082149292705877e-10lf;
  int n = int(halvings);
  precise double y = (1.0 + small_expm1(rest)) * two_to_the(n / 2) * two_to_the(n - n / 2);
  return y;
}

double logarithm(double x) {
  if (x <= 0.0 || !is_finite(x)) return x < 0.0 ? not_a_number() : logarithm(float(x));
  int n = clamp(exponent_of(x * 1.4142135623730951lf), -1022, 1022);
  double near_one = x * two_to_the(-n), t = (near_one - 1.0) / (near_one + 1.0), series = 0.0;
  UNROLL(i, 18) series = series * t * t + 1.0lf / double(35 - 2 * i);
  return 2.0 * t * series + double(n) * 0.6931471805599453lf;
}

double expm1(double x) { return abs(x) < 0.5 ? small_expm1(x) : exponential(x) - 1.0; }

double log1p(double x) {
  precise double sum = 1.0 + x, kept = sum - 1.0;
  return kept == 0.0 ? x : abs(x) < 0.5 ? logarithm(sum) * x / kept : logarithm(sum);
}

// A series of positive terms. It takes 120 steps.
double erf(double x) {
  if (abs(x) > 6.0) return sign(x);
  double series = 1.0;
  for (int i = 120; i > 0; --i) series = 1.0 + series * 2.0 * x * x / double(2 * i + 1);
  return 1.1283791670955126lf * x * series * exponential(-x * x);
}

double gelu(double x) { return 0.5 * x * (1.0 + erf(x * 0.7071067811865476lf)); }

// The error grows with x from a million on.
double sine(double x, bool is_cosine) {
  double quarters = roundEven(x * 0.6366197723675814lf);
  precise double angle = (x - quarters * 1.5707963267341256lf) - quarters * 6.077100506506192e-11lf;
  int turn = int(quarters - 4.0 * floor(0.25 * quarters)) + int(is_cosine);
  double odd = 1.0, even = 1.0;
  UNROLL(i, 8) {
    odd = 1.0 - odd * angle * angle * (1.0lf / double((17 - 2 * i) * (16 - 2 * i)));
    even = 1.0 - even * angle * angle * (1.0lf / double((16 - 2 * i) * (15 - 2 * i)));
  }
  double y = (turn & 1) == 0 ? odd * angle : even;
  return (turn & 2) == 0 ? y : -y;
}

// The float angle, and then what turning back by it leaves.
double angle_of(double y, double x) {
  double size = max(abs(x), abs(y));
  if (size == 0.0 || !is_finite(size))
    return roundEven(angle_of(float(y), float(x)) * 1.27323954) * 0.7853981633974483lf;
  double rough = angle_of(float(y / size), float(x / size));
  double s = sine(rough, false), c = sine(rough, true);
  return rough + (y * c - x * s) / (x * c + y * s);
}

// Exact, by taking away doubled divisors. It takes at most 2100 steps.
double fmod(double a, double b) {
  if (!is_finite(a) || is_nan(b) || b == 0.0) return not_a_number();
  double rest = abs(a);
  for (int bits = exponent_of(a) - exponent_of(b); bits >= 0; --bits) {
    precise double part = abs(b) * two_to_the(bits / 2) * two_to_the(bits - bits / 2);
    rest -= rest >= part ? part : 0.0lf;
  }
  return with_sign(rest, a);
}
