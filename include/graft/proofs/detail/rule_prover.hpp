// Chooses which instances a rule needs, and sums up what became of them.
#pragma once
#include <graft/proofs/detail/instance_judge.hpp>
#include <graft/proofs/detail/rows.hpp>
#include <graft/proofs/detail/shape_family.hpp>

namespace graft::inline v0::detail::proving {

template <class Domain> class rule_prover {
public:
  rule_prover(theory<Domain>& meanings, solver_session& solver, const rule_outline<Domain>& rule,
              bool allows_variables)
      : theory_(meanings), settings_(meanings.settings), rule_(rule),
        constants_(meanings, rule.literals), judge_(meanings, solver, rule.rule),
        allows_variables_(allows_variables) {}

  /// Nothing if it turns out that constants cannot be variables for this rule.
  std::optional<proof<Domain>> run() {
    try_plain_shapes();
    try_variation({.name = "other orders of operands", .reorders = true});
    // Unless code looks at the graph, distinct inputs stand for any values, equal ones included.
    const bool sees_graph = rule_.sees_the_graph();
    if (sees_graph || has_effects_)
      try_variation({.name = "captures that coincide", .shares = true});
    // Where `only_use` fails, another alternative may get its turn.
    if (sees_graph ||
        (rule_.kinds.contains(combinator::only_use) && rule_.kinds.contains(combinator::one_of)))
      try_variation({.name = "further uses", .adds_uses = true});
    if (sees_graph) {
      try_variation({.name = "a capture that is a constant or an operation", .operands = 1});
      try_variation({.name = "a user of the root", .users = 1});
    }
    if (judge_.asks_analysis)
      try_variation({.name = "deeper surroundings",
                     .operands = 3,
                     .users = judge_.asks_backward ? std::size_t{2} : 0});
    try_own_graphs();
    if (needs_real_constants() && !judge_.findings.counterexample)
      return {};
    return conclude();
  }

private:
  using slot = constant_slot<Domain>;

  static constexpr std::size_t most_hunts = 16;

  /// An analysis can read any constant of the graph.
  bool needs_real_constants() const {
    return has_variables_ && (judge_.minds_constants || judge_.asks_analysis);
  }

  bool is_over() const { return judge_.is_finished() || needs_real_constants(); }

  void try_plain_shapes() {
    shape_source<Domain> source{theory_, rule_, constants_, {}, allows_variables_};
    const shape_family<Domain> family(source);
    if (!source.lack.empty())
      judge_.doubt(source.lack);
    if (!family.is_complete)
      judge_.doubt(message("the pattern has more than ", settings_.instances,
                           " shapes; give fewer types or operations, or allow more instances"));
    if (family.shapes.empty())
      obstacle_ = family.obstacle;
    record_ = source.record;
    for (const shape<Domain>& each : family.shapes)
      has_effects_ = has_effects_ || each.model->topology().last_effect != no_node;
    if (!try_shapes(family.shapes, settings_.instances, record_))
      record_.admit("combinations of constants", "a sample");
    for (const instance<Domain>& each : std::exchange(hunts_, {}))
      if (!is_over())
        judge_.hunt(each);
  }

  void try_variation(const variation& varies) {
    if (is_over())
      return;
    shape_source<Domain> source{theory_, rule_, constants_, varies,
                                allows_variables_ && !rule_.sees_the_graph()};
    const shape_family<Domain> family(source);
    const std::size_t before = judge_.findings.instances;
    const bool is_all = try_shapes(family.shapes, 0, source.record);
    hunts_.clear();
    if (const std::size_t count = judge_.findings.instances - before; count > 0)
      record_.say(std::string(varies.name),
                  message(count, count == 1 ? " instance" : " instances",
                          is_all && family.is_complete ? "" : ", a sample"));
  }

  static std::vector<std::size_t> list_sizes(const shape<Domain>& of) {
    std::vector<std::size_t> sizes;
    for (const slot& each : of.slots)
      sizes.push_back(each.kind == slot::variable ? 1 : each.list->all.size());
    return sizes;
  }

  /// Shapes whose constants can be enumerated wholly get that, while the `allowance` lasts. The
  /// others share the samples. Returns whether every combination of the listed values was tried.
  bool try_shapes(const std::vector<shape<Domain>>& shapes, std::size_t allowance,
                  coverage& record) {
    const auto is_whole = [](const slot& each) {
      return each.kind == slot::variable || each.list->is_whole;
    };
    std::vector<std::size_t> budgets;
    for (const shape<Domain>& each : shapes) {
      const double count = count_rows(list_sizes(each));
      const bool fits = count == 1 || (std::ranges::all_of(each.slots, is_whole) &&
                                       count <= static_cast<double>(allowance));
      budgets.push_back(fits ? static_cast<std::size_t>(count) : 0);
      allowance -= std::min(allowance, budgets.back());
    }
    const std::size_t sharers = std::max<std::size_t>(std::ranges::count(budgets, 0), 1);
    std::map<std::string, tally> tallies;
    bool is_all = true;
    for (std::size_t i = 0; i < shapes.size() && !is_over(); ++i) {
      const std::size_t budget =
          budgets[i] > 0 ? budgets[i] : std::max<std::size_t>(settings_.samples / sharers, 2);
      const std::vector<std::size_t> sizes = list_sizes(shapes[i]);
      is_all = is_all && count_rows(sizes) <= static_cast<double>(budget);
      try_rows(shapes[i], rows_of(sizes, budget, i), tallies, record);
    }
    judge_.flush();
    for (const auto& [subject, counted] : tallies)
      record.count_values(subject, counted.tried.size(),
                          counted.list->is_whole &&
                              counted.tried.size() == counted.list->all.size());
    return is_all;
  }

  struct tally {
    const constant_list<Domain>* list;
    std::set<std::size_t> tried = {};
  };

  void try_rows(const shape<Domain>& of, const std::vector<row>& rows,
                std::map<std::string, tally>& tallies, coverage& record) {
    std::optional<instance<Domain>> last_fired;
    for (auto next = rows.begin(); next != rows.end() && !is_over(); ++next) {
      instance<Domain> made{&of};
      for (std::size_t i = 0; i < of.slots.size(); ++i) {
        const slot& each = of.slots[i];
        if (each.kind == slot::variable) {
          has_variables_ = true;
          made.variables.push_back(each.node);
          record.say(each.subject, "every value, as a variable");
          continue;
        }
        made.changes.emplace(each.node, each.list->all[(*next)[i]]);
        if (!each.subject.empty())
          tallies.try_emplace(each.subject, tally{each.list})
              .first->second.tried.insert((*next)[i]);
      }
      if (judge_.submit(made))
        last_fired = std::move(made);
    }
    if (last_fired)
      plan_hunt(std::move(*last_fired));
  }

  void plan_hunt(instance<Domain> fired) {
    const std::size_t count = fired.variables.size();
    for (const slot& each : fired.of->slots)
      if (each.kind == slot::guarded && !each.list->is_whole)
        fired.variables.push_back(each.node);
    if (fired.variables.size() > count && hunts_.size() < most_hunts)
      hunts_.push_back(std::move(fired));
  }

  /// Each place is tried on the graph as it was given.
  void try_own_graphs() {
    std::deque<shape<Domain>> places;
    for (const graph_module<Domain>& module : settings_.graphs)
      for (const auto& function : module.functions) {
        const auto model = std::make_shared<const graph<Domain>>(function.second);
        graph<Domain> trial = *model;
        for (const node_id n : model->schedule()) {
          bool fired = true;
          failure_of([&] { fired = !is_over() && judge_.apply(trial, {&n, 1}, module); });
          if (!fired)
            continue;
          trial = *model;
          judge_.submit({&places.emplace_back(shape<Domain>{model, {n}, {}, false, &module})});
        }
      }
    judge_.flush();
    if (!settings_.graphs.empty())
      record_.say("places in the graphs given", message(places.size()));
  }

  proof<Domain> conclude() {
    if (judge_.asks_analysis && settings_.operations.empty() && settings_.graphs.empty())
      judge_.doubt("it asks an analysis, which knows nothing of an input; give the settings "
                   "operations to put around the match, or graphs");
    if (rule_.sees_the_graph())
      record_.admit("not tried", "other surroundings, which its code could tell apart");
    if (judge_.assumes_commuting)
      record_.admit("assumed", "operands commute where the signature says so");
    proof<Domain> result = std::move(judge_.findings);
    result.verdict = result.counterexample    ? verdict::refuted
                     : !result.reason.empty() ? verdict::unknown
                     : result.fired == 0      ? verdict::never_applies
                                              : verdict::proved;
    if (result.verdict == verdict::never_applies)
      result.reason = result.instances > 0 || obstacle_.empty()
                          ? "no instance passed its guards and was changed"
                          : "no instance can be built: " + obstacle_;
    result.is_exhaustive = record_.is_exhaustive && result.verdict != verdict::refuted &&
                           result.verdict != verdict::unknown;
    result.enumerated = record_.lines();
    result.enumerated.insert(result.enumerated.begin(),
                             "types: " + names_of_all(settings_.types, [](const auto& type) {
                               return attribute_text(type);
                             }));
    return result;
  }

  theory<Domain>& theory_;
  const proof_settings<Domain>& settings_;
  const rule_outline<Domain>& rule_;
  constant_pool<Domain> constants_;
  instance_judge<Domain> judge_;
  coverage record_;
  std::vector<instance<Domain>> hunts_;
  std::string obstacle_;
  bool allows_variables_;
  bool has_variables_ = false;
  bool has_effects_ = false;
};

}
