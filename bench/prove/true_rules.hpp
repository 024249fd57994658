// Peepholes of the kinds that compilers' instruction combiners have.
#pragma once
#include "constants.hpp"

namespace peepholes {

// Sums and differences

inline constexpr rule add_zero{"add-zero", add(x, lit<0>), x};
inline constexpr rule sub_zero{"sub-zero", sub(x, lit<0>), x};
inline constexpr rule sub_self{"sub-self", sub(x, x), lit<0>};
inline constexpr rule add_self{"add-self", add(x, x), shl(x, lit<1>)};
inline constexpr rule neg_neg{"neg-neg", negate(negate(x)), x};
inline constexpr rule add_neg{"add-neg", add(x, negate(y)), sub(x, y)};
inline constexpr rule sub_neg{"sub-neg", sub(x, negate(y)), add(x, y)};
inline constexpr rule neg_sub{"neg-sub", negate(sub(x, y)), sub(y, x)};
inline constexpr rule add_then_sub{"add-then-sub", sub(add(x, y), y), x};
inline constexpr rule sub_then_add{"sub-then-add", add(sub(x, y), y), x};
inline constexpr rule sub_own_sum{"sub-own-sum", sub(x, add(x, y)), negate(y)};
inline constexpr rule sub_own_difference{"sub-own-difference", sub(x, sub(x, y)), y};
inline constexpr rule common_addend{"common-addend", sub(add(x, y), add(x, z)), sub(y, z)};
inline constexpr rule telescope{"telescope", add(sub(x, y), sub(y, z)), sub(x, z)};
inline constexpr rule add_two_negations{"add-two-negations", add(negate(x), negate(y)),
                                        negate(add(x, y))};
inline constexpr rule inv_plus_one{"inv-plus-one", add(inv(x), lit<1>), negate(x)};
inline constexpr rule add_own_inverse{"add-own-inverse", add(x, inv(x)), lit<-1>};
inline constexpr rule sub_from_ones{"sub-from-ones", sub(lit<-1>, x), inv(x)};
inline constexpr rule inv_of_decrement{"inv-of-decrement", inv(add(x, lit<-1>)), negate(x)};
inline constexpr rule neg_of_inverse{"neg-of-inverse", negate(inv(x)), add(x, lit<1>)};
inline constexpr rule sub_inverses{"sub-inverses", sub(inv(x), inv(y)), sub(y, x)};
inline constexpr rule inv_of_sum{"inv-of-sum", inv(add(inv(x), y)), sub(x, y)};
inline constexpr rule join_addends{"join-addends", add(add(x, constant(c)), constant(d)),
                                   add(x, add(c, d))};
inline constexpr rule sub_constant{"sub-constant", sub(x, constant(c)),
                                   add(x, computed<negated>(c))};
inline constexpr rule inverse_plus_constant{"inverse-plus-constant", add(inv(x), constant(c)),
                                            sub(computed<less_one>(c), x)};
inline constexpr rule add_sign_bit{"add-sign-bit", add(x, where(constant(c), is_sign_bit)),
                                   bit_xor(x, c)};

// Products and quotients

inline constexpr rule mul_zero{"mul-zero", mul(x, lit<0>), lit<0>};
inline constexpr rule mul_one{"mul-one", mul(x, lit<1>), x};
inline constexpr rule mul_minus_one{"mul-minus-one", mul(x, lit<-1>), negate(x)};
inline constexpr rule mul_to_shl{"mul-to-shl", mul(x, pow2(c)), shl(x, exact_log2(c))};
inline constexpr rule mul_three{"mul-three", mul(x, lit<3>), add(shl(x, lit<1>), x)};
inline constexpr rule mul_seven{"mul-seven", mul(x, lit<7>), sub(shl(x, lit<3>), x)};
inline constexpr rule mul_negations{"mul-negations", mul(negate(x), negate(y)), mul(x, y)};
inline constexpr rule mul_negation{"mul-negation", mul(negate(x), y), negate(mul(x, y))};
inline constexpr rule factor_sum{"factor-sum", add(mul(x, y), mul(x, z)), mul(x, add(y, z))};
inline constexpr rule factor_difference{"factor-difference", sub(mul(x, y), mul(x, z)),
                                        mul(x, sub(y, z))};
inline constexpr rule one_more_time{"one-more-time", add(mul(x, constant(c)), x),
                                    mul(x, add(c, lit<1>))};
inline constexpr rule join_factors{"join-factors", mul(mul(x, constant(c)), constant(d)),
                                   mul(x, mul(c, d))};
inline constexpr rule sdiv_one{"sdiv-one", sdiv(x, lit<1>), x};
inline constexpr rule sdiv_minus_one{"sdiv-minus-one", sdiv(x, lit<-1>), negate(x)};
inline constexpr rule srem_one{"srem-one", srem(x, lit<1>), lit<0>};
inline constexpr rule udiv_of_zero{"udiv-of-zero", udiv(lit<0>, x), lit<0>};
inline constexpr rule udiv_to_lshr{"udiv-to-lshr", udiv(x, pow2(c)), lshr(x, exact_log2(c))};
inline constexpr rule urem_to_mask{"urem-to-mask", urem(x, pow2(c)),
                                   bit_and(x, computed<less_one>(c))};
inline constexpr rule udiv_by_ones{"udiv-by-ones", udiv(x, lit<-1>),
                                   choose(eq(x, lit<-1>), lit<1>, lit<0>)};

// Bits

inline constexpr rule and_zero{"and-zero", bit_and(x, lit<0>), lit<0>};
inline constexpr rule and_ones{"and-ones", bit_and(x, lit<-1>), x};
inline constexpr rule and_self{"and-self", bit_and(x, x), x};
inline constexpr rule and_inverse{"and-inverse", bit_and(x, inv(x)), lit<0>};
inline constexpr rule or_zero{"or-zero", bit_or(x, lit<0>), x};
inline constexpr rule or_ones{"or-ones", bit_or(x, lit<-1>), lit<-1>};
inline constexpr rule or_self{"or-self", bit_or(x, x), x};
inline constexpr rule or_inverse{"or-inverse", bit_or(x, inv(x)), lit<-1>};
inline constexpr rule xor_zero{"xor-zero", bit_xor(x, lit<0>), x};
inline constexpr rule xor_self{"xor-self", bit_xor(x, x), lit<0>};
inline constexpr rule xor_twice{"xor-twice", bit_xor(bit_xor(x, y), y), x};
inline constexpr rule and_absorbs{"and-absorbs", bit_and(x, bit_or(x, y)), x};
inline constexpr rule or_absorbs{"or-absorbs", bit_or(x, bit_and(x, y)), x};
inline constexpr rule de_morgan_and{"de-morgan-and", bit_and(inv(x), inv(y)), inv(bit_or(x, y))};
inline constexpr rule de_morgan_or{"de-morgan-or", bit_or(inv(x), inv(y)), inv(bit_and(x, y))};
inline constexpr rule xor_inverses{"xor-inverses", bit_xor(inv(x), inv(y)), bit_xor(x, y)};
inline constexpr rule factor_and{"factor-and", bit_or(bit_and(x, y), bit_and(x, z)),
                                 bit_and(x, bit_or(y, z))};
inline constexpr rule factor_or{"factor-or", bit_and(bit_or(x, y), bit_or(x, z)),
                                bit_or(x, bit_and(y, z))};
inline constexpr rule factor_xor{"factor-xor", bit_xor(bit_and(x, y), bit_and(x, z)),
                                 bit_and(x, bit_xor(y, z))};
inline constexpr rule spelled_out_xor{
    "spelled-out-xor", bit_or(bit_and(x, inv(y)), bit_and(inv(x), y)), bit_xor(x, y)};
inline constexpr rule either_not_both{"either-not-both", bit_and(bit_or(x, y), inv(bit_and(x, y))),
                                      bit_xor(x, y)};
inline constexpr rule and_xor_or{"and-xor-or", bit_xor(bit_and(x, y), bit_or(x, y)), bit_xor(x, y)};
inline constexpr rule and_or_xor{"and-or-xor", bit_or(bit_and(x, y), bit_xor(x, y)), bit_or(x, y)};
inline constexpr rule or_then_xor{"or-then-xor", bit_xor(bit_or(x, y), y), bit_and(x, inv(y))};
inline constexpr rule masked_merge{"masked-merge", bit_or(bit_and(x, z), bit_and(y, inv(z))),
                                   bit_xor(bit_and(bit_xor(x, y), z), y)};
inline constexpr rule join_masks{"join-masks", bit_and(bit_and(x, constant(c)), constant(d)),
                                 bit_and(x, bit_and(c, d))};
inline constexpr rule mask_misses_or{
    "mask-misses-or", where(bit_and(bit_or(x, constant(c)), constant(d)), are_disjoint),
    bit_and(x, d)};

// Bits with arithmetic

inline constexpr rule and_plus_or{"and-plus-or", add(bit_and(x, y), bit_or(x, y)), add(x, y)};
inline constexpr rule and_plus_xor{"and-plus-xor", add(bit_and(x, y), bit_xor(x, y)), bit_or(x, y)};
inline constexpr rule or_minus_and{"or-minus-and", sub(bit_or(x, y), bit_and(x, y)), bit_xor(x, y)};
inline constexpr rule or_minus_xor{"or-minus-xor", sub(bit_or(x, y), bit_xor(x, y)), bit_and(x, y)};
inline constexpr rule sum_minus_and{"sum-minus-and", sub(add(x, y), bit_and(x, y)), bit_or(x, y)};
inline constexpr rule sub_own_bits{"sub-own-bits", sub(x, bit_and(x, y)), bit_and(x, inv(y))};
inline constexpr rule carry_save{"carry-save", add(bit_xor(x, y), shl(bit_and(x, y), lit<1>)),
                                 add(x, y)};
inline constexpr rule low_bit_of_negation{"low-bit-of-negation", bit_and(negate(x), lit<1>),
                                          bit_and(x, lit<1>)};

// Shifts

inline constexpr rule shift_by_zero{"shift-by-zero",
                                    one_of(shl(x, lit<0>), lshr(x, lit<0>), ashr(x, lit<0>)), x};
inline constexpr rule shift_of_zero{
    "shift-of-zero", one_of(shl(lit<0>, x), lshr(lit<0>, x), ashr(lit<0>, x)), lit<0>};
inline constexpr rule ashr_of_ones{"ashr-of-ones", ashr(lit<-1>, x), lit<-1>};
inline constexpr rule shl_then_lshr{"shl-then-lshr", lshr(shl(x, y), y),
                                    bit_and(x, lshr(lit<-1>, y))};
inline constexpr rule lshr_then_shl{"lshr-then-shl", shl(lshr(x, y), y),
                                    bit_and(x, shl(lit<-1>, y))};
inline constexpr rule and_of_shifts{"and-of-shifts", bit_and(shl(x, z), shl(y, z)),
                                    shl(bit_and(x, y), z)};
inline constexpr rule xor_of_shifts{"xor-of-shifts", bit_xor(lshr(x, z), lshr(y, z)),
                                    lshr(bit_xor(x, y), z)};
inline constexpr rule inv_through_ashr{"inv-through-ashr", inv(ashr(inv(x), y)), ashr(x, y)};
inline constexpr rule join_shl{"join-shl",
                               where(shl(shl(x, constant(c)), constant(d)), stay_within),
                               shl(x, computed<sum_of>(c, d))};
inline constexpr rule join_ashr{"join-ashr",
                                where(ashr(ashr(x, constant(c)), constant(d)), stay_within),
                                ashr(x, computed<sum_of>(c, d))};
inline constexpr rule negated_sign{"negated-sign",
                                   negate(lshr(x, where(constant(c), is_last_place))), ashr(x, c)};

// Comparisons

inline constexpr rule eq_self{"eq-self", eq(x, x), lit<1>};
inline constexpr rule ult_zero{"ult-zero", ult(x, lit<0>), lit<0>};
inline constexpr rule ult_one{"ult-one", ult(x, lit<1>), eq(x, zero)};
inline constexpr rule ult_ones{"ult-ones", ult(x, lit<-1>), ne(x, like(x, lit<-1>))};
inline constexpr rule eq_difference{"eq-difference", eq(sub(x, y), lit<0>), eq(x, y)};
inline constexpr rule eq_xor{"eq-xor", eq(bit_xor(x, y), lit<0>), eq(x, y)};
inline constexpr rule eq_own_sum{"eq-own-sum", eq(add(x, y), x), eq(y, zero)};
inline constexpr rule eq_common_addend{"eq-common-addend", eq(add(x, z), add(y, z)), eq(x, y)};
inline constexpr rule eq_moves_constant{"eq-moves-constant", eq(add(x, constant(c)), constant(d)),
                                        eq(x, sub(d, c))};
inline constexpr rule slt_inverses{"slt-inverses", slt(inv(x), inv(y)), slt(y, x)};
inline constexpr rule ult_inverses{"ult-inverses", ult(inv(x), inv(y)), ult(y, x)};
inline constexpr rule carry_test{"carry-test", ult(add(x, y), x),
                                 ult(bit_xor(x, like(x, lit<-1>)), y)};
inline constexpr rule borrow_test{"borrow-test", ult(x, sub(x, y)), ult(x, y)};
inline constexpr rule or_is_no_less{"or-is-no-less", uge(bit_or(x, y), x), lit<1>};
inline constexpr rule both_zero{"both-zero", bit_and(eq(x, lit<0>), eq(y, lit<0>)),
                                eq(bit_or(x, y), zero)};
inline constexpr rule either_negative{"either-negative", bit_or(slt(x, lit<0>), slt(y, lit<0>)),
                                      slt(bit_or(x, y), zero)};
inline constexpr rule less_or_greater{"less-or-greater", bit_or(ult(x, y), ult(y, x)), ne(x, y)};
inline constexpr rule range_check{
    "range-check", bit_and(sge(x, lit<0>), slt(x, where(constant(c), is_natural))), ult(x, c)};

// Selections

inline constexpr rule select_same{"select-same", choose(flag, x, x), x};
inline constexpr rule select_equal{"select-equal", choose(eq(x, y), x, y), y};
inline constexpr rule select_twice{"select-twice", choose(flag, choose(flag, x, y), z),
                                   choose(w, x, z)};
inline constexpr rule select_addend{"select-addend", choose(flag, add(x, y), add(x, z)),
                                    add(x, choose(w, y, z))};
inline constexpr rule select_to_umin{"select-to-umin", choose(ult(x, y), x, y), umin(x, y)};
inline constexpr rule saturating_sub{"saturating-sub", choose(ult(x, y), lit<0>, sub(x, y)),
                                     sub(umax(x, y), y)};
inline constexpr rule umin_absorbs{"umin-absorbs", umin(x, umax(x, y)), x};
inline constexpr rule umin_inverses{"umin-inverses", umin(inv(x), inv(y)), inv(umax(x, y))};

struct true_rules
    : rewrite_pass<
          "true-rules", add_zero, sub_zero, sub_self, add_self, neg_neg, add_neg, sub_neg, neg_sub,
          add_then_sub, sub_then_add, sub_own_sum, sub_own_difference, common_addend, telescope,
          add_two_negations, inv_plus_one, add_own_inverse, sub_from_ones, inv_of_decrement,
          neg_of_inverse, sub_inverses, inv_of_sum, join_addends, sub_constant,
          inverse_plus_constant, add_sign_bit, mul_zero, mul_one, mul_minus_one, mul_to_shl,
          mul_three, mul_seven, mul_negations, mul_negation, factor_sum, factor_difference,
          one_more_time, join_factors, sdiv_one, sdiv_minus_one, srem_one, udiv_of_zero,
          udiv_to_lshr, urem_to_mask, udiv_by_ones, and_zero, and_ones, and_self, and_inverse,
          or_zero, or_ones, or_self, or_inverse, xor_zero, xor_self, xor_twice, and_absorbs,
          or_absorbs, de_morgan_and, de_morgan_or, xor_inverses, factor_and, factor_or, factor_xor,
          spelled_out_xor, either_not_both, and_xor_or, and_or_xor, or_then_xor, masked_merge,
          join_masks, mask_misses_or, and_plus_or, and_plus_xor, or_minus_and, or_minus_xor,
          sum_minus_and, sub_own_bits, carry_save, low_bit_of_negation, shift_by_zero,
          shift_of_zero, ashr_of_ones, shl_then_lshr, lshr_then_shl, and_of_shifts, xor_of_shifts,
          inv_through_ashr, join_shl, join_ashr, negated_sign, eq_self, ult_zero, ult_one, ult_ones,
          eq_difference, eq_xor, eq_own_sum, eq_common_addend, eq_moves_constant, slt_inverses,
          ult_inverses, carry_test, borrow_test, or_is_no_less, both_zero, either_negative,
          less_or_greater, range_check, select_same, select_equal, select_twice, select_addend,
          select_to_umin, saturating_sub, umin_absorbs, umin_inverses> {};

} // namespace peepholes
