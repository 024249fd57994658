// Tries one rule on graphs in the shape of its pattern, and on the user's examples.
#pragma once
#include <graft/rewrite/detail/example_builder.hpp>
#include <graft/rewrite/driver.hpp>
#include <graft/rewrite/rule_auditor.hpp>

namespace graft::inline v0::detail {

template <class Domain> class rule_checker {
public:
  using builder = graph<Domain> (*)(example_builder<Domain>&&);
  using rewriter = bool (*)(graph<Domain>&, const context<Domain>&);

  rule_checker(const rule_check<Domain>& check, std::string_view rule, builder build,
               rewriter apply)
      : check_(check), build_(build), apply_(apply), words_(check.types),
        source_(check.plain_inputs) {
    if (check.types.empty() && check.examples.empty())
      fail("a rule check needs some types for its inputs, or some examples");
    report_.rule = rule;
  }

  rule_report run() && {
    if (!check_.types.empty())
      try_built_graphs();
    for (const rule_example<Domain>& example : check_.examples)
      try_example(example);
    return std::move(report_);
  }

private:
  static constexpr std::size_t largest_size = 6;
  static constexpr std::size_t most_effort = 4;

  enum round : std::uint8_t { small_numbers, edge_values, surrounded };

  struct firing_counter : observer<Domain> {
    std::size_t count = 0;
    void after_rewrite(const graph<Domain>&) override { ++count; }
  };

  /// The earlier the round, the plainer its report.
  void try_built_graphs() {
    for (const operation<Domain>& op : check_.operations)
      words_.learn(op);
    for (const rule_example<Domain>& example : check_.examples)
      for (const auto& function : example.program.functions)
        words_.learn(function.second);
    for (const round kind : {small_numbers, edge_values, surrounded})
      if (!report_.failure && (kind != edge_values || has_numbers_))
        try_round(kind);
  }

  /// A guard that seldom holds earns the round more graphs, and each that it takes more runs.
  void try_round(round kind) {
    const std::size_t least = check_.graphs;
    std::size_t declined = 0;
    std::size_t taken = 0;
    const auto wants_more = [&] {
      return !report_.failure && declined > 2 * taken && taken < least / 3;
    };
    for (std::size_t count = 0; count < least || (count < most_effort * least && wants_more());
         ++count) {
      const std::size_t built = report_.graphs;
      const std::size_t effort = std::min(1 + declined / (1 + taken), most_effort);
      if (try_graph(kind, effort * check_.runs_per_graph))
        ++taken;
      else
        declined += report_.graphs - built;
    }
  }

  static number_range range_in(round kind, std::size_t number) {
    if (kind == edge_values)
      return number % 8 == 7 ? number_range::limit : number_range::edges;
    return kind == surrounded && number % 4 == 3 ? number_range::edges : number_range::small;
  }

  /// Returns whether the rule fired.
  bool try_graph(round kind, std::size_t runs) {
    const std::size_t number = drawn_++;
    sampler chance(hash_combine(check_.seed, number), 1 + number % largest_size,
                   range_in(kind, number));
    chance.recalls = true;
    source_.forget();
    graph_module<Domain> before;
    const auto make = [&] {
      before.functions.emplace("forward", build_({chance, source_, check_.types, check_.operations,
                                                  kind == surrounded ? &words_ : nullptr}));
    };
    std::optional<std::string> obstacle = failure_of(make);
    has_numbers_ = has_numbers_ || chance.drew_numbers;
    if (obstacle) {
      if (report_.graphs == 0)
        report_.obstacle = std::move(*obstacle);
      return false;
    }
    ++report_.graphs;
    if (kind == small_numbers)
      words_.learn_pattern(before.function());
    if (!is_worth_checking(report_, before.function().size()))
      return false;

    graph_module<Domain> after = before;
    context<Domain> c;
    c.rewrites_per_graph = 200;
    const std::size_t firings = rewrite_all(before, after, c).value_or(0);
    if (firings == 0)
      return false;
    if (kind == small_numbers)
      words_.learn(after.function());
    report_.firings += firings;
    if (auto cause = failure_of([&] { compare(before, after, firings, runs, chance); }))
      report_.obstacle = std::move(*cause);
    return true;
  }

  /// Returns how often the rule fired, or reports that it failed or looped.
  std::optional<std::size_t> rewrite_all(const graph_module<Domain>& before,
                                         graph_module<Domain>& after, context<Domain>& c) {
    firing_counter firings;
    c.options = check_.options;
    c.enclosing = &after;
    c.observers.push_back(&firings);
    for (auto& function : after.functions)
      if (const auto cause = failure_of([&] { apply_(function.second, c); })) {
        const graph<Domain>& g = before.function(function.first);
        keep_smallest(report_, {*cause, {}, to_text(g), {}, live_nodes(g.topology())});
        report_.firings += firings.count;
        report_.unchecked_firings += firings.count;
        return {};
      }
    return firings.count;
  }

  void compare(const graph_module<Domain>& before, const graph_module<Domain>& after,
               std::size_t firings, std::size_t runs, sampler& chance) {
    source_.forget();
    for (const graph<Domain>* g : {&before.function(), &after.function()})
      for (std::size_t n = 0; n < g->size(); ++n)
        source_.study(*g, node_id(n), chance);
    comparison<Domain> both(before, after, "forward", check_, report_);
    const graph<Domain>& g = before.function();
    for (std::size_t run = 0; run < runs && !both.has_failed(); ++run)
      both.run("forward", source_.inputs(g, chance), both.calls_for_drawn_inputs);
    both.conclude(firings);
  }

  /// A first try without runs finds a loop sooner.
  void try_example(const rule_example<Domain>& example) {
    rule_auditor<Domain> auditor(check_);
    auditor.use_inputs_of(example);
    graph_module<Domain> m = example.program;
    if (context<Domain> quiet; rewrite_all(example.program, m, quiet).value_or(0) == 0)
      return;
    m = example.program;
    context<Domain> c;
    c.observers = {&auditor};
    auditor.before_pass({}, m);
    rewrite_all(example.program, m, c);
    for (const rule_report& part : auditor.report().rules) {
      report_.firings += part.firings;
      report_.unchecked_firings += part.unchecked_firings;
      report_.runs += part.runs;
      if (!part.obstacle.empty())
        report_.obstacle = part.obstacle;
      if (part.failure)
        keep_smallest(report_, *part.failure);
    }
  }

  const rule_check<Domain>& check_;
  builder build_;
  rewriter apply_;
  vocabulary<Domain> words_;
  data_source<Domain> source_;
  std::size_t drawn_ = 0;
  bool has_numbers_ = false;
  rule_report report_;
};

}
