// Facts that stay right while rules fire.
#include "testing.hpp"

namespace midend {

TEST_CASE("facts have no depth limit, and follow edits outside a rule") {
  function g;
  value v = g.add(and_op{}, g.input("a", width::i32), g.add(int_op{width::i32, 15}));
  const value first = v;
  for (int i = 0; i < 100'000; ++i)
    v = g.add(or_op{}, v, v);
  g.output("", g.add(resize_op{width::i8}, v));
  facts known(g);
  CHECK(known.of<known_bits>(v).zeros == ~15U);
  CHECK(known.of<demanded_bits>(first) == 255);
  replace(g, first, g.inputs()[0]);
  g.output("", v);
  CHECK(known.of<known_bits>(v).zeros == 0);
  CHECK(known.of<demanded_bits>(g.inputs()[0]) == ~0U);
}

/// It fires only when its operand has lost its other use, which is after the sweep has passed.
inline constexpr rule late_zero{"late-zero", sub(only_use(as(z, add(any, any))), any), lit<0>};

TEST_CASE("a sharper forward fact wakes a rule that is far from the change") {
  program p = read("%s = add(%a, %b); %x = sub(%s, %c); %1 = or(%x, %x); %2 = or(%1, %1);"
                   "%3 = or(%2, %2); %4 = or(%3, %3); %m = and(%4, #255); %dead = mul(%s, #0);"
                   "output %m; output %dead");
  rewrite<late_zero, mul_zero, needless_mask>(p.function());
  CHECK(p.function().is<or_op>(p.function().outputs()[0]));
}

TEST_CASE("a use that goes sharpens backward facts, and wakes the rules above") {
  CHECK(rewritten<needless_or, mul_zero>(
            "%o = or(%a, #256); %1 = xor(%o, %b); %2 = xor(%1, %b); %3 = xor(%2, %b);"
            "%low = and(%3, #255); %gone = mul(%3, #0); output %low; output %gone") ==
        "=> and(xor(xor(xor(a, b), b), b), 255), 0");
}

TEST_CASE("the explainer shows the facts that a guard got") {
  holds(explained<needless_mask>("%l = lshr(%a, #20); %m = and(%l, #255); output %m"),
        "does not hold\n    known-bits of %5: 00000000000000000000????????????\n");
}

inline int facts_compared = 0;

/// Never holds. Forward facts must be exact, and backward ones no sharper than they are.
inline constexpr auto compares_facts = guard<"it compares facts">([](auto m) {
  facts fresh(m.graph());
  for (const value v : m.graph().results(m.root())) {
    REQUIRE(fact_of<known_bits>(m, v) == fresh.template of<known_bits>(v));
    REQUIRE((fresh.template of<demanded_bits>(v) & ~fact_of<demanded_bits>(m, v)) == 0);
    ++facts_compared;
  }
  return false;
});
inline constexpr auto compares_forward_facts = guard<"it compares facts">([](auto m) {
  for (const value v : m.graph().results(m.root()))
    REQUIRE(fact_of<known_bits>(m, v) == facts(m.graph()).template of<known_bits>(v));
  return false;
});

inline constexpr rule audit{"audit", where(any, compares_facts), decline};
inline constexpr rule forward_audit{"audit", where(any, compares_forward_facts), decline};
inline constexpr rule mask_by_shifts =
    once(rule{"mask-by-shifts", bit_and(x, lit<255>), lshr(shl(x, lit<24>), lit<24>)});

template <const auto& Audit, const auto&... More>
using audited = pass_of<Audit, More..., mask_by_shifts, shl_lshr, needless_mask, mul_to_shl,
                        join_constants, detail::fold_operator, forward_store, fuse_divrem>;

TEST_CASE("kept facts agree with fresh ones throughout, and leave no rule unfired") {
  check_on_programs<audited<forward_audit>>(25);
  CHECK(check_on_programs<audited<audit, needless_or>>(25).contains("needless-or"));
  CHECK(facts_compared > 1000);
  for (unsigned seed = 0; seed < 60; ++seed) {
    program p = random_program(seed).made;
    run<combine>(p);
    CHECK_FALSE(run<combine>(p));
  }
}

inline std::size_t transfers = 0;

struct counted_depth : forward_analysis<"depth", int> {
  static int transfer(const function&, value, variadic<int> operands) {
    return ++transfers, operands.empty() ? 0 : operands[0] + 1;
  }
};

struct counted_uses : backward_analysis<"uses", bool> {
  static bool transfer(const function&, node_id, std::size_t, variadic<bool>) {
    return ++transfers, true;
  }
  static bool join(bool a, bool b) { return a || b; }
};

inline constexpr rule asking{"asking",
                             where(add(x, lit<0>),
                                   [](auto m) {
                                     return fact_of<counted_depth>(m, m.root()) > 0 &&
                                            fact_of<counted_uses>(m, x);
                                   }),
                             x};

TEST_CASE("analyses take linear work, on a chain and around a much-used value") {
  constexpr std::size_t steps = 3000;
  function g;
  const value a = g.input("a", width::i32);
  const value zero = g.add(int_op{width::i32, 0});
  value v = a;
  for (std::size_t i = 0; i < steps; ++i) {
    const value left = g.add(add_op{}, v, zero);
    v = g.add(sub_op{}, left, g.add(add_op{}, a, zero));
  }
  g.output("", v);
  rewrite<asking>(g);
  CHECK(g.size() == steps + 2);
  CHECK(transfers < 30 * steps);
}

} // namespace midend
