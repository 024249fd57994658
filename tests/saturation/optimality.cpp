// Extraction beside a search of every selection.
#include <graft/saturation/detail/window_search.hpp>

#include <doctest/doctest.h>
#include <functional>
#include <random>

namespace optimality_tests {
using namespace graft::detail;

/// The least cost over every choice of a node for each class.
double least_cost(const extraction_problem& problem, selection& chosen,
                  std::vector<bool>& is_known) {
  const enode_table& table = problem.table;
  // The first class that is needed and has no node, depth first; or a cycle.
  std::vector<int> states(chosen.size());
  class_id open = absent_class;
  const std::function<bool(class_id)> is_acyclic = [&](class_id c) {
    if (c == absent_class || states[c] != 0)
      return c == absent_class || states[c] == 2;
    states[c] = 1;
    open = is_known[c] ? open : c;
    if (is_known[c] && !(is_acyclic(table[chosen[c]].first) && is_acyclic(table[chosen[c]].second)))
      return false;
    return (states[c] = 2) != 0;
  };
  double least = std::numeric_limits<double>::infinity();
  if (!std::ranges::all_of(problem.roots, is_acyclic))
    return least;
  if (open == absent_class)
    return problem.cost_of(chosen);
  is_known[open] = true;
  for (chosen[open] = table.begin_of(open); chosen[open] != table.end_of(open); ++chosen[open])
    least = std::min(least, least_cost(problem, chosen, is_known));
  is_known[open] = false;
  return least;
}

TEST_CASE("on small seeded e-graphs, extraction finds the least cost that there is") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    INFO("seed ", seed);
    std::mt19937_64 random(seed);
    enode_table table;
    const auto add_node = [&](class_id below, class_id into) {
      const auto label =
          table.symbols.intern({symbol_kind::operation, 2, std::uint32_t(table.size()), 2});
      const auto first = static_cast<class_id>(random() % below);
      table.add(label, first, static_cast<class_id>(random() % below), 0, into);
    };
    std::vector<enode> founders;
    for (class_id c = 1; c < 10; ++c) {
      add_node(c, absent_class);
      founders.push_back(table[c - 1]);
    }
    for (int i = 0; i < 12; ++i)
      add_node(10, static_cast<class_id>(1 + random() % 9));
    table.sort();
    std::vector<enode_id> originals;
    for (const enode& node : founders)
      originals.push_back(table.position_of(node));
    extraction_problem problem{table, std::vector<double>(table.size()), {9, 8, 7}};
    std::ranges::generate(problem.costs, [&] { return static_cast<double>(random() % 10); });

    selection any_choice(10);
    std::vector<bool> is_known(10);
    const double least = least_cost(problem, any_choice, is_known);
    REQUIRE(problem.cost_of(select_cheapest(problem, originals)) == least);
  }
}

} // namespace optimality_tests
