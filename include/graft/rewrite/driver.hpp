// Applies rules until none matches.
#pragma once
#include <graft/ir/edit.hpp>
#include <graft/rewrite/context.hpp>
#include <graft/rewrite/detail/loop_watch.hpp>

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

  [[gnu::cold]] driver(graph<Domain>& g, rule_sets sets, const context<Domain>& c)
      : graph_(g), links_(g.topology()), sets_(sets), context_(c), work_(g.size()),
        watch_(c.rewrites_per_graph, c.rewrites_per_node, g.size()), search_(g, c.options),
        walker_(links_) {
    for (const rule_set<Domain>* set : sets)
      for (const erased_rule<Domain>& rule : set->rules) {
        watch_.add_rule(set->pass, rule.name);
        reach_ = std::max(reach_, static_cast<std::uint8_t>(depth_of(*rule.outline)));
      }
  }

  bool settle() {
    for (item next = work_.pop(); next.node != no_node; next = work_.pop()) {
      while (visit(next))
        next.reach = reach_;
      if (next.reach > 0 && !work_.sweeping() && !links_[next.node].retired)
        push_users(next);
    }
    return changed_;
  }

  void push_users(const item& used) {
    edit<Domain>::prune_uses(graph_, used.node);
    const auto reach = static_cast<std::uint8_t>(used.reach - 1);
    links_.for_each_use(
        used.node, [&](node_id user, std::uint32_t) { work_.push({user, reach, used.cause}); });
  }

  /// Returns whether a rule fired, and makes it the cause of `at`.
  bool visit(item& at) {
    const node_record& node = links_[at.node];
    if (node.retired || node.is_input_or_output())
      return false;
    if (node.kind == node_kind::pure && node.uses == 0) {
      edit<Domain>::erase(graph_, at.node, splice_);
      push_consequences(at.cause);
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
    if (watch_.count(rule, at.cause, splice_.created.size()))
      watch_.report(rule, graph_.where(at.node));
    at.cause = rule;
    push_consequences(rule);
    for (observer<Domain>* listener : context_.observers)
      listener->after_rewrite(graph_);
  }

  void push_consequences(std::uint16_t cause) {
    changed_ = true;
    for (const node_id n : splice_.created)
      work_.push({n, 0, cause});
    for (const node_id n : splice_.touched)
      work_.push({n, reach_, cause});
    splice_.clear();
  }

  bool attempt(const rule_set<Domain>& set, const erased_rule<Domain>& rule, node_id root) {
    if (context_.observers.empty())
      return apply(set, rule, root);
    const auto start = std::chrono::steady_clock::now();
    const bool fired = apply(set, rule, root);
    const auto time = std::chrono::steady_clock::now() - start;
    for (observer<Domain>* listener : context_.observers)
      listener->after_attempt(set.pass, rule.name, fired, time);
    return fired;
  }

  /// An action that declines is offered the pattern's other ways of matching.
  bool apply(const rule_set<Domain>& set, const erased_rule<Domain>& rule, node_id root) {
    try {
      search_.restart();
      do
        if (rule.outline->matches(search_, value{root, 0}) && replace(set, rule, root))
          return true;
      while (search_.retry());
      return false;
    } catch (const error& cause) {
      fail("rule ", rule.name, ", on ", graph_.where(root), ": ", cause.what());
    }
  }

  bool replace(const rule_set<Domain>& set, const erased_rule<Domain>& rule, node_id root) {
    edit<Domain> change(graph_, root);
    const std::size_t first_new = graph_.size();
    replacement outcome = rule.replace(graph_, search_, value{root, 0});
    if (outcome.declined())
      return false;
    const std::span<const value> with = outcome.values_for(links_[root].result_count);
    if (!change.changes(with, splice_))
      return false;
    if (graph_.size() > first_new)
      for (const auto& binding : search_.bindings())
        if (binding.is_operation)
          change.inherit_origin(binding.held.node);
    for (observer<Domain>* listener : context_.observers)
      listener->before_rewrite({set.pass, rule.name, graph_, root, with, first_new});
    change.commit(with, splice_);
    return true;
  }

  graph<Domain>& graph_;
  const topology& links_;
  rule_sets sets_;
  const context<Domain>& context_;
  worklist work_;
  loop_watch watch_;
  search search_;
  tree_walker walker_;
  splicer splice_;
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
