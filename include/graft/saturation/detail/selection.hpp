// One node for each class of an e-graph, and two ways to make a first such choice.
#pragma once
#include <graft/saturation/detail/enode_table.hpp>

#include <limits>
#include <queue>

namespace graft::inline v0::detail {

/// By class. What the roots need through it has no cycle.
using selection = std::vector<enode_id>;

/// A cost counts as lower only below this share of another, since sums round by their order.
inline constexpr double least_gain = 1 - 1e-12;

struct extraction_problem {
  const enode_table& table;
  /// Of each node alone. None is negative or infinite.
  std::vector<double> costs;
  std::vector<class_id> roots;

  /// Calls `visit` for each operand of the node that is present, and once if the two are one.
  template <class Visit> void for_each_operand(enode_id n, const Visit& visit) const {
    if (table[n].first != absent_class)
      visit(table[n].first);
    if (table[n].second != absent_class && table[n].second != table[n].first)
      visit(table[n].second);
  }

  /// The classes that the roots need, each after its operands.
  std::vector<class_id> schedule(const selection& chosen) const {
    enum state : std::uint8_t { unseen, open, done };
    std::vector<state> states(chosen.size(), unseen);
    states[absent_class] = done;
    std::vector<class_id> order;
    for (std::vector<class_id> stack(roots.rbegin(), roots.rend()); !stack.empty();) {
      const class_id c = stack.back();
      if (states[c] == unseen) {
        states[c] = open;
        for (const class_id operand : {table[chosen[c]].second, table[chosen[c]].first})
          if (states[operand] == unseen)
            stack.push_back(operand);
        continue;
      }
      stack.pop_back();
      if (std::exchange(states[c], done) == open)
        order.push_back(c);
    }
    return order;
  }

  /// A class counts once, however many use it.
  double cost_of(const selection& chosen) const {
    double sum = 0;
    for (const class_id c : schedule(chosen))
      sum += costs[chosen[c]];
    return sum;
  }

  /// How many chosen nodes and roots use each class.
  std::vector<std::uint32_t> count_uses(const selection& chosen) const {
    std::vector<std::uint32_t> uses(chosen.size());
    for (const class_id root : roots)
      ++uses[root];
    for (const class_id c : schedule(chosen))
      for_each_operand(chosen[c], [&](class_id operand) { ++uses[operand]; });
    return uses;
  }
};

/// Gives each class of the original its first node there, which costs no more than the original.
/// `originals` lists the nodes with operands first.
inline selection with_originals(selection chosen, const enode_table& table,
                                std::span<const enode_id> originals) {
  for (std::size_t i = originals.size(); i-- > 0;)
    if (originals[i] != no_enode)
      chosen[table[originals[i]].owner] = originals[i];
  return chosen;
}

/// Works from the leaves up, as Knuth's form of Dijkstra's algorithm does, and so is exact for
/// trees. A class that is expected to have several `uses` passes a share of its cost to each: this
/// is the area flow of technology mapping, and does not grow exponentially with the depth.
inline selection cheapest_by_flow(const extraction_problem& problem,
                                  std::span<const std::uint32_t> uses) {
  const enode_table& table = problem.table;
  std::vector<std::uint32_t> starts(uses.size() + 2);
  std::vector<std::uint8_t> missing(table.sorted_nodes());
  for (enode_id n = 0; n < missing.size(); ++n)
    problem.for_each_operand(n, [&](class_id operand) { ++starts[operand + 2], ++missing[n]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<enode_id> users(starts.back());
  for (enode_id n = 0; n < missing.size(); ++n)
    problem.for_each_operand(n, [&](class_id operand) { users[starts[operand + 1]++] = n; });

  using entry = std::pair<double, class_id>;
  std::priority_queue<entry, std::vector<entry>, std::greater<>> ready;
  selection chosen(uses.size(), no_enode);
  std::vector<double> flows(uses.size());
  std::vector<bool> is_final(uses.size());
  const auto offer = [&](enode_id n) {
    const class_id c = table[n].owner;
    double flow = problem.costs[n];
    problem.for_each_operand(
        n, [&](class_id operand) { flow += flows[operand] / std::max(uses[operand], 1U); });
    if (!is_final[c] && (chosen[c] == no_enode || flow < flows[c])) {
      chosen[c] = n;
      ready.emplace(flows[c] = flow, c);
    }
  };
  for (enode_id n = 0; n < missing.size(); ++n)
    if (missing[n] == 0)
      offer(n);
  while (!ready.empty()) {
    const class_id c = ready.top().second;
    ready.pop();
    if (is_final[c])
      continue;
    is_final[c] = true;
    for (std::uint32_t i = starts[c]; i < starts[c + 1]; ++i)
      if (--missing[users[i]] == 0)
        offer(users[i]);
  }
  return chosen;
}

}
