// The order of a graph's nodes, and renumbering them in it.
#pragma once
#include <graft/ir/detail/topology.hpp>

namespace graft::inline v0::detail {

/// Lists nodes after all that they need, depth first and left to right, without recursion.
class scheduler {
public:
  std::vector<node_id> order;

  explicit scheduler(const topology& graph) : graph_(graph), states_(graph.nodes.size(), unseen) {}

  void visit(node_id start) {
    for (enter(start); !stack_.empty();) {
      const node_id n = stack_.back().first;
      const node_record& node = graph_[n];
      const std::uint32_t count = node.end_slot() - node.first_slot;
      const std::uint32_t step = stack_.back().second++;
      if (step == count) {
        states_[index_of(n)] = done;
        order.push_back(n);
        stack_.pop_back();
      } else if (node.kind == node_kind::effect) {
        enter(graph_.operand(n, step == 0 ? node.operand_count : step - 1)); // The token first.
      } else {
        enter(graph_.operand(n, step));
      }
    }
  }

  /// The inputs, then what the effects and the outputs need.
  void visit_live() {
    for (const node_id input : graph_.inputs)
      visit(input);
    visit(graph_.last_effect);
    for (const node_id output : graph_.outputs)
      visit(graph_.operand(output, 0));
  }

  void visit_dead() {
    for (std::size_t n = 0; n < graph_.first_draft(); ++n)
      if (!graph_.nodes[n].retired && graph_.nodes[n].kind != node_kind::output)
        visit(node_id(n));
  }

private:
  enum state : std::uint8_t { unseen, open, done };

  void enter(node_id n) {
    if (n == no_node || states_[index_of(n)] == done)
      return;
    if (states_[index_of(n)] == open)
      fail("the graph has a cycle through node ", index_of(n));
    states_[index_of(n)] = open;
    stack_.emplace_back(n, 0);
  }

  const topology& graph_;
  std::vector<state> states_;
  std::vector<std::pair<node_id, std::uint32_t>> stack_;
};

inline std::vector<node_id> schedule(const topology& graph, bool with_dead = false) {
  scheduler plan(graph);
  plan.visit_live();
  if (with_dead)
    plan.visit_dead();
  plan.order.insert(plan.order.end(), graph.outputs.begin(), graph.outputs.end());
  return std::move(plan.order);
}

/// Keeps the nodes of `order` alone, numbered as listed. Each comes after its operands.
inline void renumber(topology& graph, std::span<const node_id> order) {
  std::vector<node_id> renamed(graph.nodes.size());
  const auto rename = [&](node_id& n) { n = n == no_node ? n : renamed[index_of(n)]; };
  topology fresh;
  for (const node_id n : order) {
    const node_record& old = graph[n];
    renamed[index_of(n)] = node_id(fresh.nodes.size());
    node_record& node = fresh.nodes.emplace_back(old);
    node.first_slot = static_cast<std::uint32_t>(fresh.slots.size());
    node.first_result = static_cast<std::uint32_t>(fresh.results.size());
    for (std::uint32_t slot = old.first_slot; slot < old.end_slot(); ++slot)
      rename(fresh.slots.emplace_back(slot_record{graph.slots[slot].operand}).operand.node);
    for (std::uint32_t i = 0; i < old.result_count; ++i)
      fresh.results.push_back(graph.results[old.first_result + i]);
  }
  std::for_each(graph.inputs.begin(), graph.inputs.end(), rename);
  std::for_each(graph.outputs.begin(), graph.outputs.end(), rename);
  rename(graph.last_effect);
  graph.nodes = std::move(fresh.nodes);
  graph.slots = std::move(fresh.slots);
  graph.results = std::move(fresh.results);
  graph.ordered = true;
  graph.relink();
}

}
