#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace {

template <class Pass> std::string after_pass(const std::string& body) {
  graph_module<bits> m(read(body));
  run<Pass>(m);
  CHECK(!run<Pass>(m));
  return show(m.function());
}

struct false_constant_op {
  static constexpr op_signature signature{.name = "false_constant", .operands = 1, .pure = true};
  using traits = list<constant_like>;
  int infer(int a) const { return a; }
  word evaluate(word a) const { return a; }
};

} // namespace

TEST_CASE("dce keeps effects and inputs") {
  CHECK(after_pass<dce>("%1 = neg(%a); %2 = neg(%1); %3 = neg(%b); write(%3); output %a") ==
        "%0 = neg(%b); write(%0); output %a");
}

TEST_CASE("cse merges whole chains, in any commutative order, and keeps the outputs") {
  CHECK(after_pass<cse>("%1 = add(%a, %b); %2 = add(%b, %a); %3 = neg(%1); %4 = neg(%2);"
                        "output p = %3; output q = %4") ==
        "%0 = add(%a, %b); %1 = neg(%0); output p = %1; output q = %1");
  CHECK(after_pass<cse>("%q, %r = divide(%a, %b); %s, %t = divide(%a, %b); output %q; output %t") ==
        "%0, %1 = divide(%a, %b); output %0; output %1");
}

TEST_CASE("cse tells apart orders, attributes, results and effects") {
  for (const char* body : {
           "%0 = sub(%a, %b); %1 = sub(%b, %a); output %0; output %1",
           "%0 = fused(%a, %b, %c); %1 = fused(%a, %c, %b); output %0; output %1",
           "%0 = shift(%a) {by=1}; %1 = shift(%a) {by=2}; output %0; output %1",
           "%0, %1 = divide(%a, %b); %2 = neg(%0); %3 = neg(%1); output %2; output %3",
           "%0 = count(); %1 = count(); output %0; output %1",
       })
    CHECK(after_pass<cse>(body) == body);
}

TEST_CASE("fold-constants folds chains, several results and absent operands") {
  CHECK(after_pass<fold_constants>(
            "%1 = number() {is=5, width=8}; %2 = fused(%1, %1); %3 = shift(%1) {by=1};"
            "%q, %r = divide(%2, %3); %4 = add(%r, %a); output %4") ==
        "%0 = number() {is=5, width=8}; %1 = add(%0, %a); output %1");
}

TEST_CASE("fold-constants leaves effects, and failures for the run to report") {
  const char* body =
      "%0 = number() {is=0, width=8}; write(%0); %1 = count(); %2, %3 = divide(%0, %0); output %2";
  CHECK(after_pass<fold_constants>(body) == body);
}

TEST_CASE("a constant that cannot be evaluated is refused by name, and left unfolded") {
  graph<bits> g;
  const value held = g.add(false_constant_op{}, g.input("a", 8));
  g.output("", g.add(neg_op{}, held));
  CHECK(refusal([&] { evaluate_constant(g, held); }).ends_with("it cannot have operands"));
  graph_module<bits> m(g);
  CHECK(!run<fold_constants>(m));
}
