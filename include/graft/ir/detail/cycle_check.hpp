// Whether a replacement would close a cycle, found without walking the graph.
#pragma once
#include <graft/ir/detail/topology.hpp>

namespace graft::inline v0::detail {

/// No node ranks below its operands, so one that ranks below the root cannot depend on it. That
/// settles nearly every rewrite, and bounds the search for the others.
class cycle_check {
public:
  /// Whether one of `used`, other than `root` itself, depends on `root`. If none does, they and
  /// their operands come to rank no higher than `root`, whose users may then use them.
  bool depends_on(topology& graph, std::span<const node_id> used, node_id root) {
    for (const node_id n : used)
      if (!graph.ranks_below(n, root) && n != root)
        return search(graph, used, root);
    return false;
  }

  /// The same for several roots, none of which `used` may hold. No root ranks below `floor`.
  ///
  /// If new reads are to follow the read `prior_read`, it moves on past the reads that `used`
  /// depends on. To depend on a later write is a cycle too.
  [[gnu::cold]] bool depends_on_any(topology& graph, std::span<const node_id> used,
                                    std::span<const node_id> roots, std::uint32_t floor,
                                    node_id& prior_read) {
    mark_ancestors(graph, used, floor, no_node);
    bool found = false;
    for (const node_id root : roots)
      found = found || graph[root].seen;
    while (!found && prior_read != no_node) {
      const node_id next = graph.next_effect(prior_read);
      if (next == no_node || !graph[next].seen)
        break;
      found = graph[next].kind == node_kind::write;
      prior_read = next;
    }
    return conclude(graph, found, floor);
  }

private:
  bool conclude(topology& graph, bool found, std::uint32_t rank) {
    for (const node_id n : reached_) {
      graph[n].seen = false;
      if (!found)
        graph.lower_rank(n, rank);
    }
    reached_.clear();
    return found;
  }

  [[gnu::noinline]] bool search(topology& graph, std::span<const node_id> used, node_id root) {
    mark_ancestors(graph, used, graph.rank(root), root);
    return conclude(graph, graph[root].seen, graph.rank(root));
  }

  /// Marks `used` and what it depends on, down to rank `floor`. It stops at `root`, if any.
  void mark_ancestors(topology& graph, std::span<const node_id> used, std::uint32_t floor,
                      node_id root) {
    const bool has_root = root != no_node;
    const auto reach = [&](node_id n) {
      if (n != no_node && graph.rank(n) >= floor && !graph[n].seen &&
          !(has_root && graph.rank(n) == floor && is_close_above(graph, n, root)))
        graph[reached_.push_back(n)].seen = true;
    };
    for (const node_id n : used)
      if (n != root)
        reach(n);
    for (std::size_t next = 0; next < reached_.size() && !(has_root && graph[root].seen); ++next)
      for (std::uint32_t i = 0; i < graph[reached_[next]].slot_count(); ++i)
        reach(graph.operand(reached_[next], i));
  }

  /// Whether `n` is among the nearest nodes that `root` depends on, as what a pattern captures is.
  /// All that one rewrite makes ranks alike, and this spares a search through it.
  static bool is_close_above(const topology& graph, node_id n, node_id root) {
    std::array<node_id, 32> nearest{root};
    for (std::size_t next = 0, count = 1; next < count; ++next)
      for (std::uint32_t i = 0; i < graph[nearest[next]].slot_count(); ++i) {
        const node_id operand = graph.operand(nearest[next], i);
        if (operand == n || count == nearest.size())
          return operand == n;
        if (operand != no_node && graph.rank(operand) == graph.rank(root))
          nearest[count++] = operand;
      }
    return false;
  }

  record_array<node_id> reached_;
};

}
