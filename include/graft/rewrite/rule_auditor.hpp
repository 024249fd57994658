// An observer that checks each firing of each rule, by running the module before and after it.
#pragma once
#include <graft/rewrite/detail/comparison.hpp>
#include <graft/rewrite/detail/data_source.hpp>

namespace graft::inline v0 {

/// An observer that checks each firing of each rule, by running the module before and after it. It
/// adds up over any number of runs. A graph that is rewritten outside a pass is run by itself.
template <class Domain> class rule_auditor : public observer<Domain> {
public:
  static_assert(detail::has_exceptions || detail::never<Domain>,
                "graft: the rule checker works by trial and error, so it needs exceptions");

  /// Of `check`, it takes what concerns runs and their inputs.
  explicit rule_auditor(const rule_check<Domain>& check = {})
      : check_{.runs_per_graph = check.runs_per_graph,
               .seed = check.seed,
               .runs_per_firing = check.runs_per_firing,
               .same_state = check.same_state},
        source_(check.plain_inputs) {}

  /// From now on, modules are run as the example says. Fails if it cannot run on its own inputs.
  void use_inputs_of(const rule_example<Domain>& example) {
    for (std::size_t i = 0; i < example.inputs.size(); ++i)
      detail::on_error(
          [&] {
            detail::trial_run<Domain>(example.program, comparison::calls_for_given_inputs)
                .run(example.function, example.inputs[i]);
          },
          [&](const error& cause) {
            fail("an example cannot run on its set of inputs ", i, ": ", cause.what());
          });
    given_ = example.inputs;
    entry_ = example.function;
  }

  /// It lists each rule that has been tried, also if that never fired.
  const audit_report& report() const { return report_; }

  void before_pass(pass_names, const graph_module<Domain>& m) override {
    module_ = &m;
    functions_.clear();
    for (const auto& [name, g] : m.functions)
      functions_.emplace(&g, name);
  }

  void after_pass(pass_names, const graph_module<Domain>&, bool) override { functions_.clear(); }

  void before_rewrite(const rewrite_event<Domain>& event) override {
    rule_report& report = detail::report_on(report_, event.pass, event.rule);
    ++report.firings;
    firing_.reset();
    if (!detail::is_worth_checking(report, detail::live_nodes(event.in.topology()))) {
      ++report.unchecked_firings;
      return;
    }
    // A copy of the graph is without the edit under way.
    const auto member = functions_.find(&event.in);
    const bool is_alone = member == functions_.end();
    firing_ = firing{is_alone ? graph_module<Domain>(event.in) : *module_,
                     is_alone ? "forward" : member->second,
                     is_alone,
                     event.root,
                     event.pass,
                     event.rule};
  }

  void after_rewrite(const graph<Domain>& g) override {
    if (firing_ && firing_->is_alone)
      judge(*firing_, graph_module<Domain>(g));
    else if (firing_)
      judge(*firing_, *module_);
    firing_.reset();
  }

  void after_settling(const detail::rule_set<Domain>& set, const graph<Domain>&,
                      const option_set&) override {
    for (const detail::erased_rule<Domain>& rule : set.rules)
      detail::report_on(report_, set.pass, rule.name);
  }

private:
  using comparison = detail::comparison<Domain>;

  struct firing {
    graph_module<Domain> before;
    std::string function;
    bool is_alone;
    node_id root;
    std::string_view pass;
    std::string_view rule;
  };

  void judge(const firing& fired, const graph_module<Domain>& after) {
    rule_report& report = detail::report_on(report_, fired.pass, fired.rule);
    comparison both(fired.before, after, fired.function, check_, report);
    if (given_.empty() || fired.is_alone)
      run_on_drawn_inputs(fired, after, both, hash_combine(check_.seed, report.firings));
    else
      for (std::size_t i = 0; i < given_.size() && !both.has_failed(); ++i)
        both.run(entry_, given_[i], comparison::calls_for_given_inputs);
    const graph<Domain>& g = fired.before.function(fired.function);
    both.conclude(1, message(g.where(fired.root),
                             fired.function == "forward" ? "" : " in @" + fired.function));
  }

  void run_on_drawn_inputs(const firing& fired, const graph_module<Domain>& after, comparison& both,
                           std::uint64_t seed) {
    constexpr std::size_t small_module = 100;
    detail::sampler chance(seed, 6, detail::number_range::edges);
    study_around_root(fired, after.function(fired.function), chance);
    std::size_t nodes = 0;
    for (const auto& function : fired.before.functions)
      nodes += function.second.size();
    const std::size_t runs =
        std::max(std::min(check_.runs_per_graph, check_.runs_per_firing),
                 check_.runs_per_firing * small_module / std::max(nodes, small_module));
    for (const std::string& entry : entry_points(fired.before)) {
      const graph<Domain>& g = fired.before.function(entry);
      for (std::size_t run = g.inputs().empty() ? 1 : runs; run > 0 && !both.has_failed(); --run)
        both.run(entry, source_.inputs(g, chance), comparison::calls_for_drawn_inputs);
    }
  }

  /// The constants that are nearest to the root, and those that the rule has made.
  void study_around_root(const firing& fired, const graph<Domain>& after, detail::sampler& chance) {
    constexpr std::size_t most_nodes = 24;
    const graph<Domain>& g = fired.before.function(fired.function);
    std::vector<node_id> nearest{fired.root};
    for (const node_id user : g.users(fired.root))
      if (nearest.size() < most_nodes / 4)
        nearest.push_back(user);
    source_.forget();
    for (std::size_t i = 0; i < std::min(nearest.size(), most_nodes); ++i) {
      source_.study(g, nearest[i], chance);
      for (const value v : g.operands(nearest[i]))
        if (v && std::ranges::count(nearest, v.node) == 0)
          nearest.push_back(v);
    }
    for (std::size_t n = g.size(); n < std::min(after.size(), g.size() + most_nodes); ++n)
      if (!after.is_retired(node_id(n)))
        source_.study(after, node_id(n), chance);
  }

  /// A callee is not run by itself, since a rule may rely on what its callers pass.
  std::set<std::string> entry_points(const graph_module<Domain>& m) const {
    std::set<std::string> entries;
    for (const auto& function : m.functions)
      entries.insert(function.first);
    if (entries.size() > 1)
      for (const auto& [name, g] : m.functions)
        for (const node_id n : g.schedule())
          for (const std::string& callee : g.op(n).callees())
            if (callee != name && callee != entry_)
              entries.erase(callee);
    return entries;
  }

  rule_check<Domain> check_;
  typename rule_example<Domain>::input_sets given_;
  std::string entry_ = "forward";
  audit_report report_;
  detail::data_source<Domain> source_;
  /// That of the pass under way. It is read only for a graph among `functions_`.
  const graph_module<Domain>* module_ = nullptr;
  std::map<const graph<Domain>*, std::string> functions_;
  std::optional<firing> firing_;
};

}
