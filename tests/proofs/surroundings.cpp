// Rules that depend on more than their pattern: on analyses, on the memory, and on functions.
#include "testing.hpp"

#include <midend/analyses.hpp>

namespace proof_tests {

// It takes the bits that are known to be ones for zeros too.
inline constexpr auto clears_only_known = guard<"g">([](auto m) {
  const bit_facts known = fact_of<known_bits>(m, x);
  return ~(known.zeros | known.ones | m.data(k).bits) == 0;
});
inline constexpr rule drops_mask{"r", where(bit_and(x, constant(k)), clears_only_known), x};

TEST_CASE("a rule that asks a forward analysis gets operands that have facts") {
  proof_settings<integers> settings = at_widths();
  expect<drops_mask>(verdict::refuted, {}, settings);
}

inline constexpr auto never_both_set = guard<"g">([](auto m) {
  const bit_facts a = fact_of<known_bits>(m, x);
  const bit_facts b = fact_of<known_bits>(m, y);
  return ~(a.zeros | b.zeros) == 0;
});
inline constexpr rule adds_by_or{"r", where(add(x, y), never_both_set), bit_or(x, y)};

TEST_CASE("without operations or graphs, a rule that asks an analysis is not proved") {
  proof_settings<integers> settings = at_widths();
  expect<adds_by_or>(verdict::proved, {"not exhaustive", "deeper surroundings"}, settings);
  settings.operations.clear();
  expect<adds_by_or>(verdict::unknown, {"it asks an analysis"}, settings);
}

// It forgets that a carry goes up, from a bit that nothing needs.
inline constexpr auto adds_nothing_needed =
    guard<"g">([](auto m) { return (fact_of<demanded_bits>(m, m.root()) & m.data(k).bits) == 0; });
inline constexpr rule drops_addend{"r", where(add(x, constant(k)), adds_nothing_needed), x};

TEST_CASE("a rule that asks a backward analysis gets users") {
  proof_settings<integers> settings = at_widths({width::i8});
  settings.operations = {and_op{}};
  expect<drops_addend>(verdict::refuted, {"and("}, settings);
}

TEST_CASE("a rule is proved at each place in the user's own graphs") {
  proof_settings<integers> settings = at_widths();
  settings.operations.clear();
  settings.graphs = {read_module(R"(
    %a = input : i32
    %b = input : i32
    %eight = int() {type=i32, bits=8}
    %byte = int() {type=i32, bits=255}
    %high = shl(%a, %eight)
    %low = and(%b, %byte)
    %joined = add(%high, %low)
    %product = mul(%joined, %b)
    %bit = int() {type=i32, bits=256}
    %carried = add(%product, %eight)
    %kept = and(%carried, %bit)
    output %kept)")};
  expect<adds_by_or>(verdict::proved, {"places in the graphs given: 1"}, settings);
  expect<drops_addend>(verdict::refuted, {"for a = "}, settings);
}

inline constexpr rule forwards_any_store{"r", after(load(x), store(any, y)), y};
inline constexpr rule drops_second_store{"r", after(store(x, y), store(x, any)), erased};
inline constexpr rule drops_same_store{"r", after(store(x, y), store(x, y)), erased};

TEST_CASE("the memory is compared too") {
  expect<forwards_any_store>(verdict::refuted);
  expect<drops_second_store>(verdict::refuted, {"the memory at"});
  expect<drops_same_store>(verdict::proved);

  proof_settings<integers> settings = at_widths();
  settings.memory.reset();
  expect<drops_second_store>(verdict::unknown, {"the settings need a memory"}, settings);
}

inline constexpr rule same_peeks{"r", sub(peek(x), peek(x)), lit<0>};

TEST_CASE("other writes come between the effects of a match, where the pattern lets them") {
  const proof shown = prove_rule<same_peeks>(at_widths());
  expect(shown, verdict::refuted, {"smt.other_writes"});
  REQUIRE(shown.counterexample);
  auto [before, after, inputs, state] = *shown.counterexample;
  integers::state other = state;
  CHECK(evaluate(program(before), "forward", inputs, state) !=
        evaluate(program(after), "forward", inputs, other));
}

inline call_op other_branch(const if_op& was, word when) {
  return {when.bits != 0 ? was.no : was.yes, was.results};
}
inline constexpr rule takes_other_branch{"r", branch[outer](constant(k), many(xs)),
                                         computed<other_branch>(outer, k)(many(xs))};

TEST_CASE("a rule on calls is refuted only with functions that can be run") {
  proof_settings<integers> settings = at_widths({width::i1});
  expect<takes_other_branch>(verdict::unknown, {"cannot be replayed"}, settings);
  settings.graphs = {read_module(R"(
    function f {
      %a = input : i32
      output %a
    }
    function g {
      %a = input : i32
      %b = mul(%a, %a)
      output %b
    }
    function forward {
      %a = input : i32
      %yes = int() {type=i1, bits=1}
      %b = if(%yes, %a) {yes=@f, no=@g, results=[i32]}
      output %b
    })")};
  expect<takes_other_branch>(verdict::refuted, {"callee=@g"}, settings);
  settings.operations.clear();
  settings.graphs.clear();
  expect<takes_other_branch>(verdict::unknown, {"need an example of if"}, settings);
}

} // namespace proof_tests
