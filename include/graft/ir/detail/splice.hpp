// Putting drafts in the place of a node, and retiring what that leaves unused.
#pragma once
#include <graft/ir/detail/topology.hpp>

namespace graft::inline v0::detail {

/// Makes edits, and lists their consequences for a driver. The caller clears the lists.
class splicer {
public:
  /// The nodes that were added.
  std::vector<node_id> created;
  /// The older nodes that have a new operand or are down to one use.
  std::vector<node_id> touched;

  void clear() {
    created.clear();
    touched.clear();
  }

  /// Whether `with` is `root` again, or drafts that spell out the same operators and operands.
  bool restates(const topology& graph, node_id root, std::span<const value> with) {
    pairs_.clear();
    for (std::uint32_t i = 0; i < with.size(); ++i)
      if (with[i])
        pairs_.emplace_back(with[i], value{root, i});
    if (with.empty() && graph.is_draft(graph.last_effect) && graph.last_effect != no_node)
      pairs_.emplace_back(value{graph.last_effect, token}, value{root, token});
    if (pairs_.empty())
      return false;
    twins_.assign(graph.nodes.size() - graph.first_draft(), no_node);
    while (!pairs_.empty()) {
      const auto [made, old] = pairs_.back();
      pairs_.pop_back();
      if (made != old && !pair_up(graph, made, old))
        return false;
    }
    return true;
  }

  /// Commits the drafts and moves the uses of `root` to `with`, and of its token to `effect`.
  /// Returns whether `root` lives on as the last draft, which spares its users any change.
  bool replace(topology& graph, node_id root, std::span<const value> with, value effect) {
    const bool wraps = mark_needed_drafts(graph, root, with);
    if (wraps && graph[root].kind == node_kind::effect)
      fail("the replacement of an effect cannot use that effect");
    graph.ordered = false;
    const bool in_place = !wraps && is_last_draft(graph, root, with);
    if (in_place)
      overwrite(graph, root);
    else
      redirect(graph, root, with, effect);
    collect(graph);
    return in_place;
  }

  /// Retires `n`, and then each pure node that loses its last use.
  void erase(topology& graph, node_id n) {
    graph.ordered = false;
    retire(graph, n);
    collect(graph);
  }

private:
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
    for (std::uint32_t i = 0; i < a.end_slot() - a.first_slot; ++i)
      pairs_.emplace_back(graph.operand(made, i), graph.operand(old, i));
    return true;
  }

  /// Retires the drafts that nothing needs. Returns whether the replacement uses `root` itself.
  static bool mark_needed_drafts(topology& graph, node_id root, std::span<const value> with) {
    const std::size_t first = graph.first_draft();
    bool wraps = false;
    const auto need = [&](value v) {
      wraps |= v.node == root;
      if (v && index_of(v) >= first)
        graph[v].retired = false;
    };
    for (std::size_t n = first; n < graph.nodes.size(); ++n)
      graph.nodes[n].retired = graph.nodes[n].kind == node_kind::pure;
    std::for_each(with.begin(), with.end(), need);
    for (std::size_t n = graph.nodes.size(); n-- > first;)
      if (const node_record& node = graph.nodes[n]; !node.retired)
        for (std::uint32_t slot = node.first_slot; slot < node.end_slot(); ++slot)
          need(graph.slots[slot].operand);
    return wraps;
  }

  static bool is_last_draft(const topology& graph, node_id root, std::span<const value> with) {
    const auto last = node_id(graph.nodes.size() - 1);
    if (!graph.is_draft(last) || graph[root].kind != node_kind::pure ||
        graph[last].result_count != with.size())
      return false;
    for (std::uint32_t i = 0; i < with.size(); ++i)
      if (with[i] != value{last, i})
        return false;
    return !with.empty();
  }

  void overwrite(topology& graph, node_id root) {
    node_record next = graph.nodes.back();
    graph.results.resize(next.first_result);
    graph.nodes.pop_back();
    node_record& node = graph[root];
    next.first_result = node.first_result;
    next.uses = node.uses;
    release_operands(graph, node);
    commit(graph);
    node = next;
    graph.link_operands(root);
    mark_operands(graph, node);
  }

  void redirect(topology& graph, node_id root, std::span<const value> with, value effect) {
    moved_.clear();
    graph.for_each_use(root, [&](node_id user, auto slot) { moved_.emplace_back(user, slot); });
    commit(graph);
    for (const auto& [user, slot] : moved_) {
      const value old = graph.unlink(slot);
      graph.link(user, slot, old.index == token ? effect : with[old.index]);
      if (old.index != token)
        touched.push_back(user);
    }
    if (graph[root].kind == node_kind::effect)
      retire(graph, root);
    else
      suspects_.push_back(root);
    for (const value v : with)
      if (v && graph[v].uses == 0)
        suspects_.push_back(v);
      else if (v && with.size() == 1 && graph[root].kind == node_kind::pure && !moved_.empty())
        mark(graph, v);
  }

  void commit(topology& graph) {
    const std::size_t first = graph.first_draft();
    graph.commit_drafts();
    for (std::size_t n = first; n < graph.nodes.size(); ++n)
      if (!graph.nodes[n].retired) {
        created.push_back(node_id(n));
        mark_operands(graph, graph.nodes[n]);
      }
  }

  /// An operand of a new node need not be reported as down to one use: that use is new.
  void mark_operands(topology& graph, const node_record& node) {
    for (std::uint32_t i = 0; i < node.operand_count; ++i)
      if (const value v = graph.slots[node.first_slot + i].operand)
        mark(graph, v);
  }

  void mark(topology& graph, node_id n) {
    graph[n].marked = true;
    marked_.push_back(n);
  }

  void release_operands(topology& graph, const node_record& node) {
    for (std::uint32_t slot = node.first_slot; slot < node.end_slot(); ++slot)
      if (const value v = graph.unlink(slot); v && v.index != token)
        suspects_.push_back(v);
  }

  void retire(topology& graph, node_id n) {
    graph[n].retired = true;
    release_operands(graph, graph[n]);
  }

  void collect(topology& graph) {
    while (!suspects_.empty()) {
      const node_id n = suspects_.back();
      suspects_.pop_back();
      const node_record& node = graph[n];
      if (node.retired)
        continue;
      if (node.uses == 0 && node.kind == node_kind::pure)
        retire(graph, n);
      else if (node.uses == 0 || (node.uses == 1 && !node.marked) || node.result_count > 1)
        touched.push_back(n);
    }
    for (const node_id n : marked_)
      graph[n].marked = false;
    marked_.clear();
  }

  std::vector<std::pair<node_id, std::uint32_t>> moved_;
  std::vector<std::pair<value, value>> pairs_;
  std::vector<node_id> twins_;
  std::vector<node_id> suspects_;
  std::vector<node_id> marked_;
};

}
