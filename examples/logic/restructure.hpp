// Rules that save no gate themselves, but lead to forms in which others do, or gates are shared.
#pragma once
#include "simplify.hpp"

#include <graft/saturation.hpp>

namespace logic {

// (x ∧ y) ∧ z → x ∧ (y ∧ z)
inline constexpr rule regroup{"regroup", both(both(x, y), z), both(x, both(y, z))};

// ¬(x ∧ y) ∧ ¬(¬x ∧ z) → ¬(¬(x ∧ ¬y) ∧ ¬(¬x ∧ ¬z)): a multiplexer is inverted at its inputs
inline constexpr rule invert_choice{"invert-choice", both(nand(x, y), nand(inverse(x), z)),
                                    nand(nand(x, inverse(y)), nand(inverse(x), inverse(z)))};

/// An inverter is free in AIGER, but of two circuits the one with fewer reads better.
struct area {
  double operator()(const circuit& c, node_id n) const { return c.is<and_op>(n) ? 1 : 0x1p-20; }
};

struct restructure
    : saturate<area, double_negation, identity, contradiction, absorption, subsumption,
               substitution, resolution, factoring, regroup, invert_choice> {
  static constexpr std::string_view name = "restructure";
  static constexpr std::size_t most_added = 100'000;

  /// These rules never saturate, so the e-graph gets room in proportion to the circuit.
  static bool run(circuit& c, context<gates> settings) {
    settings.options.set(
        saturation_options{.nodes = c.size() + std::min(30 * c.size(), most_added)});
    return saturate::run(c, settings);
  }
};

} // namespace logic
