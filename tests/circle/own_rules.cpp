// Rules of a user's own on Circle's operators, and files that hold those operators.
#include "lowering.hpp"

namespace {

using namespace circle_checks;

namespace own_circle {

using namespace graft::tensor::rules;

// As release 0.1.0 had it written: one word for all operators, and options by their names.
constexpr auto is_square = guard<"it is a MUL without an activation">([](auto m) {
  const circle::builtin_op& op = m[outer];
  return op.code == circle::builtin::mul && op.options.real("fused_activation_function") == 0;
});
constexpr rule square_by_pow{
    "square-by-pow", where(circle::any_builtin[outer](x, x), is_square), [](auto m) {
      const expr base = expr_of(m, x);
      return circle::make_builtin(circle::builtin::pow, base.type(), {base, base.scalar(2)}).id();
    }};

expr magnitude(const expr& x) { return circle::make_builtin(circle::builtin::abs, x.type(), {x}); }

// ABS(NEG(x)) → ABS(x)
constexpr rule skip_sign{"skip-sign", circle::builtins::abs(circle::builtins::neg(x)),
                         by<magnitude>(x)};

struct pass : rewrite_pass<"own", square_by_pow, skip_sign> {};

} // namespace own_circle

std::string after_own_rules(const std::string& lines) {
  const tensor_module source = parse_module("%x = input : float32[3]\n" + lines + "\noutput %y");
  tensor_module m = lower(source, "onert");
  run<own_circle::pass>(m);
  check_same_results(source, m);
  circle::backend<>::check(m);
  return operators_of(m);
}

} // namespace

TEST_CASE("a rule on any_builtin fires") {
  CHECK(after_own_rules("%y = mul(%x, %x)") == "POW");
  CHECK(after_own_rules("%0 = mul(%x, %x)\n%y = clamp(%0) {low=0, high=6}") == "MUL");
}

TEST_CASE("the word of a built-in operator matches that one alone") {
  CHECK(after_own_rules("%0 = neg(%x)\n%y = abs(%0)") == "ABS");
  CHECK(after_own_rules("%0 = sin(%x)\n%y = abs(%0)") == "SIN ABS");
}

TEST_CASE("Circle operators that release 0.1.0 stored open, compute the same, and can be written") {
  const auto known = tensor_registry() + registry<domain>::of(circle::operators{});
  const tensor_module stored = read_module("tests/circle/version_1.graft", known);
  const tensor_module source = read_module("tests/circle/version_1_source.graft");
  CHECK(operators_of(stored) ==
        "RESHAPE CONV_2D QUANTIZE TRANSPOSE RESHAPE DEQUANTIZE SOFTMAX ARG_MAX");
  check_same_results(source, stored);
  CHECK_NOTHROW(circle::backend<>::check(stored));
}
