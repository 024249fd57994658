// Rules written with the public header alone.
#include "checks.hpp"

namespace {

using namespace pass_checks;

namespace own {

using namespace graft::tensor::rules;

expr by_extrema(const clamp_op& op, const expr& x) {
  return x.apply(binary::maximum, op.low).apply(binary::minimum, op.high);
}

// clamp(x, low, high) → minimum(maximum(x, low), high)
constexpr rule split_clamp{"split-clamp", clamp[outer](x), by<by_extrema>};

constexpr auto is_no_relu = guard<"it is no ReLU">([](auto m) { return m[outer].low != 0; });
constexpr auto split_unless_relu = only_if(split_clamp, is_no_relu);

struct split_clamps : functional_rewrite<"split-clamps", split_unless_relu> {};

rewrite_result narrower(const clamp_op& first, const clamp_op& second, const expr& x) {
  const clamp_op both{std::max(first.low, second.low), std::min(first.high, second.high)};
  if (both.low > both.high)
    return decline("the two ranges do not meet");
  return x.apply(both);
}

// clamp(clamp(x)) → clamp(x)
constexpr rule join_clamps{"join-clamps", clamp[outer](clamp[inner](x)),
                           by<narrower>(inner, outer, x)};

struct joining : functional_rewrite<"joining", join_clamps> {};

constexpr rule wrong_operator{"wrong-operator", tensor::neg(x), by<by_extrema>};
constexpr rule wrong_number{"wrong-number", mul(x, number<"1/2">), x};

struct mistakes : functional_rewrite<"mistakes", wrong_operator, wrong_number> {};

} // namespace own

template <class Pass> bool fires_on(const std::string& lines) {
  tensor_module m = parse_module("%x = input : float32[2]\n" + lines + "\noutput %y");
  const tensor_module before = m;
  const bool changed = run<pipeline<assume<functional>, Pass>>(m);
  check_same_results(before, m);
  return changed;
}

} // namespace

TEST_CASE("a formula replaces the root where the guard holds") {
  CHECK(fires_on<own::split_clamps>("%y = clamp(%x) {low=-1, high=1}"));
  CHECK_FALSE(fires_on<own::split_clamps>("%y = clamp(%x) {low=0, high=inf}"));
}

TEST_CASE("a formula takes captures, and may decline") {
  const std::string first = "%0 = clamp(%x) {low=-1, high=1}\n";
  CHECK(fires_on<own::joining>(first + "%y = clamp(%0) {low=0, high=6}"));
  CHECK_FALSE(fires_on<own::joining>(first + "%y = clamp(%0) {low=2, high=6}"));
}

TEST_CASE("a formula for another operator, and a number that is none, are refused") {
  CHECK_THROWS_WITH_AS(fires_on<own::mistakes>("%y = neg(%x)"),
                       doctest::Contains("takes clamp, but the pattern matched neg"), error);
  CHECK_THROWS_WITH_AS(
      fires_on<own::mistakes>("%c = constant() {data=float32[] 1}\n%y = mul(%x, %c)"),
      doctest::Contains("'1/2'"), error);
}
