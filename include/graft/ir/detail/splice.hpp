// Putting drafts in the place of a node, and retiring what that leaves unused.
#pragma once
#include <graft/ir/detail/cycle_check.hpp>
#include <graft/ir/detail/restatement.hpp>

namespace graft::inline v0::detail {

/// Makes edits, and lists their consequences for a driver. The caller has checked counts and types,
/// and clears the lists, which may repeat a node or hold one that has since been retired.
///
/// Each edit restores the invariants of `topology`. To replace one root, it pins the older nodes
/// that are to get a use, checks for a cycle, retires what has died, commits the drafts at the
/// root's rank, links the uses, and unpins. Only the checks fail, and then nothing has changed. No
/// pinned node dies for lack of uses. Between edits none is pinned, and `maybe_dead_` is empty.
class splicer {
public:
  record_array<node_id> created;
  /// The older nodes that have a new operand or are down to one use.
  record_array<node_id> touched;
  /// The nodes that lost a use, if `lists_released`.
  record_array<node_id> released;
  bool lists_released = false;
  /// Whether a root may live on as the last draft, which spares its users any change. The handles
  /// of that draft then come to an end.
  bool reuses_roots = true;
  restatement_check restates;

  void clear() {
    created.clear();
    touched.clear();
    released.clear();
  }

  /// Commits the drafts and moves the uses of `root` to `with`, and of its token to `effect`.
  void replace(topology& graph, node_id root, std::span<const value> with, stored_value effect) {
    pin_operands(graph, with);
    const bool wraps = graph[root].pinned;
    if (wraps && graph[root].is_ordered())
      refuse(graph, "the replacement of an effect cannot use that effect");
    if (cycles_.depends_on(graph, pinned_, root))
      refuse(graph, "the replacement depends on a user of the node that it replaces, which would "
                    "make a cycle");
    graph.ordered = false;
    if (!wraps && reuses_roots && is_last_draft(graph, root, with))
      overwrite(graph, root);
    else
      redirect(graph, root, with, effect);
    unpin(graph);
  }

  // Two edits that need no drafts. The root is pure, is in use, has one result, and depends on the
  // values that it is given. They list the same consequences as `replace`, in the same order.

  void forward(topology& graph, node_id root, stored_value to) {
    graph.ordered = false;
    graph[to].pinned = true;
    retire(graph, root);
    collect(graph);
    graph.for_each_use(root, [&](node_id user, std::uint32_t slot) {
      graph.relink(user, slot, to);
      touched.push_back(user);
    });
    graph[to].pinned = false;
    if (graph[to].result_count > 1)
      touched.push_back(to);
  }

  void set_operands(topology& graph, node_id root, std::span<const stored_value> operands) {
    graph.ordered = false;
    for (const stored_value v : operands)
      graph[v].pinned = true;
    release_operands(graph, graph[root]);
    collect(graph);
    std::uint32_t slot = graph[root].first_slot;
    for (const stored_value v : operands) {
      graph.link(root, slot++, v);
      if (graph[v].pinned && graph[v].result_count > 1)
        touched.push_back(v);
      graph[v].pinned = false;
    }
  }

  /// A replacement of pure roots that takes more than `replace` can do.
  struct joint_edit {
    std::span<const node_id> roots;
    /// For the results of each root in turn.
    std::span<const value> with;
    /// The read that new reads are to follow, if there are any.
    node_id prior_read = no_node;
    /// The rank of the drafts.
    std::uint32_t floor = ~0U;
  };

  /// Changes nothing but ranks. If it returns false, `change` is ready for `replace`.
  [[gnu::cold]] bool closes_cycle(topology& graph, joint_edit& change) {
    if (change.prior_read != no_node)
      change.floor = graph.rank(change.prior_read);
    for (const node_id root : change.roots)
      change.floor = std::min(change.floor, graph.rank(root));
    pin_operands(graph, change.with);
    const bool closes =
        cycles_.depends_on_any(graph, pinned_, change.roots, change.floor, change.prior_read);
    cancel_pins(graph);
    return closes;
  }

  [[gnu::cold]] void replace(topology& graph, const joint_edit& change) {
    pin_operands(graph, change.with);
    graph.ordered = false;
    if (change.prior_read != no_node)
      insert_reads(graph, change);
    else
      commit_drafts(graph, change.floor);
    const value* with = change.with.data();
    for (const node_id root : change.roots) {
      unlink_uses(graph, root);
      link_moved(graph, {with, graph[root].result_count}, none);
      with += graph[root].result_count;
    }
    for (const node_id root : change.roots)
      retire(graph, root);
    unpin(graph);
  }

  /// Retires `n`, and then each pure node that loses its last use.
  void erase(topology& graph, node_id n) {
    graph.ordered = false;
    retire(graph, n);
    collect(graph);
  }

private:
  [[noreturn, gnu::cold]] void refuse(topology& graph, const char* cause) {
    cancel_pins(graph);
    fail(cause);
  }

  void cancel_pins(topology& graph) {
    while (!pinned_.empty())
      graph[pinned_.pop_back()].pinned = false;
    for (std::size_t n = graph.first_draft(); n < graph.nodes.size(); ++n)
      graph.nodes[n].retired = false;
  }

