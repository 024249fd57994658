// A replacement that would close a cycle is refused on the spot.
#include <bit_vectors.hpp>

using namespace bit_vectors;

namespace cycle_tests {

const std::string cycle = "the replacement depends on a user of the node that it replaces, which "
                          "would make a cycle";

inline constexpr rule from_user{"from-user", shift(x), [](auto m) {
                                  return m.make(neg_op{}, value{m.graph().users(m.root())[0], 0});
                                }};

TEST_CASE("a rule that would close a cycle is named, and changes nothing") {
  graph<bits> g = read("%1 = shift(%a) {by=1}; %2 = neg(%1); output %2");
  CHECK(refusal([&] { rewrite<from_user>(g); }) == "rule from-user, on shift at node 3: " + cycle);
  CHECK(show(g) == "%0 = shift(%a) {by=1}; %1 = neg(%0); output %1");
}

TEST_CASE("an effect cannot be replaced by the result of a later one") {
  graph<bits> g = read("%1 = count(); %2 = count(); output %1; output %2");
  CHECK(refusal([&] { replace(g, g.outputs()[0], g.outputs()[1]); }) == cycle);
}

bool depends_on(const graph<bits>& g, node_id from, node_id root) {
  std::set<node_id> seen{from};
  for (std::vector<node_id> waiting{from}; !waiting.empty();) {
    const node_id n = waiting.back();
    waiting.pop_back();
    for (const value v : g.operands(n))
      if (seen.insert(v).second)
        waiting.push_back(v);
  }
  return from != root && seen.contains(root);
}

TEST_CASE("over many seeded edits, just those that close a cycle are refused") {
  std::size_t refused = 0;
  std::size_t made = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    detail::sampler chance(seed, 2);
    graph<bits> g;
    values all{g.input("a", 8)};
    for (int i = 0; i < 20; ++i)
      g.output("", all.emplace_back(g.add(sub_op{}, all.back(), chance.pick(all))));
    for (int step = 0; step < 60; ++step) {
      std::erase_if(all, [&](value v) { return g.is_retired(v); });
      const value root = chance.pick(all);
      const value left = chance.pick(all);
      const value right = chance.pick(all);
      if (g.is_input_or_output(root))
        continue;
      const bool closes = depends_on(g, left, root) || depends_on(g, right, root);
      const std::string outcome = refusal([&] {
        edit<bits> change(g, root);
        const values drafts{g.add(neg_op{}, left)};
        const value top = g.add(add_op{}, drafts[0], right);
        if (change.commit(values{top}))
          all.insert(all.end(), {drafts[0], top});
      });
      REQUIRE(outcome == (closes ? cycle : "nothing was refused"));
      ++(closes ? refused : made);
    }
    verify(g);
  }
  CHECK(refused > 500);
  CHECK(made > 500);
}

TEST_CASE("edits along a long chain search no part of it twice" * doctest::test_suite("scale")) {
  constexpr std::size_t length = 50'000;
  graph<bits> g;
  const value a = g.input("a", 8);
  std::array<values, 2> twins{values{a}, values{a}};
  for (values& chain : twins) {
    while (chain.size() <= length)
      chain.push_back(g.add(neg_op{}, chain.back()));
    g.output("", chain.back());
  }
  for (std::size_t i = 1; i <= length; ++i)
    replace(g, twins[0][i], twins[1][i]);
  g.compact();
  CHECK(g.size() == length + 3);
}

} // namespace cycle_tests
