#include <logic/aiger.hpp>
#include <logic/optimiser.hpp>

#include <doctest/doctest.h>
#include <fstream>
#include <sstream>

namespace logic {
namespace {

circuit from_text(const std::string& text) {
  std::istringstream in(text);
  return aiger_reader(in).read();
}

circuit through_the_optimiser(const circuit& original) {
  std::string text;
  compiler<optimiser, aiger_backend>{}.compile(
      graph_module<gates>(original),
      [&](std::span<const std::byte> bytes) { text += text_of(bytes); });
  return from_text(text);
}

TEST_CASE("each logic rule is sound") {
  const rule_check<gates> check{.types = {wire::bit}, .graphs = 100};
  CHECK(check_rule<double_negation>(check) == "");
  CHECK(check_rule<identity>(check) == "");
  CHECK(check_rule<contradiction>(check) == "");
  CHECK(check_rule<absorption>(check) == "");
  CHECK(check_rule<shared_factor>(check) == "");
  CHECK(check_rule<subsumption>(check) == "");
  CHECK(check_rule<substitution>(check) == "");
  CHECK(check_rule<resolution>(check) == "");
  CHECK(check_rule<factoring>(check) == "");
}

TEST_CASE("the optimised adder is smaller, keeps its names, and adds") {
  std::ifstream file("examples/logic/adder.aag");
  const circuit original = aiger_reader(file).read();
  const circuit adder = through_the_optimiser(original);
  CHECK(gate_count(adder) < gate_count(original));
  CHECK(adder.attributes.at("symbols").starts_with("i0 a0\n"));
  for (levels n = 0; n < 32; ++n) {
    const std::vector<levels> out = evaluate(adder, {n, n >> 1, n >> 2, n >> 3, n >> 4});
    CHECK((out[0] & 1) + 2 * (out[1] & 1) + 4 * (out[2] & 1) == (n & 3) + (n >> 2 & 3) + (n >> 4));
  }
}

TEST_CASE("a chain of gates, listed in any order, becomes a tree") {
  const circuit chain = from_text("aag 7 4 0 1 3\n2\n4\n6\n8\n14\n14 12 8\n10 2 4\n12 10 6\n");
  CHECK(depth_of(chain) == 3);
  CHECK(depth_of(through_the_optimiser(chain)) == 2);
}

TEST_CASE("seeded circuits keep their function and never grow") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::string text = "aag 46 6 0 3 40\n2\n4\n6\n8\n10\n12\n88\n91\n92\n";
    for (std::uint64_t gate = 14; gate <= 92; gate += 2) {
      const std::uint64_t near = gate - 1 - random() % 6;
      text += message(gate, " ", near, " ", random() % gate, "\n");
    }
    const circuit original = from_text(text);
    const circuit optimised = through_the_optimiser(original);
    REQUIRE(!difference(original, optimised));
    REQUIRE(gate_count(optimised) <= gate_count(original));
  }
  CHECK(difference(from_text("aag 1 1 0 1 0\n2\n2\n"), from_text("aag 1 1 0 1 0\n2\n3\n")));
}

TEST_CASE("what is not a combinational circuit is refused") {
  CHECK_THROWS_WITH(from_text("aag 2 0 0 1 2\n2\n2 4 1\n4 2 1\n"), "the gates form a cycle");
  CHECK_THROWS_WITH(from_text("aag 2 1 0 1 0\n2\n4\n"), "the literal 4 is not defined");
  CHECK_THROWS_WITH(from_text("aag 2 1 0 1 1\n2\n4\n4 2"), "a number is missing");
  CHECK_THROWS_AS(from_text("aag 1 0 0 0 6148914691236517206\n2 0\n"), error); // Times 3, it is 2.
  CHECK_THROWS_AS(from_text("aag 1 0 1 0 0\n2 3\n"), error);
}

} // namespace
} // namespace logic
