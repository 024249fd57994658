// Rules that are wrong for one input or one constant, and what the report says was tried.
#include "testing.hpp"

namespace proof_tests {

inline constexpr rule successor_is_greater{"r", is_less(x, add(x, lit<1>)), lit<1>};
inline constexpr rule never_77{"r", is_equal(x, lit<77>), lit<0>};

TEST_CASE("a rule that is wrong for one input is refuted with that input") {
  const proof shown = prove_rule<successor_is_greater>(at_widths({width::i32}));
  REQUIRE(shown.counterexample);
  const auto& [before, after, inputs, state] = *shown.counterexample;
  CHECK(inputs == words{{width::i32, 0x7fffffff}});
  CHECK(evaluate(before, inputs) != evaluate(after, inputs));
  expect<never_77>(verdict::refuted, {"for x = #x4d, output 0 is #b0, not #b1"});
}

inline constexpr rule moves_constant{"r", is_equal(add(x, constant(k)), constant(j)),
                                     is_equal(x, sub(j, k))};
inline constexpr rule misses_number{"r", is_equal(mul(constant(k), lit<3>), lit<0x12345678>),
                                    lit<0>};

TEST_CASE("a constant that nothing reads is a variable") {
  const proof shown = prove_rule<moves_constant>(at_widths());
  expect(shown, verdict::proved, {"constant k of i32: every value, as a variable"});
  CHECK(shown.is_exhaustive);
  CHECK(shown.instances == 4); // Two widths, and two orders of the sum.
  expect<misses_number>(verdict::refuted, {"bits=101806632"}, at_widths({width::i32}));
}

inline word negated(word a) { return wrap(a.type, -a.as_signed()); }
template <std::uint32_t Bad> word negated_but_for(word a) { return a.bits == Bad ? a : negated(a); }

inline constexpr rule adds_negation{"r", sub(x, constant(k)), add(x, computed<negated>(k))};
template <std::uint32_t Bad>
inline constexpr rule slips_at{"r", sub(x, constant(k)), add(x, computed<negated_but_for<Bad>>(k))};

TEST_CASE("a constant that is read takes every value of 8 bits, and only then is that claimed") {
  const proof narrow = prove_rule<adds_negation>(at_widths({width::i8}));
  expect(narrow, verdict::proved, {"constant k of i8: all 256 values"});
  CHECK((narrow.is_exhaustive && narrow.instances == 256 && narrow.fired == 256));
  expect<adds_negation>(verdict::proved, {"not exhaustive", "constant k of i32: only 300 values"});
  expect<slips_at<173>>(verdict::refuted, {"bits=173"}, at_widths({width::i8}));

  proof_settings<integers> thrifty = at_widths({width::i8});
  thrifty.instances = thrifty.samples = 20;
  expect<adds_negation>(verdict::proved, {"not exhaustive", "of i8: only 20 values"}, thrifty);
}

TEST_CASE("a wide constant takes the neighbours of powers of two, and the user's own") {
  proof_settings<integers> settings = at_widths({width::i32});
  expect<slips_at<(1U << 19) + 1>>(verdict::refuted, {}, settings);
  expect<slips_at<1'000'003>>(verdict::proved, {"not exhaustive"}, settings);
  settings.numbers = {1'000'003};
  expect<slips_at<1'000'003>>(verdict::refuted, {}, settings);
  settings.numbers.clear();
  settings.operations.emplace_back(int_op{width::i32, 1'000'003});
  expect<slips_at<1'000'003>>(verdict::refuted, {}, settings);
}

inline bool is_even(word a) { return a.bits % 2 == 0; }
inline bool is_odd(word a) { return !is_even(a); }
template <auto Test>
inline constexpr rule guarded_miss{
    "r",
    is_equal(mul(where(constant(k), guard<"it misses">(computed<Test>(k))), lit<3>),
             lit<0x12345678>),
    lit<0>};

TEST_CASE("the solver finds the one constant that a guard should have refused") {
  expect<guarded_miss<is_even>>(verdict::refuted, {"bits=101806632"}, at_widths({width::i32}));
  expect<guarded_miss<is_odd>>(verdict::proved, {}, at_widths({width::i32}));
}

inline bool are_complements(word a, word b) { return (a.bits ^ b.bits) == mask_of(a.type); }
inline bool are_close(word a, word b) { return a.bits == 201 && b.bits == 203; }
template <auto Test>
inline constexpr rule masks_cancel{
    "r", where(bit_and(bit_and(x, constant(k)), constant(j)), guard<"g">(computed<Test>(k, j))),
    lit<0>};

TEST_CASE("a guard that compares two constants gets every pair of 8 bits") {
  expect<masks_cancel<are_close>>(verdict::refuted, {"bits=201", "bits=203"},
                                  at_widths({width::i8}));
  expect<masks_cancel<are_complements>>(verdict::proved, {"combinations of constants: a sample"},
                                        at_widths({width::i32}));
}

inline constexpr rule divides_by_shifting{"r", sdiv(x, pow2(k)), lshr(x, exact_log2(k))};
inline constexpr rule shifts_for_product{"r", mul(x, pow2(k)), shl(x, exact_log2(k))};

TEST_CASE("pow2 takes every power") {
  expect<shifts_for_product>(verdict::proved, {"power of two k of i32: all 31 values"});
  expect<divides_by_shifting>(verdict::refuted);
}

// The guard reaches past its own pattern, to the constant beside it.
inline constexpr auto is_added_to_nonzero = guard<"its user adds no 0">([](auto m) {
  const function& g = m.graph();
  const int_op* beside = g.get_if<int_op>(g.operand(g.users(m[x])[0], 1));
  return beside != nullptr && beside->bits != 0;
});
inline constexpr rule sum_differs{"r", is_equal(add(where(x, is_added_to_nonzero), constant(k)), x),
                                  lit<0>};

TEST_CASE("a variable gives way to real constants if the rule turns out to read it") {
  proof_settings<integers> settings = at_widths({width::i8});
  settings.operations.clear();
  expect<sum_differs>(verdict::proved, {"constant k of i8: all 256 values"}, settings);
}

inline raise_op both_raises(raise_op a, raise_op b) { return {a.by + b.by}; }
inline raise_op both_raises_wrapped(raise_op a, raise_op b) { return {(a.by + b.by) % 32}; }
template <auto Merge>
inline constexpr rule merges_raises{"r", raised[outer](raised[inner](x)),
                                    computed<Merge>(outer, inner)(x)};
inline constexpr rule raises_far{"r", raised.with<"by", 1000>(x), x};

TEST_CASE("attributes are made up, or fixed by with") {
  proof_settings<integers> settings = at_widths({width::i32});
  settings.samples = 600;
  expect<merges_raises<both_raises>>(verdict::proved, {"attribute raise.by: only 24 values"},
                                     settings);
  expect<merges_raises<both_raises_wrapped>>(verdict::refuted, {}, settings);
  expect<raises_far>(verdict::refuted, {"by=1000"});
}

} // namespace proof_tests
