// Carries out a plan.
#pragma once
#include <graft/ir/verify.hpp>
#include <graft/pipeline/detail/plan.hpp>

namespace graft::inline v0::detail {

/// Lists who changes the module: a rule if there is one, or else the pass.
template <class Domain> class change_log : public observer<Domain> {
public:
  /// Such as "a -> b -> ".
  std::string changers;

  void before_pass(pass_names, const graph_module<Domain>&) override { by_rule_ = false; }

  void before_rewrite(const rewrite_event<Domain>& event) override {
    by_rule_ = true;
    note(rule_in_pass(event.rule, event.pass));
  }

  void after_pass(pass_names names, const graph_module<Domain>&, bool changed) override {
    if (changed && !by_rule_)
      note(join_names(names));
  }

private:
  [[gnu::cold]] void note(const std::string& name) {
    if (message(" ", changers).find(message(" ", name, " -> ")) == std::string::npos)
      changers += message(name, " -> ");
  }

  bool by_rule_ = false;
};

template <class Domain> class runner {
public:
  runner(graph_module<Domain>& m, context<Domain>& c)
      : module_(m), context_(c), ledger_(m.properties), outer_(std::exchange(c.enclosing, &m)) {}

  runner(const runner&) = delete;
  runner& operator=(const runner&) = delete;
  ~runner() { context_.enclosing = outer_; }

  bool run(const plan<Domain>& steps) {
    bool changed = false;
    for (const plan_step<Domain>& step : steps)
      changed |= run(step);
    return changed;
  }

  /// Fails if a fragile property has been undone, and is among `needs` or lasts until one of
  /// `gives`.
  [[gnu::cold]] void confirm(property_names needs, property_names gives = {}) {
    for (auto& entry : ledger_.entries()) {
      const std::string_view name = entry.property->name;
      if (entry.changers.empty() ||
          !(is_among(name, needs) || is_among(entry.property->until, gives)))
        continue;
      if (entry.giver->would_change(module_, context_))
        fail("the property '", name, "' no longer holds after ", join_names(entry.changers),
             "; run ", entry.giver->name, " later, or once more");
      entry.changers.clear();
    }
  }

private:
  [[gnu::cold]] bool run(const plan_step<Domain>& step) {
    if (step.passes.empty())
      return repeat(step.repeated);
    std::vector<std::string_view> names;
    names.reserve(step.passes.size());
    for (const pass_info<Domain>* pass : step.passes) {
      confirm(pass->needs, pass->gives);
      names.push_back(pass->name);
    }
    for (std::size_t i = context_.observers.size(); i-- > 0;)
      context_.observers[i]->before_pass(names, module_);
    const bool changed =
        step.passes[0]->run != nullptr ? run_alone(*step.passes[0]) : run_together(step.passes);
    for (const pass_info<Domain>* pass : step.passes)
      ledger_.record(*pass, changed);
    check(step, names, changed);
    for (observer<Domain>* listener : context_.observers)
      listener->after_pass(names, module_, changed);
    return changed;
  }

  bool run_alone(const pass_info<Domain>& pass) {
    const auto run_and_compact = [&] {
      if (!pass.run(module_, context_))
        return false;
      for (auto& function : module_.functions)
        function.second.compact();
      return true;
    };
    return on_error(run_and_compact,
                    [&](const error& cause) { fail(pass.name, ": ", cause.what()); });
  }

  [[gnu::cold]] bool run_together(std::span<const pass_info<Domain>* const> passes) {
    std::vector<const rule_set<Domain>*> sets;
    sets.reserve(passes.size());
    for (const pass_info<Domain>* pass : passes)
      sets.push_back(pass->rules);
    bool changed = false;
    for (auto& function : module_.functions)
      changed |= run_rules<Domain>(function.second, sets, context_);
    return changed;
  }

  [[gnu::cold]] void check(const plan_step<Domain>& step, pass_names names, bool changed) const {
    if (changed && context_.verify)
      on_error([&] { verify(module_, context_.options); },
               [&](const error& cause) {
                 fail(join_names(names), " left a broken module: ", cause.what());
               });
    for (const pass_info<Domain>* pass : step.passes)
      on_error([&] { pass->postcondition(module_); },
               [&](const error& cause) {
                 fail("the postcondition of ", pass->name, " does not hold: ", cause.what());
               });
  }

  /// Stops once every step has seen the module as it now is.
  bool repeat(const plan<Domain>& steps) {
    bool changed = false;
    for (std::size_t turn = 0, quiet = 0; quiet < steps.size(); ++turn) {
      if (turn == context_.rounds * steps.size())
        report_loop(steps);
      const plan_step<Domain>& step = steps[turn % steps.size()];
      const bool moved = run(step);
      quiet = moved ? 0 : quiet + 1;
      changed |= moved;
    }
    record_settled(steps, ledger_);
    return changed;
  }

  [[noreturn, gnu::cold]] void report_loop(const plan<Domain>& steps) {
    change_log<Domain> log;
    context<Domain> logging = context_;
    logging.observers.push_back(&log);
    runner(module_, logging).run(steps);
    fail("a fixpoint does not settle after ", context_.rounds, " rounds; each round goes ",
         log.changers, std::string_view(log.changers).substr(0, log.changers.find(" -> ")));
  }

  graph_module<Domain>& module_;
  context<Domain>& context_;
  ledger<Domain> ledger_;
  const graph_module<Domain>* outer_;
};

/// Checks the order, and what `consumer` needs afterwards, before it changes anything.
template <class Domain>
bool run_passes(std::span<const pass_info<Domain>* const> passes, graph_module<Domain>& m,
                context<Domain>& c, std::string_view consumer = {}, property_names needs = {}) {
  planner<Domain> planned(m.properties, c);
  for (const pass_info<Domain>* pass : passes)
    planned.add(*pass);
  planned.require(consumer, needs);
  runner<Domain> running(m, c);
  const bool changed = running.run(planned.steps);
  running.confirm(needs);
  return changed;
}

}
