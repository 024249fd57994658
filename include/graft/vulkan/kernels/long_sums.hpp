// Sums of many floats, whose rounding errors would add up if they were added one by one.
#pragma once
#include <graft/vulkan/emit/kernel.hpp>

namespace graft::inline v0::vulkan::detail {

/// Whether a sum of up to `terms` elements is worth compensating. The layers of ordinary networks
/// are shorter, and lose at most 6e-5 of their sum.
inline bool needs_compensation(dtype element, std::int64_t terms) {
  return glsl::scalar_of(element) == glsl::scalar::real && terms > 4096;
}

/// Defines the statement `ACCUMULATE(type, total, lost, term)`, where `lost` starts at zero.
inline void define_accumulate(kernel& k, dtype element, std::int64_t terms) {
  if (needs_compensation(element, terms))
    k.include(shaders::compensated_sum);
  else
    k.shader().define("ACCUMULATE", "total += term", "(type, total, lost, term)");
}

}
