// Kahan's sum. An infinite or NaN total has no error to carry.

#define ACCUMULATE(type, total, lost, term)                                               \
  {                                                                                       \
    precise type kahan_x = (term) - lost, kahan_sum = total + kahan_x;                    \
    precise type kahan_error = (kahan_sum - total) - kahan_x;                             \
    lost = mix(type(0), kahan_error, are_finite(kahan_error));                            \
    total = kahan_sum;                                                                    \
  }

bool are_finite(float x) { return is_finite(x); }

bvec4 are_finite(vec4 x) { return lessThan(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }
