// Sums of many floats, whose rounding errors would add up if they were added one by one.
#pragma once
#include <graft/vulkan/emit/kernel.hpp>

namespace graft::inline v0::vulkan::detail {

/// Kahan's sum. An infinite or NaN total has no error to carry.
inline constexpr std::string_view compensated_sum = R"glsl(
#define ACCUMULATE(type, total, lost, term)                                               \
  {                                                                                       \
    precise type kahan_x = (term) - lost, kahan_sum = total + kahan_x;                    \
    precise type kahan_error = (kahan_sum - total) - kahan_x;                             \
    lost = mix(type(0), kahan_error, are_finite(kahan_error));                            \
    total = kahan_sum;                                                                    \
  }

bool are_finite(float x) { return is_finite(x); }

bvec4 are_finite(vec4 x) { return lessThan(floatBitsToUint(x) & 0x7fffffffu, uvec4(0x7f800000u)); }
)glsl";

/// Whether a sum of up to `terms` elements is worth compensating. The layers of ordinary networks
/// are shorter, and lose at most 6e-5 of their sum.
inline bool needs_compensation(dtype element, std::int64_t terms) {
  return glsl::scalar_of(element) == glsl::scalar::real && terms > 4096;
}

/// Defines the statement `ACCUMULATE(type, total, lost, term)`, where `lost` starts at zero.
inline void define_accumulate(kernel& k, dtype element, std::int64_t terms) {
  if (needs_compensation(element, terms))
    k.shader().append(compensated_sum);
  else
    k.define_text("ACCUMULATE(type, total, lost, term)", "total += term");
}

}
