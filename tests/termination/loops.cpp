// Rules that loop in the real driver. Each is refused, and no bystander is named.
#include "words.hpp"

namespace ending::loops {

inline constexpr rule add_zero{"add-zero", add(x, lit<0>), x};
inline constexpr rule mul_one{"mul-one", mul(x, lit<1>), x};

/// Those that are named, if they do loop on the graph.
template <const auto&... Rules> std::string refused(const std::string& body) {
  CHECK(loop_on<Rules...>(body));
  return looping(verdict_on<mul_one, Rules..., cancel_negations>);
}

inline constexpr rule lower{"lower", sub(x, y), add(x, neg(y))};
inline constexpr rule raise{"raise", add(x, neg(y)), sub(x, y)};
inline constexpr rule first{"first", add(x, y), mul(x, y)};
inline constexpr rule second{"second", mul(x, y), sub(x, y)};
inline constexpr rule third{"third", sub(x, y), add(x, y)};
inline constexpr rule grow{"grow", sub(x, y), sub(sub(x, y), y)};
inline constexpr rule wrap{"wrap", as(z, sub(any, any)), neg(z)};
inline constexpr rule distribute{"distribute", mul(x, add(y, z)), add(mul(x, y), mul(x, z))};
inline constexpr rule factor{"factor", add(mul(x, y), mul(x, z)), mul(x, add(y, z))};

TEST_CASE("rules that undo each other, go round or grow are named") {
  const std::string difference = "%0 = sub(%a, %b); output %0";
  CHECK(refused<lower, add_zero, raise>(difference) == "lower raise");
  CHECK(refused<first, second, third>(difference) == "first second third");
  CHECK(refused<grow>(difference) == "grow");
  CHECK(refused<wrap>(difference) == "wrap");
  CHECK(refused<distribute, factor>("%0 = add(%b, %c); %1 = mul(%a, %0); output %1") ==
        "distribute factor");
  CHECK(to_string(verdict_on<lower, raise>) == "the rules lower, raise might not end");
}

inline constexpr rule commute{"commute", add(x, y), add(y, x)};
inline constexpr rule associate{"associate", add(add(x, y), z), add(x, add(y, z))};
inline constexpr rule constant_last{"constant-last", add(constant(c), x), add(x, c)};
inline constexpr rule move_neg{"move-neg", mul(neg(x), y), mul(x, neg(y))};
inline constexpr rule lean_right{"lean-right", sub(sub(x, y), z), sub(x, sub(y, z))};
inline constexpr rule lean_left{"lean-left", sub(x, sub(y, z)), sub(sub(x, y), z)};

TEST_CASE("an order does not rest on the places of operands that commute") {
  CHECK(refused<commute>("%0 = add(%a, %b); output %0") == "commute");
  CHECK(refused<associate>("%0 = add(%a, %b); %1 = add(%0, %c); output %1") == "associate");
  CHECK(refused<move_neg>("%0 = neg(%a); %1 = mul(%0, %b); output %1") == "move-neg");
  CHECK(refused<constant_last>("%0 = number() {is=1, width=8}; %1 = number() {is=2, width=8}; "
                               "%2 = add(%0, %1); output %2") == "constant-last");
  CHECK(refused<lean_right, lean_left>("%0 = sub(%a, %b); %1 = sub(%0, %c); output %1") ==
        "lean-right lean-left");
}

inline word next(word a) { return a + 1; }
inline constexpr rule count_up{"count-up", constant(c), computed<next>(c)};
inline constexpr rule wrap_around{"wrap-around", sub(sub(x, y), lit<0>), sub(sub(y, x), lit<256>)};
inline constexpr rule by_name{"by-name", neg(number()), neg(lit<7>)};
inline constexpr rule to_name{"to-name", neg(lit<7>),
                              neg(number.with<"is", word{8}>.with<"width", 8>())};

TEST_CASE("a new constant may be any constant") {
  CHECK(refused<count_up>("%0 = number() {is=1, width=8}; output %0") == "count-up");
  CHECK(refused<wrap_around>("%0 = sub(%a, %b); %1 = number() {is=0, width=8}; %2 = sub(%0, %1); "
                             "output %2") == "wrap-around");
  CHECK(loop_on<to_name, by_name>("%0 = number() {is=1, width=8}; %1 = neg(%0); output %1"));
  CHECK_FALSE(end<to_name, by_name>);
}

// It ends as long as x and y cannot be made equal, which the second rule sees to.
inline constexpr rule copy{"copy", sum(neg(x), shift[inner](y), z), sum(z, z, z)};
inline constexpr rule pick{"pick", sub(x, any), x};
inline constexpr rule regrow{"regrow", sub(neg(x), y), sub(y, y)};

TEST_CASE("a smaller result that uses a capture twice may loop") {
  CHECK(looping(verdict_on<copy, pick>) == "copy");
  CHECK(looping(verdict_on<regrow>) == "regrow");
}

inline constexpr rule sink{"sink", any_op<>[outer](shift[inner](x)),
                           shift[inner](any_op<>[outer](x))};
inline constexpr rule rotate{"rotate", sum(x, many(xs)), sum(many(xs), x)};
inline constexpr rule either{"either", one_of(neg(sub(x, y)), sub(x, y)), sub(y, x)};
inline constexpr rule perhaps{"perhaps", fused(x, y, maybe(neg(any))), fused(y, x)};
inline constexpr rule empty_run{"empty-run", sum(x, y, many(xs, neg(any))), sum(y, x)};
inline constexpr rule back{"back", shift.with<"by", 1>(x), shift.with<"by", 2>(x)};
inline constexpr rule forth{"forth", shift.with<"by", 2>[outer](x), shift.with<"by", 1>[outer](x)};

TEST_CASE("each alternative, an empty run and an unknown operator are allowed for") {
  CHECK(refused<sink>("%0 = shift(%a) {by=1}; %1 = shift(%0) {by=2}; output %1") == "sink");
  CHECK(refused<rotate>("%0 = sum(%a, %b); output %0") == "rotate");
  CHECK(refused<either>("%0 = sub(%a, %b); output %0") == "either");
  CHECK(refused<perhaps>("%0 = fused(%a, %b); output %0") == "perhaps");
  CHECK(refused<empty_run>("%0 = sum(%a, %b); output %0") == "empty-run");
  CHECK(refused<back, forth>("%0 = shift(%a) {by=1}; output %0") == "back forth");
}

inline constexpr rule marked = once(rule{"marked", sub(x, y), add(x, y)});
inline constexpr rule unmark{"unmark", neg(add(x, y)), neg(sub(x, y))};

TEST_CASE("once is no cure where a user makes a fresh place") {
  CHECK(refused<marked, unmark>("%0 = sub(%a, %b); %1 = neg(%0); output %1") == "marked unmark");
}

inline constexpr rule swap_roots{"swap-roots", together(add(x, y), mul(x, y)),
                                 together(mul(x, y), add(x, y))};
inline constexpr rule swap_results{"swap-results", as(z, divide(any, any)),
                                   together(result<1>(z), result<0>(z))};
inline constexpr rule recall{"recall", after(written(neg(any)), written(x)), written(x)};
inline constexpr rule echo{"echo", after(written(shift(any)), written(x)), written(neg(x))};
inline constexpr rule answer{"answer", after(written(neg(any)), written(x)),
                             written(shift.with<"by", 1>(x))};

TEST_CASE("several roots, several results and earlier writes may loop") {
  CHECK(refused<swap_roots>("%0 = add(%a, %b); %1 = mul(%a, %b); output %0; output %1") ==
        "swap-roots");
  CHECK(looping(verdict_on<swap_results>) == "swap-results");
  CHECK(looping(verdict_on<recall>) == "recall");
  CHECK(loop_on<echo, answer>("write(%a); %0 = neg(%b); write(%0)"));
  CHECK_FALSE(end<echo, answer>);
}

} // namespace ending::loops
