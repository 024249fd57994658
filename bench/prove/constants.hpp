// The guards and the computed constants of the peepholes.
#pragma once
#include "language.hpp"

namespace peepholes {

inline word negated(word a) { return wrap(a.type, -a.as_signed()); }
inline word less_one(word a) { return wrap(a.type, a.as_signed() - 1); }
inline word plus_one(word a) { return wrap(a.type, a.as_signed() + 1); }
inline word sum_of(word a, word b) { return wrap(a.type, a.as_signed() + b.as_signed()); }

inline bool holds_sign_bit(word a) { return a.bits == sign_of(a.type); }
inline bool holds_last_place(word a) { return a.bits == bits_in(a.type) - 1; }
inline bool holds_natural(word a) { return a.as_signed() >= 0; }
inline bool share_no_bit(word a, word b) { return (a.bits & b.bits) == 0; }
inline bool sum_is_a_place(word a, word b) {
  return std::uint64_t{a.bits} + b.bits < bits_in(a.type);
}

inline constexpr auto is_sign_bit = guard<"it is the sign bit">(computed<holds_sign_bit>(c));
inline constexpr auto is_last_place =
    guard<"it is the width less 1">(computed<holds_last_place>(c));
inline constexpr auto is_natural = guard<"it is not negative">(computed<holds_natural>(c));
inline constexpr auto are_disjoint = guard<"they share no bit">(computed<share_no_bit>(c, d));
inline constexpr auto stay_within =
    guard<"their sum is below the width">(computed<sum_is_a_place>(c, d));

} // namespace peepholes
