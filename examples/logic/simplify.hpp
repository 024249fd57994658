// Local rules, none of which adds an AND gate.
#pragma once
#include "circuit.hpp"

namespace logic {
using namespace graft::captures;

constexpr auto nand(auto a, auto b) { return inverse(both(a, b)); }

// ¬¬x → x
inline constexpr rule double_negation{"double-negation", inverse(inverse(x)), x};

// x ∧ 1 → x, and x ∧ x → x
inline constexpr rule identity{"identity", both(x, one_of(high, x)), x};

// x ∧ 0 → 0, x ∧ ¬x → 0, and the same with x or ¬x one gate down
inline constexpr rule contradiction{
    "contradiction",
    one_of(both(any, low),
           both(one_of(x, both(x, any)), one_of(inverse(x), both(inverse(x), any)))),
    low};

// (x ∧ y) ∧ x → x ∧ y
inline constexpr rule absorption{"absorption", both(as(z, both(x, any)), x), z};

// (x ∧ y) ∧ (x ∧ z) → (x ∧ y) ∧ z
inline constexpr rule shared_factor{"shared-factor", both(as(w, both(x, any)), both(x, z)),
                                    both(w, z)};

// ¬(x ∧ y) ∧ ¬x → ¬x, and ¬(¬x ∧ y) ∧ x → x
inline constexpr rule subsumption{
    "subsumption", one_of(both(nand(x, any), as(z, inverse(x))), both(nand(inverse(z), any), z)),
    z};

// ¬(x ∧ y) ∧ x → ¬y ∧ x
inline constexpr rule substitution{"substitution", both(nand(x, y), x), both(inverse(y), x)};

// ¬(x ∧ y) ∧ ¬(x ∧ ¬y) → ¬x
inline constexpr rule resolution{"resolution", both(nand(x, y), nand(x, inverse(y))), inverse(x)};

/// A gate that something else reads would stay, and then factoring saves nothing.
constexpr auto spare_nand(auto a, auto b) { return only_use(inverse(only_use(both(a, b)))); }

// ¬(x ∧ y) ∧ ¬(x ∧ z) → ¬(x ∧ (y ∨ z))
inline constexpr rule factoring{"factoring", both(spare_nand(x, y), spare_nand(x, z)),
                                nand(x, nand(inverse(y), inverse(z)))};

struct simplify : rewrite_pass<"simplify", double_negation, identity, contradiction, absorption,
                               shared_factor, subsumption, substitution, resolution, factoring> {};

} // namespace logic
