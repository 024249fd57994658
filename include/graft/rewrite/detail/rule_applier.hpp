// Trying one rule at one node.
#pragma once
#include <graft/ir/edit.hpp>
#include <graft/match/detail/root_finder.hpp>
#include <graft/rewrite/context.hpp>

namespace graft::inline v0::detail {

template <class Domain> class rule_applier {
public:
  search matching;
  splicer splice;
  /// One for each rule with several roots that has been tried.
  std::unique_ptr<root_finder> finders;
  root_finder::outcome last_search = root_finder::no_root;
  /// If it is not null, no rule applies, and this is told why one that matches would not.
  std::string* obstacle = nullptr;

  rule_applier(graph<Domain>& g, const context<Domain>& c)
      : matching(g, c.options, c.enclosing), graph_(g), links_(g.topology()), context_(c) {}

  /// Returns whether the rule fired.
  bool apply(std::string_view pass, const erased_rule<Domain>& rule, node_id n) {
    pass_ = pass;
    rule_ = &rule;
    return on_error([&] { return rule.roots == nullptr ? try_root(n) : rule.try_roots(*this, n); },
                    [&](const error& cause) {
                      fail("rule ", rule.name, ", on ", graph_.where(n), ": ", cause.what());
                    });
  }

  void erase(node_id unused) {
    prepare_splice();
    edit<Domain>::erase(graph_, unused, splice);
  }

  void prune_uses(node_id n) { edit<Domain>::prune_uses(graph_, n); }

  // For `erased_rule`.

  static bool try_roots_with(rule_applier& self, node_id n) { return self.try_roots(n); }

  static bool replace_jointly_with(rule_applier& self, edit<Domain>& change, node_id root,
                                   replacement& outcome, node_id prior_read) {
    return self.replace_jointly(change, root, outcome, prior_read);
  }

private:
  bool try_roots(node_id n) {
    const auto try_found = [](void* self) {
      auto& applier = *static_cast<rule_applier*>(self);
      return applier.try_root(applier.matching.roots[0]);
    };
    last_search = finder().try_at(n, {this, try_found});
    matching.roots = {};
    return last_search == root_finder::succeeded;
  }

  root_finder& finder() {
    for (root_finder* known = finders.get(); known != nullptr; known = known->next.get())
      if (known->owner == rule_)
        return *known;
    std::unique_ptr<root_finder> made = rule_->roots->join->make_finder(
        matching, *rule_->roots, rule_->applies_once ? &rule_->name : nullptr);
    made->owner = rule_;
    made->next = std::move(finders);
    finders = std::move(made);
    splice.lists_released = splice.lists_released || finders->follows_uses;
    return *finders;
  }

  /// An action that declines is offered the pattern's other ways of matching.
  bool try_root(node_id root) {
    matching.restart(root);
    do
      if (rule_->flat_pattern->matches(matching, {root, 0}) &&
          (take_shortcut(root) || replace(root)))
        return true;
    while (matching.retry());
    return false;
  }

  /// Observers are shown drafts, so they get none of this. Each capture is something that the root
  /// depends on, unless it is the root, so no cycle can close.
  bool take_shortcut(node_id root) {
    const shortcut* quick = rule_->quick;
    if (quick == nullptr || !context_.observers.empty() || obstacle != nullptr ||
        links_[root].kind != node_kind::pure || links_[root].result_count != 1)
      return false;
    stored_value operands[shortcut::most_values];
    for (std::size_t i = 0; i < quick->count; ++i) {
      const captured* found = matching.find(quick->values[i]);
      if (found == nullptr || found->node == no_node || found->node == root ||
          found->index >= links_[found->node].result_count)
        return false;
      operands[i] = found->single();
    }
    prepare_splice();
    if (quick->op == 0)
      return edit<Domain>::try_forward(graph_, root, operands[0], splice);
    const captured* model = matching.find(quick->op);
    return model != nullptr && model->node == root &&
           edit<Domain>::try_operands(graph_, root, {operands, quick->count}, splice);
  }

  /// A backward analysis must hear of each use that comes or goes.
  void prepare_splice() {
    if (matching.analyses.follows_uses) {
      splice.lists_released = true;
      splice.reuses_roots = false;
    }
  }

  bool refuse(std::string_view cause) {
    if (obstacle != nullptr)
      *obstacle = cause;
    return false;
  }

  [[gnu::noinline]] bool replace(node_id root) {
    if (rule_->applies_once && graph_.provenance_of(root).is_marked(rule_->name))
      return refuse("the rule applies once at a place, and has done so here");
    edit<Domain> change(graph_, root);
    const node_id read = links_.has_reads && graph_.is_pure(root) ? matching.first_read() : no_node;
    if (read != no_node)
      change.take_reads_after(read);
    replacement outcome = rule_->replace(graph_, matching, root);
    if (outcome.declined())
      return obstacle != nullptr &&
             refuse(message("the action declines", outcome.reason_.empty() ? "" : ": ",
                            outcome.reason_));
    prepare_splice();
    if (const bool adds_reads = read != no_node && links_.last_effect != read;
        adds_reads || rule_->roots != nullptr)
      return rule_->replace_jointly(*this, change, root, outcome, adds_reads ? read : no_node);

    const std::span<const value> with = outcome.values_for(links_[root].result_count);
    if (!change.changes(with, splice))
      return refuse("the action changes nothing");
    if (!announce(change, {&root, 1}, with))
      return false;
    change.commit(with, splice);
    if (rule_->applies_once && !links_[root].retired)
      edit<Domain>::mark(graph_, root, rule_->name);
    return true;
  }

  /// A root that is replaced by itself stays, and the others may use it.
  bool replace_jointly(edit<Domain>& change, node_id root, replacement& outcome,
                       node_id prior_read) {
    const std::span<const node_id> matched =
        rule_->roots != nullptr ? matching.roots : std::span<const node_id>(&root, 1);
    std::size_t count = 0;
    for (const node_id n : matched)
      count += links_[n].result_count;
    const std::span<const value> results = outcome.values_for(count);
    if (results.size() != count)
      change.refuse_count(results.size(), count);
    record_array<node_id>& roots = joint_roots_;
    record_array<value>& with = joint_values_;
    roots.clear();
    with.clear();
    for (const value* next = results.data(); const node_id n : matched) {
      bool stays = true;
      for (std::uint32_t i = 0; i < links_[n].result_count; ++i) {
        change.check({n, i}, with.push_back(*next++));
        stays = stays && with.back() == value{n, i};
      }
      if (stays)
        with.truncate(with.size() - links_[n].result_count);
      else
        roots.push_back(n);
    }
    if (roots.empty())
      return refuse("the action changes nothing");
    splicer::joint_edit joint{roots, with, prior_read};
    if (change.closes_cycle(joint, splice))
      return refuse(prior_read == no_node
                        ? "the replacement depends on one of the roots, which would make a cycle"
                        : "the new read depends on the root, or on a later write");
    if (!announce(change, roots, with))
      return false;
    change.commit(joint, splice);
    for (const node_id n : matched)
      if (rule_->applies_once && !links_[n].retired)
        edit<Domain>::mark(graph_, n, rule_->name);
    return true;
  }

  /// Gives the drafts their provenance, and tells the observers. Returns whether to go on.
  bool announce(edit<Domain>& change, std::span<const node_id> roots, std::span<const value> with) {
    if (obstacle != nullptr)
      return refuse("the rule would now apply: a guard looks further than the pattern reaches");
    if (graph_.size() > links_.first_draft()) {
      for (const auto& binding : matching.bindings())
        if (binding.is_operation)
          change.inherit_origin(binding.held.node);
      if (rule_->applies_once || links_.has_marks)
        mark_drafts(roots);
    }
    for (observer<Domain>* listener : context_.observers)
      listener->before_rewrite(
          {pass_, rule_->name, graph_, roots[0], with, links_.first_draft(), roots});
    return true;
  }

  [[gnu::cold]] void mark_drafts(std::span<const node_id> roots) {
    provenance marks;
    for (const node_id root : roots)
      for (const std::string& rule : graph_.provenance_of(root).applied_once)
        marks.mark(rule);
    if (rule_->applies_once)
      marks.mark(rule_->name);
    for (std::size_t n = links_.first_draft(); n < graph_.size(); ++n)
      for (const std::string& rule : marks.applied_once)
        edit<Domain>::mark(graph_, node_id(n), rule);
  }

  graph<Domain>& graph_;
  const topology& links_;
  const context<Domain>& context_;
  record_array<node_id> joint_roots_;
  record_array<value> joint_values_;
  std::string_view pass_;
  const erased_rule<Domain>* rule_ = nullptr;
};

}
