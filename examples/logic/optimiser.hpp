// The pipeline, and the simulation that checks it.
#pragma once
#include "balance.hpp"
#include "restructure.hpp"

namespace logic {

using greedy_optimiser = fixpoint<cse, simplify, dce, balance>;
using optimiser = pipeline<greedy_optimiser, restructure, restructure, greedy_optimiser>;

inline std::size_t gate_count(const circuit& c) {
  return std::ranges::distance(matches(c, both(any, any)));
}

/// The first output in which two circuits are seen to differ. Up to 16 inputs, every pattern is
/// tried; beyond that, 65,536 random ones.
inline std::optional<std::string> difference(const circuit& a, const circuit& b) {
  const std::size_t count = a.inputs().size();
  const std::size_t patterns = std::size_t{1} << std::min<std::size_t>(count, 16);
  std::mt19937_64 random;
  for (std::size_t first = 0; first < patterns; first += 64) {
    std::vector<levels> inputs(count);
    for (std::size_t i = 0; i < count; ++i)
      for (std::size_t lane = 0; lane < 64; ++lane)
        inputs[i] |= ((count > 16 ? random() : (first + lane) >> i) & 1) << lane;
    const std::vector<levels> expected = evaluate(a, inputs);
    const std::vector<levels> found = evaluate(b, inputs);
    if (const auto wrong = std::ranges::mismatch(expected, found).in1; wrong != expected.end())
      return message("output ", wrong - expected.begin(), " differs");
  }
  return {};
}

} // namespace logic
