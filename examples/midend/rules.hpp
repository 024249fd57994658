// The rules.
#pragma once
#include "analyses.hpp"
#include "effects.hpp"

namespace midend {
using namespace graft::captures;

inline constexpr capture<"c"> c;
inline constexpr capture<"d"> d;

constexpr auto neg(auto a) { return sub(lit<0>, a); }
constexpr auto bit_not(auto a) { return bit_xor(a, lit<-1>); }

// Literals

inline constexpr rule add_zero{"add-zero", add(x, lit<0>), x};
inline constexpr rule mul_to_shl{"mul-to-shl", mul(x, pow2(c)), shl(x, exact_log2(c))};
inline constexpr rule self_cancels{"self-cancels", one_of(sub(x, x), bit_xor(x, x)), lit<0>};
inline constexpr rule mul_minus_one{"mul-minus-one", mul(x, lit<-1>), neg(x)};
inline constexpr rule mul_zero{"mul-zero", mul(any, lit<0>), lit<0>};
inline constexpr rule shift_zero{"shift-zero", one_of(shl(x, lit<0>), lshr(x, lit<0>)), x};
inline constexpr rule neg_neg{"neg-neg", neg(neg(x)), x};
inline constexpr rule add_neg{"add-neg", add(x, neg(y)), sub(x, y)};
inline constexpr rule factor{"factor", add(only_use(mul(x, y)), only_use(mul(x, z))),
                             mul(x, add(y, z))};

inline word kept_by_shifts(word amount) {
  return lshr_op{}.evaluate(wrap(amount.type, -1), amount);
}

inline constexpr rule shl_lshr{"shl-lshr", lshr(shl(x, constant(c)), constant(c)),
                               bit_and(x, computed<kept_by_shifts>(c))};

// (x ∘ c) ∘ d → x ∘ (c ∘ d), once for all five operators
inline constexpr auto any_associative = any_op<associative>[outer];
inline constexpr auto varies = guard<"it is no constant">(
    [](auto m) { return !m.graph().op(m.root()).template has<constant_like>(); });
inline constexpr rule join_constants{
    "join-constants", any_associative(any_associative(where(x, varies), constant(c)), constant(d)),
    any_associative(x, any_associative(c, d))};

// Attributes and types

inline constexpr auto equal = cmp.with<"is", test::eq>;

inline constexpr rule equal_difference{"equal-difference", equal(sub(x, y), lit<0>), equal(x, y)};
inline constexpr rule below_one{"below-one", cmp.with<"is", test::ult>(x, lit<1>),
                                equal(x, like(x, lit<0>))};
inline constexpr rule select_equal{"select-equal", choose(equal(x, y), x, y), y};
inline constexpr rule add_flags{"add-flags", typed<width::i1>(add(x, y)), bit_xor(x, y)};

inline cmp_op opposite(cmp_op compare) { return {test(int(compare.is) ^ 1)}; }

inline constexpr rule cmp_not{"cmp-not", bit_not(only_use(cmp[inner](x, y))),
                              computed<opposite>(inner)(x, y)};

inline replacement resized_at_once(function& g, resize_op last, resize_op first, value from) {
  if (first.to < last.to && first.to < g.type_of(from))
    return decline("the bits above ", bits_in(first.to), " must be cleared");
  return last.to == g.type_of(from) ? from : g.add(last, from);
}

inline constexpr rule resize_twice{"resize-twice", resize[outer](resize[inner](x)),
                                   computed<resized_at_once>(outer, inner, x)};

// Analyses

inline constexpr auto clears_only_zeros = guard<"the bits that it clears are zeros">(
    [](auto m) { return ~(fact_of<known_bits>(m, x).zeros | m.data(c).bits) == 0; });

inline constexpr rule needless_mask{"needless-mask",
                                    where(bit_and(x, constant(c)), clears_only_zeros), x};

inline constexpr auto sets_nothing_needed = guard<"nothing depends on the bits that it sets">(
    [](auto m) { return (fact_of<demanded_bits>(m, m.root()) & m.data(c).bits) == 0; });

inline constexpr rule needless_or{"needless-or", where(bit_or(x, constant(c)), sets_nothing_needed),
                                  x};

// Several roots

inline constexpr rule fuse_divrem{"fuse-divrem", together(sdiv(x, y), srem(x, y)), divrem(x, y)};

// Memory

inline constexpr rule forward_store{"forward-store", after(load(x), store(x, y)), y};
inline constexpr rule store_back{"store-back", store(x, load(x)), erased};

inline constexpr rule same_loads{"same-loads", sub(load(x), load(x)), lit<0>};

// Calls

inline call_op taken_branch(const if_op& was, word when) {
  return {when.bits != 0 ? was.yes : was.no, was.results};
}

inline constexpr rule known_branch{"known-branch", branch[outer](constant(c), many(xs)),
                                   computed<taken_branch>(outer, c)(many(xs))};

} // namespace midend
