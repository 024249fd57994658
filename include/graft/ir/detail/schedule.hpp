// The order of a graph's nodes, and renumbering them in it.
#pragma once
#include <graft/ir/detail/topology.hpp>

namespace graft::inline v0::detail {

/// Lists nodes after all that they need, depth first and left to right, without recursion.
class scheduler {
public:
  std::vector<node_id> order;

  explicit scheduler(const topology& graph) : graph_(graph), states_(graph.nodes.size(), unseen) {
    order.reserve(graph.nodes.size() - graph.retired);
  }

  void visit(node_id start) {
    for (enter(start); !stack_.empty();) {
      const node_id n = stack_.back().node;
      const node_record& node = graph_[n];
      const std::uint32_t count = node.operand_count + (node.is_ordered() ? 1 : 0);
      const std::uint32_t step = stack_.back().step++;
      if (step == count) {
        states_[index_of(n)] = done;
        order.push_back(n);
        stack_.pop_back();
      } else if (node.is_ordered()) {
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

  struct frame {
    node_id node;
    std::uint32_t step;
  };

  void enter(node_id n) {
    if (n == no_node || states_[index_of(n)] == done)
      return;
    if (states_[index_of(n)] == open)
      fail("the graph has a cycle through node ", index_of(n));
    states_[index_of(n)] = open;
    stack_.push_back({n, 0});
  }

  const topology& graph_;
  std::vector<state> states_;
  record_array<frame> stack_;
};

inline std::vector<node_id> schedule(const topology& graph, bool with_dead = false) {
  scheduler plan(graph);
  plan.visit_live();
  if (with_dead)
    plan.visit_dead();
  for (const node_id output : graph.outputs)
    plan.order.push_back(output);
  return std::move(plan.order);
}

/// Moves the runs of records that `order` keeps to the front, in that order. `run_of` gives the
/// start and the length of a node's run. Fresh memory is slow, so it works in place if it can.
template <class Record, class Run>
void gather(record_array<Record>& records, std::span<const node_id> order, Run run_of) {
  std::size_t total = 0;
  std::size_t read = 0;
  bool ascending = true;
  for (const node_id n : order)
    if (const auto [start, length] = run_of(n); length > 0) {
      ascending = ascending && start >= read;
      read = start + length;
      total += length;
    }
  record_array<Record> fresh;
  if (!ascending)
    fresh.resize_for_overwrite(total);
  Record* out = ascending ? records.begin() : fresh.begin();
  for (const node_id n : order) {
    const auto [start, length] = run_of(n);
    for (std::size_t i = 0; i < length; ++i)
      *out++ = records[start + i];
  }
  if (ascending)
    records.resize_for_overwrite(total);
  else
    records = std::move(fresh);
}

/// Keeps the nodes of `order` alone, numbered as listed. It holds their operands, each before them.
inline void renumber(topology& graph, std::span<const node_id> order) {
  using run = std::pair<std::size_t, std::size_t>;
  const std::unique_ptr<node_id[]> renamed(new node_id[graph.nodes.size()]);
  graph.begin_epoch();
  for (std::size_t i = 0; i < order.size(); ++i) {
    renamed[index_of(order[i])] = node_id(i);
    if (order[i] != node_id(i))
      graph[order[i]].epoch = graph.epoch();
  }
  gather(graph.slots, order,
         [&](node_id n) { return run{graph[n].first_slot, graph[n].slot_count()}; });
  gather(graph.results, order,
         [&](node_id n) { return run{graph[n].first_result, graph[n].result_count}; });
  gather(graph.nodes, order, [](node_id n) { return run{index_of(n), 1}; });

  std::uint32_t slots = 0;
  std::uint32_t results = 0;
  for (node_record& node : graph.nodes) {
    node.first_slot = std::exchange(slots, slots + node.slot_count());
    node.first_result = std::exchange(results, results + node.result_count);
  }
  const auto rename = [&](node_id& n) { n = n == no_node ? n : renamed[index_of(n)]; };
  for (slot_record& slot : graph.slots)
    rename(slot.operand.node);
  std::for_each(graph.inputs.begin(), graph.inputs.end(), rename);
  std::for_each(graph.outputs.begin(), graph.outputs.end(), rename);
  rename(graph.last_effect);
  graph.retired = 0;
  graph.ordered = true;
  graph.reset_ranks();
  graph.relink();
}

}
