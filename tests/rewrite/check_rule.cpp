#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace check_tests {

inline constexpr rule factor{"factor", sum(many(xs, mul(x, any)), mul(x, y), mul(x, z)),
                             sum(many(xs), mul(x, add(y, z)))};
inline constexpr rule unfuse{"unfuse", fused(x, y, maybe(z)), [](auto m) {
                               const value product = m.make(mul(x, y));
                               return m[z] ? m.make(add_op{}, product, z) : product;
                             }};
inline constexpr rule negate_constant{
    "negate-constant", sub(x, constant(y)),
    [](auto m) { return m.make(add_op{}, x, m.make(number_op{-m.data(y), m.type(y)})); }};
inline constexpr rule strip{"strip", any_op<arithmetic>[outer](as(z, neg(neg(x))), y),
                            any_op<>[outer](x, y)};

/// Wrong when the inner one drops bits that the outer one brings back.
inline constexpr rule merge_resizes{"merge-resizes", resize[outer](resize(x)), resize[outer](x)};
inline constexpr rule forget_write{"forget-write", written(one_of(neg(x), sub(x, any))), erased};
inline constexpr rule retype{"retype", resize(x), x};
inline constexpr rule swap{"swap", add(x, neg(y)), add(neg(y), neg(neg(x)))};
inline constexpr rule never_fires{"never-fires", neg(x), [](auto) { return decline; }};

const rule_check<bits> widths{.types = {3, 8, 64}, .graphs = 200};

TEST_CASE("sound rules pass the checker") {
  CHECK(check_rule<merge_shifts>(widths) == "");
  CHECK(check_rule<drop_shift>(widths) == "");
  CHECK(check_rule<fuse>(widths) == "");
  CHECK(check_rule<factor>(widths) == "");
  CHECK(check_rule<unfuse>(widths) == "");
  CHECK(check_rule<negate_constant>(widths) == "");
  CHECK(check_rule<strip>(rule_check<bits>{.types = {8}, .operations = {add_op{}, sub_op{}}}) ==
        "");
}

TEST_CASE("the checker reports the smallest wrong result") {
  CHECK(check_rule<merge_resizes>(widths) == R"(output 0 for the inputs 2: 2, not 0
before:
%in0 = input : 3
%0 = resize(%in0) {width=1} : 1
%1 = resize(%0) {width=2} : 2
output %1
after:
%in0 = input : 3
%0 = resize(%in0) {width=2} : 2
output %0
)");
}

TEST_CASE("the checker reports lost effects, wrong types and loops") {
  CHECK(check_rule<forget_write>(widths).starts_with("the effects differ"));
  CHECK(check_rule<retype>(widths).find("the replacement has type") != std::string::npos);
  CHECK(check_rule<swap>(rule_check<bits>{.types = {8}, .graphs = 3})
            .starts_with("the rules do not settle"));
}

template <int Least, int Most>
inline constexpr rule drop_some_shifts{
    "drop-some-shifts",
    where(shift[outer](x),
          [](auto m) { return m[outer].by == 0 || (Least <= m[outer].by && m[outer].by <= Most); }),
    x};

template <word Number>
inline constexpr rule drop_a_factor{
    "drop-a-factor",
    where(mul(x, constant(y)), [](auto m) { return m.data(y) == 1 || m.data(y) == Number; }), x};

TEST_CASE("the checker tries edge values for attributes and constants") {
  constexpr int greatest = std::numeric_limits<int>::max();
  const rule_check<bits> wide{.types = {64}};
  CHECK(check_rule<drop_some_shifts<7, greatest>>(wide).starts_with("output 0"));
  CHECK(check_rule<drop_some_shifts<64, 64>>(wide).find("{by=64}") != std::string::npos);
  CHECK(check_rule<drop_some_shifts<greatest, greatest>>(wide).starts_with("output 0"));
  CHECK(check_rule<drop_a_factor<0>>(wide).find("{is=0, ") != std::string::npos);
  CHECK(check_rule<drop_a_factor<1>>(wide) == "");
}

TEST_CASE("a check that tested nothing does not pass") {
  CHECK(check_rule<never_fires>(widths).starts_with(
      "the rule was never put to the test: it declined"));
  CHECK(check_rule<strip>(widths).starts_with("the rule was never put to the test"));
}

} // namespace check_tests
