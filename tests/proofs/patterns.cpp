// Each combinator is enumerated: a right rule is proved, and one that is wrong in a corner is not.
#include "testing.hpp"

namespace proof_tests {

inline constexpr rule drops_zero{"r", one_of(add(x, lit<0>), bit_or(x, lit<0>)), x};
inline constexpr rule drops_any_zero{"r", one_of(add(x, lit<0>), bit_and(x, lit<0>)), x};
inline constexpr rule takes_other_when_shared{
    "r", one_of(sub(only_use(shl(x, y)), y), sub(shl(y, x), x)),
    bit_xor(sub(shl(x, y), y), lit<0>)};

TEST_CASE("one_of") {
  expect<drops_zero>(verdict::proved);
  expect<drops_any_zero>(verdict::refuted, {"and("});
  expect<takes_other_when_shared>(verdict::refuted, {"output %1\noutput %0\n"});
}

inline constexpr rule keeps_addend{"r", fused(x, y, maybe(z)), fused(y, x, maybe(z))};
inline constexpr rule loses_addend{"r", fused(x, y, maybe(any)), mul(x, y)};
inline constexpr rule has_no_addend{"r", fused(x, y, absent), mul(x, y)};

TEST_CASE("maybe and absent") {
  expect<keeps_addend>(verdict::proved, {"instances: 8,"});
  expect<loses_addend>(verdict::refuted);
  expect<has_no_addend>(verdict::proved);
}

inline constexpr rule skips_zero{"r", total(x, many(xs), lit<0>, many(ys)),
                                 total(x, many(xs), many(ys))};
inline constexpr rule skips_rest{"r", total(x, many(xs), lit<0>, many(ys)), total(x, many(xs))};
inline constexpr rule skips_zeros{"r", total(x, many(xs, lit<0>)), x};
inline constexpr rule equal_totals{"r", sub(total(x, many(xs)), total(y, many(xs))), sub(x, y)};

TEST_CASE("many") {
  expect<skips_zero>(verdict::proved, {"not exhaustive", "operands in xs: 0 to 3"});
  expect<skips_rest>(verdict::refuted);
  expect<skips_zeros>(verdict::proved);
  expect<equal_totals>(verdict::proved);
}

inline constexpr rule all_keep_zero{"r", any_op<associative>(x, lit<0>), x};

TEST_CASE("any_op takes the operations that are given") {
  proof_settings<integers> settings = at_widths();
  expect<all_keep_zero>(verdict::refuted, {"mul("}, settings);
  settings.operations = {add_op{}, sub_op{}, xor_op{}};
  expect<all_keep_zero>(verdict::proved, {"any_op<midend.associative>: add, xor"}, settings);
  settings.operations = {sub_op{}};
  expect<all_keep_zero>(verdict::unknown, {"need an example of any_op"}, settings);
}

inline constexpr rule flags_add{"r", typed<width::i1>(add(x, y)), bit_xor(x, y)};
inline constexpr rule all_add{"r", add(x, y), bit_xor(x, y)};
inline constexpr rule all_compare_alike{"r", cmp(x, x), lit<1>};

TEST_CASE("types and named attributes") {
  expect<flags_add>(verdict::proved, {}, at_widths({width::i1, width::i8}));
  expect<flags_add>(verdict::never_applies, {"typed<i1>"});
  expect<all_add>(verdict::proved, {"types: i1\n"}, at_widths({width::i1}));
  expect<all_add>(verdict::refuted, {}, at_widths({width::i1, width::i8}));
  expect<all_compare_alike>(verdict::refuted, {"is=ne"});
}

inline constexpr rule named_late{"r", sub(z, as(z, add(x, y))), sub(x, x)};
inline constexpr rule named_twice{"r", sub(as(z, shl(x, lit<1>)), as(z, shl(lit<3>, y))), x};
inline constexpr rule holds_itself{"r", sub(as(z, add(z, x)), y), x};

TEST_CASE("what is said of one name in several places is unified") {
  expect<named_late>(verdict::proved);
  expect<named_twice>(verdict::refuted, {"output 0 is #x03, not #x00"});
  expect<holds_itself>(verdict::never_applies);
}

inline constexpr rule takes_remainder{"r", add(result<1>(divrem(x, y)), z), add(srem(x, y), z)};
inline constexpr rule takes_quotient{"r", add(result<1>(divrem(x, y)), z), add(sdiv(x, y), z)};
inline constexpr auto lacks_remainder =
    guard<"g">([](auto m) { return m.graph().use_count(value{m.root().node, 1}) == 0; });
template <class Op>
inline constexpr rule narrows_divrem{"r", where(divrem(x, y), lacks_remainder),
                                     [](auto m) { return values{m.make(Op{}, x, y), none}; }};

TEST_CASE("several results") {
  expect<takes_remainder>(verdict::proved);
  expect<takes_quotient>(verdict::refuted);
  expect<narrows_divrem<sdiv_op>>(verdict::proved);
  expect<narrows_divrem<srem_op>>(verdict::refuted);
}

inline constexpr rule fuses_backwards{"r", together(srem(x, y), sdiv(x, y)), divrem(x, y)};
template <std::size_t Right>
inline constexpr rule negates_users{"r", every_user(x, sub(ys, x)), [](auto m) {
                                      const value minus = m.make(sub(lit<0>, x));
                                      values sums = m[ys];
                                      for (std::size_t i = 0; i < sums.size(); ++i)
                                        sums[i] =
                                            m.make(add_op{}, sums[i], i < Right ? minus : m[x]);
                                      return sums;
                                    }};

TEST_CASE("several roots") {
  expect<fuses_backwards>(verdict::refuted);
  expect<negates_users<9>>(verdict::proved, {"users of x: 2 to 3"}, at_widths({width::i8}));
  expect<negates_users<2>>(verdict::refuted);
}

inline value sum_of_unlike(function& g, value a, value b) {
  return a == b ? a : g.add(sub_op{}, a, g.add(sub_op{}, g.add(sub_op{}, b, b), b));
}
inline constexpr rule slips_when_equal{"r", add(x, y), computed<sum_of_unlike>(x, y)};

TEST_CASE("captures coincide") { expect<slips_when_equal>(verdict::refuted, {"add(%x, %x)"}); }

struct careless_sub_op : sub_op {
  static constexpr op_signature signature{
      .name = "careless", .operands = 2, .pure = true, .commutative = true};
};
inline constexpr rule careless_zero{"r", op<careless_sub_op>{}(x, lit<0>), x};

TEST_CASE("an operator that is wrongly said to commute is found out") {
  proof_settings<integers> settings = at_widths();
  attach<encoding, careless_sub_op>(settings.options, smt::formula<"(bvsub $0 $1)">);
  expect<careless_zero>(verdict::refuted, {"careless(%0, %x)"}, settings);
  settings.operations = {careless_sub_op{}};
  CHECK(holds(to_string(check_encodings(settings)), "does not commute"));
}

inline constexpr rule own_quotient{"r", sdiv(x, x), lit<1>};
inline constexpr rule adds_division{"r", mul(x, lit<0>), srem(x, x)};

TEST_CASE("a rule may take undefined cases away, but may add none") {
  expect<own_quotient>(verdict::proved, {}, at_widths({width::i8}));
  expect<adds_division>(verdict::refuted, {"for x = #x00, the result is undefined", "by zero"});
}

inline constexpr rule never_fires{"r", where(add(x, y), guard<"no">([](auto) { return false; })),
                                  x};
inline constexpr rule changes_type{"r", cmp(x, y), x};

TEST_CASE("a rule that never fires is not proved, and one that fails is refuted") {
  const proof idle = prove_rule<never_fires>(at_widths());
  expect(idle, verdict::never_applies);
  CHECK((idle.instances > 0 && idle.fired == 0));
  expect<changes_type>(verdict::refuted, {"it fails", "has type i8, not i1"});
}

} // namespace proof_tests
