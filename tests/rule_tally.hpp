// Notes which tensor rules fire, and puts their firings through the rule checker.
#pragma once
#include "shipped_rules.hpp"

#include <graft/tensor.hpp>

/// The rules that are checked on plain inputs have an auditor of their own.
class rule_tally : public graft::observer<graft::tensor::domain> {
public:
  using domain = graft::tensor::domain;
  using tensor_module = graft::tensor::tensor_module;

  void before_pass(graft::pass_names names, const tensor_module& m) override {
    for (auditor* each : {&strict_, &plain_})
      each->before_pass(names, m);
  }

  void after_pass(graft::pass_names names, const tensor_module& m, bool changed) override {
    for (auditor* each : {&strict_, &plain_})
      each->after_pass(names, m, changed);
  }

  /// Runs take time, so a rule's later firings are passed over, and those on large tensors sooner.
  void before_rewrite(const graft::rewrite_event<domain>& event) override {
    std::size_t& checked = fired_[{std::string(event.pass), std::string(event.rule)}];
    if (checked >= effort_ * 16 || (checked >= effort_ && is_large(event.in)))
      return;
    ++checked;
    judging_ = needs_plain_inputs_.contains(std::string(event.rule)) ? &plain_ : &strict_;
    judging_->before_rewrite(event);
  }

  void after_rewrite(const graft::tensor::tensor_graph& g) override {
    if (judging_ != nullptr)
      std::exchange(judging_, nullptr)->after_rewrite(g);
  }

  /// Of the passes that are not `tried_elsewhere`.
  void check_all_fired(const std::vector<graft::pass_description>& passes,
                       const std::vector<graft::pass_description>& tried_elsewhere = {}) const {
    for (const graft::pass_description& pass : passes)
      if (std::ranges::count(tried_elsewhere, pass.name, &graft::pass_description::name) == 0)
        for (const graft::rule_description& rule : pass.rules)
          CHECK_MESSAGE(fired_.contains({std::string(pass.name), std::string(rule.name)}),
                        graft::message(rule.name, " of ", pass.name, " never fires"));
  }

  /// No firing was wrong, and each rule that the suite answers for has passed or is excused.
  void check_all_passed(std::string_view suite) const {
    std::vector<graft::rule_report> reports = strict_.report().rules;
    std::ranges::copy(plain_.report().rules, std::back_inserter(reports));
    shipped::check_rules_of(suite, reports);
  }

private:
  using auditor = graft::rule_auditor<domain>;

  static std::size_t asked_effort() {
    const char* asked = std::getenv("GRAFT_AUDIT_EFFORT");
    return asked != nullptr ? std::stoull(asked) : 1;
  }

  static bool is_large(const graft::tensor::tensor_graph& g) {
    constexpr std::int64_t most = 2000;
    std::int64_t elements = 0;
    for (const graft::node_id n : g.schedule())
      for (const graft::value v : g.results(n))
        elements += std::clamp<std::int64_t>(g.type_of(v).count().range().low, 0, most + 1);
    return elements > most;
  }

  static bool set_same_buffers(const graft::tensor::run_state& a,
                               const graft::tensor::run_state& b) {
    return std::ranges::equal(a.next, b.next, [](const auto& expected, const auto& found) {
      return expected.first == found.first && !difference(found.second, expected.second);
    });
  }

  graft::rule_check<domain> settings(bool plain_inputs) const {
    return {.runs_per_firing = 6 * effort_,
            .same_state = set_same_buffers,
            .plain_inputs = plain_inputs};
  }

  std::size_t effort_ = asked_effort();
  std::set<std::string> needs_plain_inputs_ = shipped::checked_on_plain_inputs();
  auditor strict_{settings(false)};
  auditor plain_{settings(true)};
  auditor* judging_ = nullptr;
  /// With how many of their firings were checked.
  std::map<std::pair<std::string, std::string>, std::size_t> fired_;
};