  /// Commits the drafts, with their reads between `prior_read` and the effect after it.
  void insert_reads(topology& graph, const joint_edit& change) {
    const node_id next = graph.next_effect(change.prior_read);
    node_id first = graph.last_effect;
    while (graph.is_draft(graph.previous_effect(first)))
      first = graph.previous_effect(first);
    graph.slots[graph[first].order_slot()].operand.node = change.prior_read;
    commit_drafts(graph, change.floor);
    if (next == no_node)
      graph.last_settled_effect = graph.last_effect;
    else
      graph.relink(next, graph[next].order_slot(), {graph.last_effect, token});
  }

  /// Retires the drafts that nothing needs, and pins the older nodes that are about to get a use.
  /// The dead can then go before the new edges come, which keeps edge lists short.
  void pin_operands(topology& graph, std::span<const value> with) {
    const std::size_t first = graph.first_draft();
    const auto need = [&](node_id n) {
      if (n == no_node)
        return;
      node_record& node = graph[n];
      if (index_of(n) >= first) {
        node.retired = false;
      } else if (!node.pinned) {
        node.pinned = true;
        pinned_.push_back(n);
      }
    };
    for (std::size_t n = first; n < graph.nodes.size(); ++n)
      graph.nodes[n].retired = graph.nodes[n].kind == node_kind::pure;
    for (const value& v : with)
      need(v.node);
    for (std::size_t n = graph.nodes.size(); n-- > first;)
      if (const node_record& node = graph.nodes[n]; !node.retired)
        for (std::uint32_t slot = node.first_slot; slot < node.end_slot(); ++slot)
          need(graph.slots[slot].operand.node);
  }

  /// A pinned node that is down to one use need not be reported: that use is new.
  void unpin(topology& graph) {
    for (const node_id n : pinned_) {
      node_record& node = graph[n];
      node.pinned = false;
      if (node.uses == 0 || node.result_count > 1)
        maybe_dead_.push_back(n);
    }
    pinned_.clear();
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
    node_record& node = graph[root];
    release_operands(graph, node);
    const node_record& next = graph.nodes.back();
    node.op_id = next.op_id;
    node.op = next.op;
    node.provenance = next.provenance;
    if (next.operand_count <= node.operand_count) {
      for (std::uint32_t i = 0; i < next.operand_count; ++i)
        graph.slots[node.first_slot + i].operand = graph.slots[next.first_slot + i].operand;
      graph.slots.truncate(next.first_slot);
    } else {
      node.first_slot = next.first_slot;
    }
    node.operand_count = next.operand_count;
    graph.results.truncate(next.first_result);
    graph.nodes.truncate(graph.nodes.size() - 1);
    collect(graph);
    commit(graph, root);
    graph.link_operands(root);
  }

  void redirect(topology& graph, node_id root, std::span<const value> with, stored_value effect) {
    unlink_uses(graph, root);
    if (!graph[root].pinned)
      retire(graph, root);
    collect(graph);
    commit(graph, root);
    link_moved(graph, with, effect);
  }

  void unlink_uses(topology& graph, node_id root) {
    moved_.clear();
    graph.for_each_use(root, [&](node_id user, std::uint32_t slot) {
      moved_.push_back({user, slot, graph.slots[slot].operand.index});
    });
    for (const use& old : moved_)
      graph.unlink(old.slot);
  }

  void link_moved(topology& graph, std::span<const value> with, stored_value effect) {
    for (const auto [user, slot, result] : moved_) {
      graph.link(user, slot,
                 result != token ? stored_value(with[result])
                 : slot == graph[user].order_slot()
                     ? effect
                     : stored_value{graph.memory_after(effect), token});
      if (result != token || slot == graph[user].memory_slot())
        touched.push_back(user);
    }
    // What only an unused result needed goes again.
    for (const value& v : with)
      if (v && graph[v].uses == 0)
        maybe_dead_.push_back(v);
  }

  void commit(topology& graph, node_id root) {
    if (graph.first_draft() != graph.nodes.size())
      commit_drafts(graph, graph.rank(root));
  }

  [[gnu::noinline]] void commit_drafts(topology& graph, std::uint32_t rank) {
    const std::size_t first = graph.first_draft();
    graph.commit_drafts();
    for (std::size_t n = first; n < graph.nodes.size(); ++n)
      if (!graph.nodes[n].retired)
        graph.lower_rank(created.push_back(node_id(n)), rank);
  }

  void release_operands(topology& graph, const node_record& node) {
    for (std::uint32_t slot = node.first_slot, end = node.end_slot(); slot < end; ++slot)
      if (const stored_value v = graph.unlink(slot); v && v.index != token) {
        if (!graph[v].pinned)
          maybe_dead_.push_back(v);
        if (lists_released)
          released.push_back(v);
      }
  }

  void retire(topology& graph, node_id n) {
    graph[n].retired = true;
    ++graph.retired;
    release_operands(graph, graph[n]);
  }

  void collect(topology& graph) {
    while (!maybe_dead_.empty()) {
      const node_id n = maybe_dead_.pop_back();
      const node_record& node = graph[n];
      if (node.retired)
        continue;
      if (node.uses == 0 && node.kind == node_kind::pure)
        retire(graph, n);
      else if (node.uses <= 1 || node.result_count > 1)
        touched.push_back(n);
    }
  }

  struct use {
    node_id user;
    std::uint32_t slot;
    std::uint32_t result;
  };

  cycle_check cycles_;
  record_array<use> moved_;
  record_array<node_id> maybe_dead_;
  record_array<node_id> pinned_;
};

}
