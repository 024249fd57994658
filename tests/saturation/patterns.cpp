// Each combinator and each kind of action, matched through classes.
#include "testing.hpp"

namespace saturation_tests {

inline constexpr capture<"k"> k;

// It puts a second form in a class, through which the rule under test must then match.
inline constexpr rule sub_as_add{"sub-as-add", sub(x, y), add(x, neg(y))};

inline constexpr rule add_opposite{"add-opposite", add(neg(x), x), lit<0>};

TEST_CASE("a pattern matches in any order of commutative operands, and through any form") {
  CHECK(best<sub_as_add, add_opposite>("%0 = sub(%a, %a); output %0") ==
        "%0 = number() {is=0, width=8}; output %0");
  CHECK(best<add_opposite>("%0 = sub(%a, %a); output %0") == "%0 = sub(%a, %a); output %0");
  CHECK(best<>("%0 = add(%b, %a); %1 = add(%a, %b); %2 = sub(%0, %1); output %2") ==
        "%0 = add(%b, %a); %1 = sub(%0, %0); output %1");
}

inline constexpr rule drop_product{"drop-product", fused(any, lit<0>, z), z};

TEST_CASE("operands commute where there are more than two, and optional ones may be absent") {
  CHECK(best<drop_product>("%0 = number() {is=0, width=8}; %1 = fused(%0, %a, %b); output %1") ==
        "output %b");
  const std::string absent = "%0 = number() {is=0, width=8}; %1 = fused(%0, %a); output %1";
  CHECK(best<drop_product>(absent) == absent);
}

inline constexpr rule unfuse{"unfuse", fused(x, lit<1>, maybe(z)),
                             [](auto m) { return m[z] ? m.make(add(x, z)) : m[x]; }};
inline constexpr rule refuse{"refuse", mul(neg(x), neg(y)), fused(x, y)};
inline constexpr rule bare{"bare", fused(x, x, absent), x};

TEST_CASE("maybe and absent") {
  const std::string one = "%0 = number() {is=1, width=8}; ";
  CHECK(best<unfuse>(one + "%1 = fused(%a, %0); output %1") == "output %a");
  CHECK(best<unfuse>(one + "%1 = fused(%0, %a, %b); output %1") == "%0 = add(%a, %b); output %0");
  CHECK(best<refuse, bare>("%0 = neg(%a); %1 = mul(%0, %0); output %1") == "output %a");
}

TEST_CASE("guards and computed attributes run on the term that matched") {
  CHECK(best<merge_shifts>("%0 = shift(%a) {by=1}; %1 = shift(%0) {by=2}; %2 = shift(%1) {by=4};"
                           "output %2") == "%0 = shift(%a) {by=7}; output %0");
  CHECK(best<drop_shift>("%0 = shift(%a) {by=0}; %1 = shift(%0) {by=2}; output %1") ==
        "%0 = shift(%a) {by=2}; output %0");
}

inline constexpr rule no_shift{"no-shift", shift.with<"by", 0>(x), x};
inline constexpr rule narrow{"narrow", resize.with<"width", 8>(typed<8>(x)), x};
inline constexpr rule mul_as_shift{"mul-as-shift", mul(x, pow2(k)), [](auto m) {
                                     return m.make(shift_op{std::countr_zero(m.data(k))}, x);
                                   }};

TEST_CASE("with, typed and pow2") {
  CHECK(best<no_shift>("%0 = shift(%a) {by=0}; %1 = shift(%0) {by=2}; output %1") ==
        "%0 = shift(%a) {by=2}; output %0");
  CHECK(best<narrow>("%0 = resize(%a) {width=8}; %1 = resize(%0) {width=4};"
                     "%2 = resize(%1) {width=8}; output %2") ==
        "%0 = resize(%a) {width=4}; %1 = resize(%0) {width=8}; output %1");
  CHECK(best<mul_as_shift>("%0 = number() {is=8, width=8}; %1 = mul(%0, %a); output %1") ==
        "%0 = shift(%a) {by=3}; output %0");
  const std::string six = "%0 = number() {is=6, width=8}; %1 = mul(%0, %a); output %1";
  CHECK(best<mul_as_shift>(six) == six);
}

inline constexpr rule same_shifts{"same-shifts", sub(shift[outer](x), shift[outer](y)),
                                  shift[outer](sub(x, y))};
inline constexpr rule strip{"strip", any_op<arithmetic>[outer](neg(neg(x)), y),
                            any_op<>[outer](x, y)};

TEST_CASE("a repeated operator capture asks for equal attributes, and any_op for its trait") {
  CHECK(best<same_shifts>("%0 = shift(%a) {by=1}; %1 = shift(%b) {by=1}; %2 = sub(%0, %1);"
                          "output %2") == "%0 = sub(%a, %b); %1 = shift(%0) {by=1}; output %1");
  const std::string unlike =
      "%0 = shift(%a) {by=1}; %1 = shift(%b) {by=2}; %2 = sub(%0, %1); output %2";
  CHECK(best<same_shifts>(unlike) == unlike);
  CHECK(best<strip>("%0 = neg(%a); %1 = neg(%0); %2 = mul(%b, %1); %3 = sub(%1, %2); output %3") ==
        "%0 = mul(%a, %b); %1 = sub(%a, %0); output %1");
  const std::string no_trait = "%0 = neg(%a); %1 = neg(%0); %2 = sum(%1, %b); output %2";
  CHECK(best<strip>(no_trait) == no_trait);
}

inline constexpr rule flatten{"flatten", sum(many(xs), sum(many(z)), many(ys)),
                              sum(many(xs), many(z), many(ys))};
inline constexpr rule all_shifted{"all-shifted", sum(many(xs, shift[inner](any))), [](auto m) {
                                    values plain = m[xs];
                                    for (value& v : plain)
                                      v = m.graph().operand(v, 0);
                                    return m.make(*m[inner], m.make(sum_op{}, plain));
                                  }};
inline constexpr rule same_sums{"same-sums", sub(sum(many(xs), x), sum(many(xs), y)), sub(x, y)};
inline constexpr rule double_as_shift{"double-as-shift", add(x, x), shift.with<"by", 1>(x)};

TEST_CASE("many takes every split, each operand's pattern, and the same run twice") {
  CHECK(best<flatten>("%0 = sum(%a, %b); %1 = sum(%c, %0, %a, %0); output %1") ==
        "%0 = sum(%c, %a, %b, %a, %a, %b); output %0");
  CHECK(best<double_as_shift, all_shifted>(
            "%0 = add(%a, %a); %1 = shift(%b) {by=1}; %2 = add(%c, %c); %3 = sum(%0, %1, %2);"
            "output %3") == "%0 = sum(%a, %b, %c); %1 = shift(%0) {by=1}; output %1");
  CHECK(
      best<same_sums>("%0 = sum(%a, %a, %b); %1 = sum(%a, %a, %c); %2 = sub(%0, %1); output %2") ==
      "%0 = sub(%b, %c); output %0");
  const std::string other =
      "%0 = sum(%a, %a, %b); %1 = sum(%a, %b, %c); %2 = sub(%0, %1); output %2";
  CHECK(best<same_sums>(other) == other);
}

inline constexpr rule rejoin{"rejoin", add(mul(divide(x, y), y), result<1>(divide(x, y))), x};
inline constexpr rule divide_by_one{"divide-by-one", divide(x, lit<1>),
                                    [](auto m) { return values{m[x], m.make(lit<0>)}; }};
inline constexpr rule divide_plain{"divide-plain", divide(neg(neg(x)), y), divide(x, y)};

TEST_CASE("operators with several results are matched, replaced and built") {
  CHECK(best<rejoin>("%0, %1 = divide(%a, %b); %2 = mul(%b, %0); %3 = add(%1, %2); output %3") ==
        "output %a");
  const std::string crossed =
      "%0, %1 = divide(%a, %b); %2 = mul(%b, %1); %3 = add(%0, %2); output %3";
  CHECK(best<rejoin>(crossed) == crossed);
  CHECK(best<divide_by_one>("%0 = number() {is=1, width=8}; %1, %2 = divide(%a, %0); output %1;"
                            "output %2") == "%0 = number() {is=0, width=8}; output %a; output %0");
  CHECK(best<divide_plain>("%0 = neg(%a); %1 = neg(%0); %2, %3 = divide(%1, %b); output %3;"
                           "output %2") == "%0, %1 = divide(%a, %b); output %1; output %0");
}

inline constexpr rule absorb{"absorb", sub(add(z, y), as(z, one_of(neg(any), shift[inner](any)))),
                             y};
inline constexpr rule shared_inner{"shared-inner", neg(only_use(neg(x))), x};

TEST_CASE("as and one_of; and only_use is left to the cost") {
  CHECK(best<absorb>("%0 = shift(%a) {by=1}; %1 = add(%b, %0); %2 = sub(%1, %0); output %2") ==
        "output %b");
  CHECK(best<shared_inner>("%0 = neg(%a); %1 = neg(%0); output %0; output %1") ==
        "%0 = neg(%a); output %0; output %a");
}

TEST_CASE("constants fold, also those that rules have made") {
  CHECK(best<constant_folding, sub_as_add, add_opposite>(
            "%0 = sub(%a, %a); %1 = number() {is=3, width=8}; %2 = sum(%0, %1, %1); output %2") ==
        "%0 = number() {is=6, width=8}; output %0");
}

replacement drop_plain_resize(graph<bits>& g, node_id root) {
  const value from = g.operand(root, 0);
  if (!g.is<resize_op>(root) || g.type_of(from) != g.type_of({root, 0}))
    return decline;
  return from;
}

inline constexpr rule by_function{"by-function", any_op<>(any), drop_plain_resize};

TEST_CASE("an action may be a plain function of the graph") {
  CHECK(best<by_function>("%0 = resize(%a) {width=8}; %1 = neg(%0); output %1") ==
        "%0 = neg(%a); output %0");
}

inline constexpr rule retype{"retype", resize(x), x};
inline constexpr rule mix{"mix", resize(x), add(x, lit<0>)};
inline constexpr rule writes{"writes", neg(any), [](auto m) { return m.make(count_op{}); }};
inline constexpr rule asks_users{
    "asks-users", where(neg(x), [](auto m) { return m.graph().users(m.root()).empty(); }), x};

TEST_CASE("a rule that goes wrong is named, with its term and its place") {
  const std::string narrowed = R"(%0 = resize(%a) {width=4} at "cast"; output %0)";
  CHECK(refusal([&] { best<retype>(narrowed); }) ==
        "rule retype, on resize{width=4}(a), which equals resize at cast: the replacement has type "
        "8, not 4");
  CHECK(refusal([&] { best<mix>(narrowed); }).ends_with("add: the widths 8 and 4 differ"));
  CHECK(refusal([] {
          best<writes>("%0 = neg(%a); output %0");
        }).ends_with("an operator with effects cannot replace a pure one"));
  CHECK(refusal([] { best<asks_users>("%0 = neg(%a); output %0"); }).find("has no users") !=
        std::string::npos);
}

} // namespace saturation_tests
