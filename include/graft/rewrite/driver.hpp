// Applies rules until none matches.
#pragma once
#include <graft/rewrite/detail/loop_watch.hpp>
#include <graft/rewrite/detail/rule_applier.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Domain> class driver {
public:
  using rule_sets = std::span<const rule_set<Domain>* const>;

  /// At each node the first rule that applies wins. Leaves the graph compact.
  static bool run(graph<Domain>& g, rule_sets sets, const context<Domain>& c) {
    bool changed = !g.topology().ordered && g.compact();
    if (driver(g, sets, c).settle()) {
      g.compact();
      changed = true;
    }
    for (observer<Domain>* listener : c.observers)
      for (const rule_set<Domain>* set : sets)
        listener->after_settling(*set, g, c.options);
    return changed;
  }

private:
  using item = worklist::item;
  using clock = std::chrono::steady_clock;

  [[gnu::cold]] driver(graph<Domain>& g, rule_sets sets, const context<Domain>& c)
      : graph_(g), links_(g.topology()), sets_(sets), context_(c), work_(g.size(), c.users_first),
        watch_(c.rewrites_per_graph, c.rewrites_per_node, g.size()), applier_(g, c),
        walker_(applier_.matching) {
    analyses().is_driven = true;
    for (const rule_set<Domain>* set : sets)
      for (const erased_rule<Domain>& rule : set->rules) {
        watch_.add_rule(set->pass, rule.name);
        reach_ = std::max(reach_, static_cast<std::uint8_t>(depth_of(*rule.flat_pattern)));
      }
  }

  analysis_set& analyses() { return applier_.matching.analyses; }

  bool settle() {
    do {
      for (item next = work_.pop(); next.node != no_node; next = work_.pop()) {
        while (visit(next))
          next.reach = reach_;
        if (next.reach > 0 && !work_.sweeping() && !links_[next.node].retired)
          push_users(next);
      }
    } while (wake());
    return changed_;
  }

  /// Queues the nodes whose facts have changed, and the groups of roots that wait for another try.
  /// Returns whether there are any.
  [[gnu::cold]] bool wake() {
    record_array<node_id>& changed_nodes = analyses().changed_nodes;
    for (fact_table* table = analyses().first.get(); table != nullptr; table = table->next.get())
      table->settle();
    for (const node_id n : changed_nodes)
      work_.push({n, reach_, last_rule_});
    const std::size_t changed = changed_nodes.size();
    for (root_finder* roots = applier_.finders.get(); roots != nullptr; roots = roots->next.get()) {
      if (changed > 0)
        roots->note({});
      roots->waiting(changed_nodes);
    }
    for (std::size_t i = changed; i < changed_nodes.size(); ++i)
      work_.push({changed_nodes[i], 0, last_rule_});
    const bool has_any = !changed_nodes.empty();
    changed_nodes.clear();
    return has_any;
  }

  void push_users(const item& used) {
    applier_.prune_uses(used.node);
    const auto reach = static_cast<std::uint8_t>(used.reach - 1);
    links_.for_each_use(
        used.node, [&](node_id user, std::uint32_t) { work_.push({user, reach, used.cause}); });
  }

  /// Returns whether a rule fired, and makes it the cause of `at`.
  bool visit(item& at) {
    const node_record& node = links_[at.node];
    if (node.retired || node.is_input_or_output())
      return false;
    if (node.uses == 0 && node.kind != node_kind::write) {
      applier_.erase(at.node);
      push_consequences(at);
      return false;
    }
    std::size_t first_rule = 0;
    for (const rule_set<Domain>* set : sets_) {
      for (const std::uint32_t candidate : walker_.candidates(set->tree, at.node))
        if (attempt(*set, set->rules[candidate], at.node)) {
          account_for(static_cast<std::uint16_t>(first_rule + candidate), at);
          return true;
        }
      first_rule += set->rules.size();
    }
    return false;
  }

  void account_for(std::uint16_t rule, item& at) {
    if (watch_.count(rule, at.cause, applier_.splice.created.size()))
      watch_.report(rule, graph_.where(at.node));
    at.cause = last_rule_ = rule;
    push_consequences(at);
    for (observer<Domain>* listener : context_.observers)
      listener->after_rewrite(graph_);
  }

  void push_consequences(const item& at) {
    splicer& change = applier_.splice;
    changed_ = true;
    for (const node_id n : change.created)
      work_.push({n, 0, at.cause});
    for (const node_id n : change.touched)
      work_.push({n, reach_, at.cause});
    for (fact_table* table = analyses().first.get(); table != nullptr; table = table->next.get())
      table->note(change, at.node);
    for (root_finder* roots = applier_.finders.get(); roots != nullptr; roots = roots->next.get())
      roots->note(change.released);
    change.clear();
  }

  bool attempt(const rule_set<Domain>& set, const erased_rule<Domain>& rule, node_id root) {
    const bool is_timed = !context_.observers.empty();
    const auto start = is_timed ? clock::now() : clock::time_point{};
    const bool fired = applier_.apply(set.pass, rule, root);
    if (is_timed) {
      const auto time = clock::now() - start;
      for (observer<Domain>* listener : context_.observers)
        listener->after_attempt(set.pass, rule.name, fired, time);
    }
    return fired;
  }

  graph<Domain>& graph_;
  const topology& links_;
  rule_sets sets_;
  const context<Domain>& context_;
  worklist work_;
  loop_watch watch_;
  rule_applier<Domain> applier_;
  tree_walker walker_;
  std::uint16_t last_rule_ = worklist::no_cause;
  /// How far above a change a pattern can still see it.
  std::uint8_t reach_ = 0;
  bool changed_ = false;
};

/// A function and not inline, so that a program can compile the driver once, by `extern template`.
template <class Domain>
bool run_rules(graph<Domain>& g, std::span<const rule_set<Domain>* const> sets,
               const context<Domain>& c) {
  return driver<Domain>::run(g, sets, c);
}

} // namespace detail

/// Applies the rules until none matches, and returns whether the graph changed.
template <const auto&... Rules, class Domain>
bool rewrite(graph<Domain>& g, const context<Domain>& c = {}) {
  static constexpr detail::rule_set<Domain> set = detail::make_rule_set<Domain, Rules...>("");
  return detail::run_rules<Domain>(g, std::array{&set}, c);
}

}
