// What goes wrong in rules of a user's own, written under the tutorial's `using` lines.
#include "checks.hpp"

namespace own_mistakes {

using namespace graft;
using namespace graft::captures;
using namespace graft::tensor::words;
using tensor::array, tensor::by, tensor::domain, tensor::exp_op, tensor::expr, tensor::parse_module,
    tensor::tensor_module, tensor::tensor_type;

template <const auto& Rule> bool fires(const context<domain>& c = {}) {
  tensor_module m = parse_module("%x = input : float32[2]\n%e = exp(%x)\n%y = log(%e)\noutput %y");
  return rewrite<Rule>(m.function(), c);
}

// log(exp(x)) → x
constexpr rule cancel_exp{"cancel-exp", log(exp(x)), x};

TEST_CASE("the words that C has too are both patterns and C's functions") {
  CHECK(fires<cancel_exp>());
  CHECK(log(exp(0.0)) == 0);
  CHECK(to_text(atan2(pow(fmod(x, y), remainder(x, y)), abs(floor(ceil(round(trunc(x))))))) ==
        "atan2(pow(fmod(x, y), remainder(x, y)), abs(floor(ceil(round(trunc(x))))))");
  CHECK(to_text(sqrt(rsqrt(expm1(log1p(sin(cos(tanh(erf(x))))))))) ==
        "sqrt(rsqrt(expm1(log1p(sin(cos(tanh(erf(x))))))))");
}

// As in 0.1.0, the qualified words are objects, which can be captured and passed on.
static_assert(pattern<decltype(tensor::exp[outer](x))>);

struct bare_factor {
  double by;
};

struct usual_factor {
  double by = 2;
};

expr sum_of_two(const expr& a, const expr& b) { return a + b; }
template <class Factor> expr scaled(const Factor& factor, const expr& a) { return a * factor.by; }

// What a formula fails the build for.
static_assert(!tensor::detail::may_be_options<double>);
static_assert(!tensor::detail::may_be_options<tensor_type>);
static_assert(!tensor::detail::may_be_options<std::vector<expr>>);
static_assert(!tensor::detail::has_operands<exp_op>(2));

constexpr rule too_many{"too-many", exp(x), by<sum_of_two>};
constexpr rule by_bare{"by-bare", exp(x), by<scaled<bare_factor>>};
constexpr rule by_usual{"by-usual", exp(x), by<scaled<usual_factor>>};

TEST_CASE("a formula gets no operand that the root lacks, and no options that nobody chose") {
  CHECK_THROWS_WITH_AS(fires<too_many>(),
                       doctest::Contains("more operands than the 1 that exp has"), error);
  CHECK_THROWS_WITH_AS(fires<by_bare>(),
                       doctest::Contains("bare_factor, which can only be options"), error);
  context<domain> chosen;
  chosen.options.set(bare_factor{3});
  CHECK(fires<by_bare>(chosen));
  CHECK(fires<by_usual>());
}

// (x · y) / y → x, which is wrong where y is 0 or not finite.
constexpr rule cancel_factor{"cancel-factor", div(mul(x, constant(y)), constant(y)), x};

/// Its attribute is a size.
struct ones_op {
  static constexpr op_signature signature{.name = "own.ones", .pure = true};
  BOOST_HANA_DEFINE_STRUCT(ones_op, (std::int64_t, count));
  tensor_type infer() const { return {dtype::float32, {count}}; }
  array evaluate() const {
    REQUIRE(count <= 4096);
    return array::full(dtype::float32, {count}, 1);
  }
};

// abs(ones) → ones
constexpr rule drop_abs{"drop-abs", abs(as(x, op<ones_op>{}())), x};

TEST_CASE("the rule checker tries tensor rules on edge values, but on no huge tensor") {
  const rule_check<domain> check{.types = {{dtype::float32, {2}}}, .graphs = 100};
  CHECK(check_rule<cancel_factor>(check).find(", not ") != std::string::npos);
  CHECK(check_rule<drop_abs>(check) == "");
}

} // namespace own_mistakes
