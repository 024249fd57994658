// Shortens the longest paths, by regrouping trees of AND gates.
#pragma once
#include "circuit.hpp"

#include <boost/graph/topological_sort.hpp>
#include <queue>

namespace logic {

/// The most AND gates on any path.
inline std::size_t depth_of(const circuit& c) {
  std::vector<std::size_t> operands_first;
  boost::topological_sort(c.view(), std::back_inserter(operands_first));
  std::vector<std::size_t> depths(c.size() + 1);
  for (const std::size_t n : operands_first)
    for (const value operand : c.operands(node_id(n)))
      depths[n] = std::max(depths[n], depths[index_of(operand)] + c.is<and_op>(node_id(n)));
  return std::ranges::max(depths);
}

struct balance : pass<"balance"> {
  static bool run(circuit& c) {
    std::vector<std::size_t> depths; // Of the new nodes.
    circuit balanced = convert(c, [&](conversion<gates>& to_new, node_id n) {
      if (!c.is<and_op>(n)) {
        const values operands = to_new.operands(n);
        to_new.copy(n);
        depths.push_back(operands.empty() ? 0 : depths[index_of(operands[0])]);
      } else if (!is_inside_tree(c, n))
        to_new.map(n, join_shallowest_first(to_new, leaves_of(c, n), depths));
    });
    if (depth_of(balanced) >= depth_of(c))
      return false;
    c = std::move(balanced);
    return true;
  }

private:
  static bool is_inside_tree(const circuit& c, node_id n) {
    return c.is<and_op>(n) && c.use_count(n) == 1 && c.is<and_op>(c.users(n)[0]);
  }

  static values leaves_of(const circuit& c, node_id top) {
    values leaves;
    for (values open = c.operands(top); !open.empty();) {
      const value next = open.back();
      open.pop_back();
      if (is_inside_tree(c, next))
        open.insert(open.end(), {c.operand(next, 0), c.operand(next, 1)});
      else
        leaves.push_back(next);
    }
    return leaves;
  }

  static value join_shallowest_first(conversion<gates>& to_new, const values& leaves,
                                     std::vector<std::size_t>& depths) {
    using entry = std::pair<std::size_t, value>;
    std::priority_queue<entry, std::vector<entry>, std::greater<>> waiting;
    for (const value leaf : leaves)
      waiting.emplace(depths[index_of(to_new[leaf])], to_new[leaf]);
    while (waiting.size() > 1) {
      const value first = waiting.top().second;
      waiting.pop();
      const auto [depth, second] = waiting.top();
      waiting.pop();
      waiting.emplace(depths.emplace_back(depth + 1), to_new.to.add(and_op{}, first, second));
    }
    return waiting.top().second;
  }
};

} // namespace logic
