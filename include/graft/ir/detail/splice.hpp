// Putting drafts in the place of a node, and retiring what that leaves unused.
#pragma once
#include <graft/ir/detail/cycle_check.hpp>

namespace graft::inline v0::detail {

/// Makes edits, and lists their consequences for a driver. The caller clears the lists.
class splicer {
public:
  /// The nodes that were added.
  record_array<node_id> created;
  /// The older nodes that have a new operand or are down to one use.
  record_array<node_id> touched;
  /// Whether a root may live on as the last draft, which spares its users any change. The handles
  /// of that draft then come to an end.
  bool reuses_roots = true;

  void clear() {
    created.clear();
    touched.clear();
  }

  /// Whether `with` is `root` again, or drafts that spell out the same operators and operands.
  bool restates(const topology& graph, node_id root, std::span<const value> with) {
    return !(with.size() == 1 && plainly_differs(graph, with[0], root)) &&
           spell_the_same(graph, root, with);
  }

  /// Commits the drafts and moves the uses of `root` to `with`, and of its token to `effect`.
  void replace(topology& graph, node_id root, std::span<const value> with, value effect) {
    const bool wraps = hold_what_is_needed(graph, root, with);
    if (wraps && graph[root].kind == node_kind::effect)
      refuse(graph, "the replacement of an effect cannot use that effect");
    if (cycles_.depends_on(graph, held_, root))
      refuse(graph, "the replacement depends on a user of the node that it replaces, which would "
                    "make a cycle");
    graph.ordered = false;
    if (!wraps && reuses_roots && is_last_draft(graph, root, with))
      overwrite(graph, root);
    else
      redirect(graph, root, with, effect);
    let_go(graph);
  }

  /// Retires `n`, and then each pure node that loses its last use.
  void erase(topology& graph, node_id n) {
    graph.ordered = false;
    retire(graph, n);
    collect(graph);
  }

private:
  /// Undoes `hold_what_is_needed` first.
  [[noreturn, gnu::cold]] void refuse(topology& graph, const char* cause) {
    while (!held_.empty())
      graph[held_.pop_back()].held = false;
    for (std::size_t n = graph.first_draft(); n < graph.nodes.size(); ++n)
      graph.nodes[n].retired = false;
    fail(cause);
  }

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

  /// Retires the drafts that nothing needs, and holds the older nodes that are about to get a use.
  /// The dead can then go before the new edges come, which keeps edge lists short. Returns whether
  /// the replacement uses `root` itself.
  bool hold_what_is_needed(topology& graph, node_id root, std::span<const value> with) {
    const std::size_t first = graph.first_draft();
    const auto need = [&](node_id n) {
      if (n == no_node)
        return;
      node_record& node = graph[n];
      if (index_of(n) >= first) {
        node.retired = false;
      } else if (!node.held) {
        node.held = true;
        held_.push_back(n);
      }
    };
    for (std::size_t n = first; n < graph.nodes.size(); ++n)
      graph.nodes[n].retired = graph.nodes[n].kind == node_kind::pure;
    std::for_each(with.begin(), with.end(), need);
    for (std::size_t n = graph.nodes.size(); n-- > first;)
      if (const node_record& node = graph.nodes[n]; !node.retired)
        for (std::uint32_t slot = node.first_slot; slot < node.end_slot(); ++slot)
          need(graph.slots[slot].operand.node);
    return graph[root].held;
  }

  /// A held node that is down to one use need not be reported: that use is new.
  void let_go(topology& graph) {
    for (const node_id n : held_) {
      node_record& node = graph[n];
      node.held = false;
      if (node.uses == 0 || node.result_count > 1)
        suspects_.push_back(n);
    }
    held_.clear();
    collect(graph);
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
    node_record next = graph.nodes.pop_back();
    graph.results.truncate(next.first_result);
    node_record& node = graph[root];
    next.first_result = node.first_result;
    next.uses = node.uses;
    next.era = node.era;
    release_operands(graph, node);
    collect(graph);
    commit(graph, root);
    if (next.operand_count <= node.operand_count) {
      for (std::uint32_t i = 0; i < next.operand_count; ++i)
        graph.slots[node.first_slot + i].operand = graph.slots[next.first_slot + i].operand;
      graph.slots.truncate(std::exchange(next.first_slot, node.first_slot));
    }
    node = next;
    graph.link_operands(root);
  }

  void redirect(topology& graph, node_id root, std::span<const value> with, value effect) {
    moved_.clear();
    graph.for_each_use(root, [&](node_id user, std::uint32_t slot) {
      moved_.push_back({user, slot, graph.slots[slot].operand.index});
    });
    for (const use& old : moved_)
      graph.unlink(old.slot);
    if (!graph[root].held)
      retire(graph, root);
    collect(graph);
    commit(graph, root);
    for (const auto [user, slot, result] : moved_) {
      graph.link(user, slot, result == token ? effect : with[result]);
      if (result != token)
        touched.push_back(user);
    }
    // What only an unused result needed goes again.
    for (const value v : with)
      if (v && graph[v].uses == 0)
        suspects_.push_back(v);
  }

  void commit(topology& graph, node_id root) {
    if (graph.first_draft() != graph.nodes.size())
      commit_drafts(graph, root);
  }

  [[gnu::noinline]] void commit_drafts(topology& graph, node_id root) {
    const std::size_t first = graph.first_draft();
    graph.commit_drafts();
    for (std::size_t n = first; n < graph.nodes.size(); ++n)
      if (!graph.nodes[n].retired)
        graph.lower_rank(created.push_back(node_id(n)), graph.rank(root));
  }

  void release_operands(topology& graph, const node_record& node) {
    for (std::uint32_t slot = node.first_slot, end = node.end_slot(); slot < end; ++slot)
      if (const value v = graph.unlink(slot); v && v.index != token && !graph[v].held)
        suspects_.push_back(v);
  }

  void retire(topology& graph, node_id n) {
    graph[n].retired = true;
    ++graph.retired;
    release_operands(graph, graph[n]);
  }

  void collect(topology& graph) {
    while (!suspects_.empty()) {
      const node_id n = suspects_.pop_back();
      const node_record& node = graph[n];
      if (node.retired)
        continue;
      if (node.uses == 0 && node.kind == node_kind::pure)
        retire(graph, n);
      else if (node.uses <= 1 || node.result_count > 1)
        touched.push_back(n);
    }
  }

  struct value_pair {
    stored_value made;
    stored_value old;
  };

  struct use {
    node_id user;
    std::uint32_t slot;
    std::uint32_t result;
  };

  cycle_check cycles_;
  record_array<use> moved_;
  record_array<value_pair> pairs_;
  record_array<node_id> twins_;
  record_array<node_id> suspects_;
  record_array<node_id> held_;
};

}
