// Applies a rule to instances, and has the solver decide those that it rewrites.
#pragma once
#include <graft/proofs/detail/pattern_tree.hpp>
#include <graft/proofs/detail/replay.hpp>

#include <map>
#include <unordered_set>

namespace graft::inline v0::detail::proving {

template <class Domain> class instance_judge {
public:
  /// With the counts, the first reason for doubt, and the counterexample.
  proof<Domain> findings;
  bool asks_analysis = false;
  bool asks_backward = false;
  /// Whether the rule has treated some constant otherwise than the variable in its place.
  bool minds_constants = false;
  bool assumes_commuting = false;

  instance_judge(theory<Domain>& meanings, solver_session& solver, const erased_rule<Domain>& rule)
      : findings{std::string(rule.name)}, theory_(meanings), solver_(solver), rule_(rule) {
    context_.options = meanings.settings.options;
  }

  bool is_finished() const { return findings.counterexample || undecided_ >= most_undecided; }

  void doubt(const std::string& reason) {
    if (findings.reason.empty())
      findings.reason = reason;
  }

  /// Returns whether the rule fired. Its shape must last until `flush`.
  bool submit(const instance<Domain>& tried) {
    ++findings.instances;
    const std::optional<rewriting<Domain>> step = rewrite(tried);
    if (!step)
      return false;
    ++findings.fired;
    if (auto asked = encode(*step, claim::local);
        asked && asked_.insert(asked->query.text()).second)
      pending_.push_back({tried, std::move(asked->query), !asked->inner_uses(*step).empty()});
    if (pending_.size() >= batch_size_)
      flush();
    return true;
  }

  void flush() {
    batch_size_ = std::min(2 * batch_size_, largest_batch);
    std::vector<open_query> open = without_proved(std::exchange(pending_, {}));
    for (open_query& each : open)
      if (each.is_local && each.found == answer::satisfiable)
        each = {each.source, encode(*rewrite(each.source), claim::whole)->query, false};
    open = without_proved(std::move(open));
    std::multimap<std::optional<answer::kind>, open_query, std::greater<>> by_answer;
    for (const open_query& each : open)
      by_answer.emplace(each.found, each);
    for (const auto& [found, each] : by_answer)
      if (is_finished())
        break;
      else if (undecided_ >= most_escalated && found != answer::satisfiable)
        ++undecided_;
      else if (!each.is_local || solver_.ask(each.query).found != answer::unsatisfiable)
        decide(each.source);
  }

  /// Asks the solver for constants with which the rule's result would be wrong, and then the rule
  /// whether it takes them. That finds a fault which no list of values holds.
  void hunt(const instance<Domain>& with_variables) {
    const std::optional<rewriting<Domain>> step = rewrite(with_variables);
    std::optional<equivalence<Domain>> asked = step ? encode(*step, claim::whole) : std::nullopt;
    for (int round = 0; asked && round < hunts && !is_finished(); ++round) {
      const answer model = solver_.ask(asked->query, 50);
      if (model.found != answer::satisfiable)
        return;
      if (const auto pinned = pin_constants(*step, *asked, model); pinned && submit(*pinned))
        flush();
      term_list differences;
      for (const auto& [n, name] : asked->constants)
        differences.push_back(smt::apply("distinct", name, model[name]));
      asked->query.require(any_holds(differences));
    }
  }

  /// Applies the rule once, at the roots in turn, and returns whether it fired.
  bool apply(graph<Domain>& g, std::span<const node_id> roots, const graph_module<Domain>& module) {
    context_.enclosing = &module;
    rule_applier<Domain> applier(g, context_);
    // Explained, a rule looks for its other roots everywhere, and not only among those it has seen.
    std::string log;
    applier.matching.analyses.log = rule_.roots != nullptr ? &log : nullptr;
    const bool fired = std::ranges::any_of(roots, [&](node_id root) {
      return !g.is_input_or_output(root) && applier.apply({}, rule_, root);
    });
    asks_analysis = asks_analysis || applier.matching.analyses.first != nullptr;
    asks_backward = asks_backward || applier.matching.analyses.follows_uses;
    return fired;
  }

private:
  static constexpr std::size_t largest_batch = 512;
  static constexpr int hunts = 8;
  /// Once the verdict cannot be `proved`, little more is spent on looking for a refutation.
  static constexpr int most_escalated = 2;
  static constexpr int most_undecided = 32;

  struct open_query {
    instance<Domain> source;
    script query;
    bool is_local;
    std::optional<answer::kind> found = {};
  };

  std::vector<open_query> without_proved(std::vector<open_query> all) {
    std::vector<const script*> queries;
    for (const open_query& each : all)
      if (!each.found)
        queries.push_back(&each.query);
    const std::vector<answer> answers = solver_.ask_quickly(queries);
    for (auto next = answers.begin(); open_query & each : all)
      if (!each.found)
        each.found = next++->found;
    std::erase_if(all, [](const open_query& each) { return each.found == answer::unsatisfiable; });
    return all;
  }

  /// Nothing unless the rule fires. If it fails, it is refuted.
  std::optional<rewriting<Domain>> rewrite(const instance<Domain>& tried) {
    graph_module<Domain> own(tried.build());
    const graph_module<Domain>* module = tried.of->module;
    bool fired = false;
    const auto cause = failure_of(
        [&] { fired = apply(own.function(), tried.of->roots, module != nullptr ? *module : own); });
    if (fired)
      return rewriting<Domain>{tried, tried.build(), std::move(own.function())};
    if (!cause)
      return {};
    const graph<Domain> before = tried.build();
    const auto calls = [&](node_id n) { return !before.op(n).callees().empty(); };
    if (module == nullptr && std::ranges::any_of(before.schedule(), calls))
      doubt("the rule fails on a call of an unknown function: " + *cause);
    else
      refute("it fails: " + *cause, {before, before});
    return {};
  }

  std::optional<equivalence<Domain>> encode(const rewriting<Domain>& step, claim claimed) {
    std::optional<equivalence<Domain>> made;
    if (const auto cause = failure_of([&] { made.emplace(theory_, step, claimed); }))
      doubt(*cause);
    return made;
  }

  /// Returns false if the rule is right on the instance, or does not fire.
  bool decide(const instance<Domain>& tried) {
    const std::optional<rewriting<Domain>> step = rewrite(tried);
    std::optional<equivalence<Domain>> asked = step ? encode(*step, claim::whole) : std::nullopt;
    if (!asked)
      return false;
    // That floats commute is more than z3 can show. `check_encodings` tests it.
    const bool is_reordered = tried.of->is_reordered;
    answer model = solver_.ask(asked->query, assumes_commuting ? 200 : is_reordered ? 10 : 1);
    if (model.found == answer::undecided) {
      std::optional<equivalence<Domain>> sorted = encode(*step, claim::commuting);
      const bool differs = sorted->query.text() != asked->query.text();
      if (differs || assumes_commuting || is_reordered) {
        asked = std::move(sorted);
        model = solver_.ask(asked->query);
        assumes_commuting = assumes_commuting || (differs && model.found == answer::unsatisfiable);
      }
    }
    if (model.found == answer::unsatisfiable)
      return false;
    if (model.found == answer::undecided) {
      ++undecided_;
      doubt(message(model.reason, ", on\n", trimmed_text(step->before)));
    } else if (!tried.variables.empty()) {
      const auto pinned = pin_constants(*step, *asked, model);
      minds_constants = minds_constants || !pinned || !decide(*pinned);
    } else if (const auto cause = failure_of([&] { examine(*step, *asked, model); })) {
      ++undecided_;
      doubt("a counterexample cannot be read back: " + *cause);
    }
    return true;
  }

  std::optional<instance<Domain>> pin_constants(const rewriting<Domain>& step,
                                                const equivalence<Domain>& asked,
                                                const answer& model) {
    instance<Domain> pinned{step.source.of, step.source.changes};
    for (const auto& constant : asked.constants) {
      const auto& type = step.before.type_of({constant.first, 0});
      std::optional<operation<Domain>> op;
      failure_of([&] {
        op = constant_pool<Domain>::holding(type,
                                            theory_.sort_of(type).read(model[constant.second]));
      });
      if (!op)
        return {};
      pinned.changes.insert_or_assign(constant.first, *op);
    }
    return pinned;
  }

  void examine(rewriting<Domain> step, const equivalence<Domain>& asked, const answer& model) {
    instance<Domain> pinned = step.source;
    for (const auto& [n, words] : asked.words)
      if (n != no_node)
        pinned.changes.insert_or_assign(
            n, other_writes_op<Domain>{stores_of(theory_, model, asked.addresses, words)});
    if (auto again = rewrite(pinned))
      step = std::move(*again);
    replay<Domain> shown(theory_, step, asked, model);
    if (!shown.difference.empty())
      return refute(shown.occasion + shown.difference, std::move(shown.example));
    if (!asked.unknown_function.empty())
      return doubt(
          message("it is wrong for some @", asked.unknown_function,
                  ", which cannot be replayed; give a module that has it among the graphs"));
    ++undecided_;
    doubt(message("an encoding is wrong: ", shown.occasion, "the solver finds a difference, but ",
                  shown.obstacle ? "the original fails (" + *shown.obstacle + ")"
                                 : "the evaluator none",
                  "; run check_encodings on the operators of\n", trimmed_text(step.before),
                  "\nand\n", trimmed_text(step.after)));
  }

  static std::string trimmed_text(const graph<Domain>& g) {
    const std::string text = to_text(g);
    return text.substr(0, text.size() - 1);
  }

  void refute(const std::string& reason, counterexample<Domain> example) {
    if (findings.counterexample)
      return;
    findings.reason = reason;
    findings.counterexample = std::move(example);
  }

  theory<Domain>& theory_;
  solver_session& solver_;
  const erased_rule<Domain>& rule_;
  context<Domain> context_;
  std::vector<open_query> pending_;
  std::unordered_set<std::string> asked_;
  /// It starts small, so that a plain fault is found soon.
  std::size_t batch_size_ = 8;
  int undecided_ = 0;
};

}
