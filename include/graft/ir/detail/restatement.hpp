// Whether a replacement only says again what its root says.
#pragma once
#include <graft/ir/detail/topology.hpp>

namespace graft::inline v0::detail {

class restatement_check {
public:
  /// Whether `with` is `root` again, or drafts that spell out the same operators and operands.
  bool operator()(const topology& graph, node_id root, std::span<const value> with) {
    return !(with.size() == 1 && plainly_differs(graph, with[0], root)) &&
           spell_the_same(graph, root, with);
  }

private:
  /// The quick answer, for nearly every rewrite.
  static bool plainly_differs(const topology& graph, value made, node_id root) {
    if (!made || !graph.is_draft(made))
      return made.node != root;
    if (graph[made].op != graph[root].op || graph[made].operand_count == 0 ||
        graph[root].operand_count == 0)
      return graph[made].op != graph[root].op;
    const value first = graph.operand(made, 0);
    return first && !graph.is_draft(first) && first != graph.operand(root, 0);
  }

  bool spell_the_same(const topology& graph, node_id root, std::span<const value> with) {
    pairs_.clear();
    for (std::uint32_t i = 0; i < with.size(); ++i)
      if (with[i])
        pairs_.push_back({with[i], value{root, i}});
    if (with.empty() && graph.is_draft(graph.last_effect) && graph.last_effect != no_node)
      pairs_.push_back({value{graph.last_effect, token}, value{root, token}});
    if (pairs_.empty())
      return false;
    for (twins_.clear(); twins_.size() < graph.nodes.size() - graph.first_draft();)
      twins_.push_back(no_node);
    while (!pairs_.empty()) {
      const value made = pairs_.back().made;
      const value old = pairs_.pop_back().old;
      if (made != old && !pair_up(graph, made, old))
        return false;
    }
    return true;
  }

  bool pair_up(const topology& graph, value made, value old) {
    if (!made || !old || made.index != old.index || !graph.is_draft(made))
      return false;
    node_id& twin = twins_[index_of(made) - graph.first_draft()];
    if (twin != no_node)
      return twin == old.node;
    const node_record& a = graph[made];
    if (a.op != graph[old].op || a.operand_count != graph[old].operand_count)
      return false;
    twin = old;
    for (std::uint32_t i = 0; i < a.slot_count(); ++i)
      pairs_.push_back({graph.operand(made, i), graph.operand(old, i)});
    return true;
  }

  struct value_pair {
    stored_value made;
    stored_value old;
  };

  record_array<value_pair> pairs_;
  record_array<node_id> twins_;
};

}
