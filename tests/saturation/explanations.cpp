// The chain of rules between two equal terms.
#include "testing.hpp"

namespace saturation_tests {

std::string lines_of(const std::vector<proof_step>& steps) {
  std::string text;
  for (const proof_step& step : steps)
    text += message(step, "\n");
  return text;
}

template <const auto&... Rules> std::string chain_for(const std::string& body) {
  egraph<bits> forms(read(body), with_options({.explains = true}));
  forms.saturate<Rules...>();
  return lines_of(forms.extract().steps);
}

inline constexpr rule plus_zero{"plus-zero", add(x, lit<0>), x};

TEST_CASE("the chain goes from before to after, through subterms and effects") {
  CHECK(chain_for<sub_self, mul_zero, plus_zero, cancel_negations>(
            "%0 = sub(%a, %a); %1 = mul(%0, %b); %2 = add(%c, %1); %3 = count(); %4 = neg(%3);"
            "%5 = neg(%4); write(%5); output %2") ==
        R"(cancel-negations: neg(neg(count%6)) -> count%6
sub-self: sub(a, a) -> number{is=0, width=8}
mul-zero: mul(number{is=0, width=8}, b) -> number{is=0, width=8}
plus-zero: add(c, number{is=0, width=8}) -> c
)");
}

TEST_CASE("two values are shown to be equal, with rules that are read backward") {
  const graph<bits> g =
      read("%0 = add(%b, %c); %1 = mul(%a, %0); %2 = mul(%b, %a); %3 = mul(%a, %c);"
           "%4 = add(%3, %2); output %1; output %4; output %0");
  const values outputs = g.outputs();
  egraph forms(g, with_options({.explains = true}));
  CHECK_FALSE(forms.are_equal(outputs[0], outputs[1]));
  forms.saturate<distribute>();
  CHECK(lines_of(forms.explain(outputs[1], outputs[0])) ==
        "distribute, backward: add(mul(a, b), mul(a, c)) -> mul(a, add(b, c))\n");
  CHECK(refusal([&] { forms.explain(outputs[0], outputs[2]); }).starts_with("no rules have made"));
  CHECK(refusal([&] { egraph(g).explain(outputs[0], outputs[0]); }).ends_with("::explains"));
}

TEST_CASE("a long term is cut short") {
  std::string body = "%0 = add(%a, %b);";
  for (int i = 1; i < 100; ++i)
    body += message("%", i, " = add(%", i - 1, ", %", i - 1, ");");
  const std::string chain = chain_for<sub_self>(body + "%z = sub(%99, %99); output %z");
  CHECK(chain.starts_with("sub-self: sub(add(add(add(add(...), add(...))"));
  CHECK(chain.size() < 500);
}

} // namespace saturation_tests
