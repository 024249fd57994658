// What the mid-end and the logic optimiser gain by searching.
#include "../midend/testing.hpp"
#include "seeded_graphs.hpp"

#include <fstream>
#include <logic/aiger.hpp>
#include <logic/optimiser.hpp>

namespace midend {

template <class Passes> std::string after_passes(const std::string& body) {
  const program before = read(body);
  program after = before;
  run<Passes>(after);
  CHECK(difference(before, after).value_or("") == "");
  return show(after.function());
}

TEST_CASE("(a * 2) / 2 is a, where it cannot overflow") {
  const std::string halved = "%twice = mul(%n, #2); %half = sdiv(%twice, #2); output %half";
  const std::string narrow = "%n = and(%a, #65535);" + halved;
  CHECK(after_passes<optimiser::without<search>>(narrow) == "=> sdiv(shl(and(a, 65535), 1), 2)");
  CHECK(after_passes<pipeline<search>>(narrow) == "=> and(a, 65535)");
  CHECK(after_passes<optimiser>(narrow) == "=> and(a, 65535)");
  CHECK(after_passes<optimiser>("%n = lshr(%a, #1);" + halved) == "=> sdiv(shl(lshr(a, 1), 1), 2)");
}

inline constexpr rule always_cancels{"always-cancels", sdiv(mul(x, lit<2>), lit<2>), x};

TEST_CASE("the rule checker finds a wrong rule that only a search uses") {
  const rule_check<integers> check{
      .examples = {read("%twice = mul(%a, #2); %half = sdiv(%twice, #2); output %half")}};
  using passes = pipeline<saturate<cycles, constant_folding, mul_to_shl, always_cancels>>;
  const audit_report report = audit_passes<passes>(check);
  REQUIRE(report.rules.size() == 2);
  CHECK(report.rules[0].passed());
  CHECK(report.rules[1].failure);
}

TEST_CASE("a fact comes from any form of a value, if the analysis has meet") {
  // Only a shift is known to clear the low bits, and only a rule brings it in.
  const std::string body = "%p = mul(%a, #4); %m = and(%p, #4294967292); output %m";
  CHECK(after_passes<saturate<node_count, needless_mask>>(body) == "=> and(mul(a, 4), -4)");
  CHECK(after_passes<saturate<cycles, mul_to_shl, needless_mask>>(body) == "=> shl(a, 2)");
}

struct plain_bits : forward_analysis<"plain-bits", bit_facts> {
  static constexpr auto transfer = known_bits::transfer;
};

inline constexpr rule plain_mask{
    "plain-mask",
    where(bit_and(x, constant(c)),
          [](auto m) { return ~(fact_of<plain_bits>(m, x).zeros | m.data(c).bits) == 0; }),
    x};

TEST_CASE("without meet, a fact comes from the oldest form") {
  using masks = saturate<cycles, mul_to_shl, plain_mask>;
  CHECK(after_passes<masks>("%p = shl(%a, #2); %m = and(%p, #4294967292); output %m") ==
        "=> shl(a, 2)");
  CHECK(after_passes<masks>("%p = mul(%a, #4); %m = and(%p, #4294967292); output %m") ==
        "=> and(shl(a, 2), -4)");
}

inline replacement by_demand(function& g, value v, word mask) {
  return (facts(g).of<demanded_bits>(v) & mask.bits) == 0 ? replacement(v) : decline;
}

inline constexpr rule hides_a_backward_fact{"hidden", bit_or(x, constant(c)),
                                            computed<by_demand>(x, c)};

TEST_CASE("a backward analysis that the build cannot see is refused when it runs") {
  holds(refusal([] {
          after_passes<saturate<node_count, hides_a_backward_fact>>("%m = or(%a, #1); output %m");
        }),
        "a term of an e-graph has no users");
}

TEST_CASE("searching keeps what seeded programs with memory, calls and loops do") {
  using peepholes = saturate<cycles, constant_folding, mul_to_shl, shl_to_mul, cancel_factor,
                             factor, join_constants, add_zero, self_cancels, mul_minus_one,
                             mul_zero, neg_neg, add_neg, shl_lshr, equal_difference, below_one,
                             select_equal, cmp_not, resize_twice, needless_mask>;
  const int count = seeded_graphs(60);
  CHECK(count_on_programs(count, [](program& p) { return run<peepholes>(p); }) > count / 2);
}

} // namespace midend

namespace logic {

TEST_CASE("searching nearly halves the adder that greedy rules leave") {
  std::ifstream file("examples/logic/adder.aag");
  const graph_module<gates> original(aiger_reader(file).read());
  graph_module<gates> greedy = original;
  graph_module<gates> searched = original;
  run<greedy_optimiser>(greedy);
  run<optimiser>(searched);
  CHECK(gate_count(greedy.function()) == 30);
  CHECK(gate_count(searched.function()) == 16);
  CHECK(!difference(original.function(), searched.function()));
}

} // namespace logic
