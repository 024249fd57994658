// Wrong rules for the mid-end's language, and the tests that notice them.
#pragma once
#include <graft/reduction.hpp>
#include <midend/optimiser.hpp>

#include <doctest/doctest.h>

namespace faults {
using namespace midend;

using reduced = reduced_module<integers>;

inline value number(function& g, std::uint32_t bits) { return g.add(int_op{width::i32, bits}); }

/// Counts all but the inputs and outputs.
inline std::size_t node_count(const program& m) {
  std::size_t count = 0;
  for (const auto& [name, g] : m.functions)
    count += g.size() - g.inputs().size() - g.outputs().size();
  return count;
}

inline std::size_t node_count_with_ports(const program& m) {
  std::size_t count = 0;
  for (const auto& [name, g] : m.functions)
    count += g.size();
  return count;
}

template <class Pattern> bool holds(const program& m, Pattern wanted) {
  return std::ranges::any_of(m.functions, [&](const auto& entry) {
    for ([[maybe_unused]] const auto found : matches(entry.second, wanted))
      return true;
    return false;
  });
}

/// Wrong unless the quotient is exact or not negative.
inline constexpr rule halve_by_shift{"halve-by-shift", sdiv(x, lit<2>), lshr(x, lit<1>)};

template <const auto&... Rules> bool changes_results(const program& m, const words& inputs) {
  program changed = m;
  run<rewrite_pass<"planted", Rules...>>(changed);
  integers::state before, after;
  const words expected = evaluate(m, "forward", inputs, before);
  return evaluate(changed, "forward", inputs, after) != expected || before != after;
}

/// The message of the `error` that `action` throws.
inline std::string refusal(const std::function<void()>& action) {
  return detail::failure_of(action).value_or("nothing was refused");
}

} // namespace faults
