// Patterns on literals, attributes and types, and computed results.
#include "testing.hpp"

namespace midend {

TEST_CASE("literals match by number, on either side of a commutative operator") {
  CHECK(rewritten<add_zero>("%r = add(#0, %a); %s = add(%r, #1); output %s") == "=> add(a, 1)");
  CHECK(rewritten<mul_to_shl>("%r = mul(#8, %a); %s = mul(%r, #6); %t = mul(%s, #0); output %t") ==
        "=> mul(mul(shl(a, 3), 6), 0)");
  CHECK(rewritten<mul_minus_one>("%r = mul(%a, #4294967295); output %r") == "=> sub(0, a)");
}

TEST_CASE("a repeated constant may be another node of the same value") {
  CHECK(rewritten<shl_lshr>("%l = shl(%a, #24); %r = lshr(%l, #24); %s = lshr(%l, #23);"
                            "output %r; output %s") == "=> and(a, 255), lshr(shl(a, 24), 23)");
}

TEST_CASE("attributes and types are matched, and given in results") {
  CHECK(rewritten<below_one>("%r = cmp(%a, #1) {is=ult}; %s = cmp(%a, #1) {is=slt};"
                             "output %r; output %s") == "=> cmp.eq(a, 0), cmp.slt(a, 1)");
  CHECK(rewritten<add_flags>("%f = resize(%a) {to=i1}; %r = add(%f, %f); %s = add(%a, %a);"
                             "output %r; output %s") == "=> xor(resize(a), resize(a)), add(a, a)");
  CHECK(rewritten<cmp_not>("%t = int() {type=i1, bits=1}; %f = cmp(%a, %b) {is=slt};"
                           "%r = xor(%t, %f); output %r") == "=> cmp.sge(a, b)");
}

inline constexpr rule second_is_narrow{"second-is-narrow",
                                       add(x, typed<width::i8>(result<1>(divrem(any, lit<1>)))), x};

TEST_CASE("the decision tree asks for literals, attributes and types") {
  program p = read("%r = add(%a, #1); %s = mul(%r, #3); %t = cmp(%s, #1) {is=slt};"
                   "%q, %m = divrem(%a, #1); %u = add(%b, %m); output %t; output %u");
  statistics<integers> counts;
  context<integers> settings;
  settings.observers = {&counts};
  run<pass_of<add_zero, mul_to_shl, below_one, add_flags, second_is_narrow>>(p, settings);
  CHECK(counts.rules().empty());
  CHECK(rewritten<second_is_narrow>("%n = resize(%a) {to=i8}; %one = int() {type=i8, bits=1};"
                                    "%q, %m = divrem(%n, %one); %u = add(%m, %n); output %u") ==
        "=> resize(a)");
}

TEST_CASE("the explainer quotes literals and attributes") {
  CHECK(to_text(cmp.with<"is", test::ult>(x, lit<1>)) == "cmp.with<is=ult>(x, lit<1>)");
  holds(explained<add_zero>("%r = add(%a, #5); output %r"),
        "lit<0> does not match: it is not that number\n    on %3 = int() {type=i32, bits=5}");
  holds(explained<below_one>("%r = cmp(%a, #1) {is=eq}; output %r"),
        "cmp.with<is=ult>(x, lit<1>) does not match: the attribute has another value");
  holds(explained<mul_to_shl>("%r = mul(%a, #6); output %r"), "pow2(c) does not match");
  holds(explained<add_flags>("%r = add(%a, %b); output %r"),
        "typed<i1>(add(x, y)) does not match: it has another type");
}

inline bool are_small(std::int64_t first, std::int64_t second) {
  return std::min(first, second) >= 0 && std::max(first, second) < 32;
}

inline constexpr auto sum_of = [](std::int64_t first, std::int64_t second) {
  return first + second;
};

inline constexpr rule shl_shl{"shl-shl",
                              where(shl(shl(x, constant(c)), constant(d)),
                                    guard<"both are small">(computed<are_small>(c, d))),
                              shl(x, computed<sum_of>(c, d))};

TEST_CASE("plain functions serve as guards and as constants") {
  CHECK(rewritten<shl_shl>("%r = shl(%a, #3); %s = shl(%r, #4); %t = shl(%s, #40); output %t") ==
        "=> shl(shl(a, 7), 40)");
}

inline constexpr rule any_to_shl{"any-to-shl", mul(x, constant(c)), shl(x, exact_log2(c))};
inline constexpr rule wrong_below{"wrong-below", cmp.with<"is", test::slt>(x, lit<1>),
                                  equal(x, like(x, lit<0>))};

TEST_CASE("mistakes with literals are found") {
  holds(refusal([] { rewritten<any_to_shl>("%r = mul(%a, #6); output %r"); }),
        "6 is not a power of two");
  holds(check_rule<wrong_below>(rule_check<integers>{.types = {width::i8}}), "is=slt");
}

} // namespace midend
