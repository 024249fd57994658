// Whether two programs do the same.
#pragma once
#include "effects.hpp"

namespace midend {

/// Runs both on a few inputs, and says how they differ. Where the original fails, nothing is owed.
inline std::optional<std::string> difference(const program& original, const program& changed) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 4; ++round) {
    words inputs;
    for (const value v : original.function().inputs())
      inputs.push_back(integers::sample(original.function().type_of(v), random));
    integers::state expected_memory;
    words expected;
    try {
      expected = evaluate(original, "forward", inputs, expected_memory);
    } catch (const error&) {
      continue;
    }
    integers::state memory;
    if (evaluate(changed, "forward", inputs, memory) != expected)
      return message("run ", round, " gives other results");
    // A word that is stored back unchanged is as good as one that is never stored.
    for (integers::state* held : {&memory, &expected_memory})
      std::erase_if(*held, [](const auto& at) { return at.second == initial_word(at.first); });
    if (memory != expected_memory)
      return message("run ", round, " leaves another memory");
  }
  return {};
}

} // namespace midend
