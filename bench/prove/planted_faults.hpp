// Rules that look right, and are wrong at both widths.
#pragma once
#include "constants.hpp"

namespace peepholes {

// Wrong for many inputs

inline constexpr rule sub_reassociates{"sub-reassociates", sub(sub(x, y), z), sub(x, sub(y, z))};
inline constexpr rule de_morgan_keeps_and{"de-morgan-keeps-and", bit_and(inv(x), inv(y)),
                                          inv(bit_and(x, y))};
inline constexpr rule shifts_cancel{"shifts-cancel", lshr(shl(x, y), y), x};
inline constexpr rule halving_cancels{"halving-cancels", sdiv(mul(x, lit<2>), lit<2>), x};
inline constexpr rule sdiv_to_ashr{"sdiv-to-ashr", sdiv(x, pow2(c)), ashr(x, exact_log2(c))};
inline constexpr rule srem_to_mask{"srem-to-mask", srem(x, pow2(c)),
                                   bit_and(x, computed<less_one>(c))};
inline constexpr rule slt_by_difference{"slt-by-difference", slt(sub(x, y), lit<0>), slt(x, y)};
inline constexpr rule lshr_over_sum{"lshr-over-sum", add(lshr(x, z), lshr(y, z)),
                                    lshr(add(x, y), z)};

// Wrong for one input only

inline constexpr rule increment_is_greater{"increment-is-greater", slt(x, add(x, lit<1>)), lit<1>};
inline constexpr rule decrement_is_less{"decrement-is-less", ult(add(x, lit<-1>), x), lit<1>};
inline constexpr rule negation_flips_sign{"negation-flips-sign", slt(negate(x), lit<0>),
                                          slt(zero, x)};
inline constexpr rule abs_is_natural{"abs-is-natural",
                                     sge(choose(slt(x, lit<0>), negate(x), x), lit<0>), lit<1>};
inline constexpr rule only_zero_is_own_negation{"only-zero-is-own-negation", eq(negate(x), x),
                                                eq(x, zero)};
inline constexpr rule never_77{"never-77", eq(x, lit<77>), lit<0>};
inline constexpr rule hash_never_hits{"hash-never-hits",
                                      eq(bit_xor(mul(x, lit<37>), lit<91>), lit<-106>), lit<0>};
inline constexpr rule udiv_by_ones_is_zero{"udiv-by-ones-is-zero", udiv(x, lit<-1>), lit<0>};
inline constexpr rule adds_a_division{"adds-a-division", bit_and(x, lit<0>), udiv(lit<0>, x)};

// Wrong for one constant only, or where a sum of two wraps

inline constexpr rule negation_into_bound{"negation-into-bound", slt(inv(x), constant(c)),
                                          sge(x, computed<negated>(c))};
inline constexpr rule not_above_constant{"not-above-constant", uge(constant(c), x),
                                         ult(x, computed<plus_one>(c))};
inline constexpr rule join_any_shifts{"join-any-shifts", shl(shl(x, constant(c)), constant(d)),
                                      shl(x, computed<sum_of>(c, d))};

struct planted_faults
    : rewrite_pass<"planted-faults", sub_reassociates, de_morgan_keeps_and, shifts_cancel,
                   halving_cancels, sdiv_to_ashr, srem_to_mask, slt_by_difference, lshr_over_sum,
                   increment_is_greater, decrement_is_less, negation_flips_sign, abs_is_natural,
                   only_zero_is_own_negation, never_77, hash_never_hits, udiv_by_ones_is_zero,
                   adds_a_division, negation_into_bound, not_above_constant, join_any_shifts> {};

} // namespace peepholes
