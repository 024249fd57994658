// Tests a rule on seeded graphs that match it and on the user's own, by evaluating both sides.
#pragma once
#include <graft/rewrite/detail/rule_checker.hpp>

namespace graft::inline v0 {

/// Tests the rule on graphs that match it, by evaluating each before and after the rewrite. A rule
/// that fails, loops or never fires is reported, and not thrown. It fails only if the check has
/// neither types nor examples, or if an example cannot run on its own inputs.
template <const auto& Rule, class Domain> rule_report audit_rule(const rule_check<Domain>& check) {
  const auto build = [](detail::example_builder<Domain>&& builder) {
    return std::move(builder).build(detail::pattern_of<Rule>{});
  };
  const auto apply = [](graph<Domain>& g, const context<Domain>& c) { return rewrite<Rule>(g, c); };
  return detail::rule_checker<Domain>(check, Rule.name, build, apply).run();
}

/// The same as text: the smallest failure, with the graph before and after, or why the rule was
/// never put to the test. It is empty if the rule passes.
template <const auto& Rule, class Domain> std::string check_rule(const rule_check<Domain>& check) {
  return detail::complaint_of(audit_rule<Rule>(check));
}

}
