// Declining with a reason, and applying once.
#include "testing.hpp"

namespace midend {

TEST_CASE("the explainer gives the reason for which an action declined") {
  holds(explained<resize_twice>("%n = resize(%a) {to=i8}; %w = resize(%n) {to=i32}; output %w"),
        "the pattern matches, but the action declines: the bits above 8 must be cleared");
}

inline constexpr rule swap_sides = once(rule{"swap-sides", add(x, y), add(y, x)});
inline constexpr rule wrap_product =
    once(rule{"wrap-product", as(z, mul(any, any)), bit_or(z, lit<0>)});
inline constexpr rule add_by_sub{"add-by-sub", add(x, y), sub(x, neg(y))};
inline constexpr rule sub_by_add = once(rule{"sub-by-add", sub(x, y), add(x, neg(y))});

TEST_CASE("a rule that applies once leaves alone what it has made or wrapped") {
  CHECK(rewritten<swap_sides>("%r = add(%a, %b); %s = add(%r, %c); output %s") ==
        "=> add(c, add(b, a))");
  CHECK(rewritten<wrap_product>("%r = mul(%a, %b); output %r") == "=> or(mul(a, b), 0)");
  CHECK(rewritten<sub_by_add, add_by_sub>("%r = sub(%a, %b); output %r") ==
        "=> sub(a, sub(0, sub(0, b)))");
  holds(explained<swap_sides>("%r = add(%a, %b); output %r"), "applies once at a place");
}

TEST_CASE("the mark of a rule that applies once outlasts passes and the text form") {
  program p = read("%r = mul(%a, %b); output %r");
  run<fixpoint<pass_of<wrap_product>, cse, dce>>(p);
  holds(to_text(p), "mul(%a, %b) : i32 once \"wrap-product\"");
  program stored = read_program(to_text(p));
  CHECK_FALSE(run<pass_of<wrap_product>>(stored));

  function& g = stored.function();
  g.output("", g.add(mul_op{}, g.inputs()[0], g.inputs()[1]));
  run<pipeline<cse, pass_of<wrap_product>>>(stored);
  CHECK(show(g) == "=> or(mul(a, b), 0), or(mul(a, b), 0)");
}

TEST_CASE("rules that apply once keep what seeded programs do") {
  const auto fired = check_on_programs<fixpoint<pass_of<swap_sides, wrap_product>, cse>>(25);
  CHECK(fired.size() == 2);
}

} // namespace midend
