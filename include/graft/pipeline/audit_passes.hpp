// Checks all the rules of a pass or a pipeline at once, on the user's own programs.
#pragma once
#include <graft/pipeline/detail/rules_within.hpp>
#include <graft/pipeline/pass_table.hpp>
#include <graft/pipeline/run.hpp>
#include <graft/rewrite/check_rule.hpp>

namespace graft::inline v0 {

/// Runs the passes on each of the check's examples, and checks each firing. The rules of a
/// `saturate` each go through `audit_rule`. Fails as `run` does, if there is no example, or if one
/// cannot run on its own inputs.
template <class Passes, class Domain> audit_report audit_passes(const rule_check<Domain>& check) {
  if (check.examples.empty())
    fail("audit_passes runs the passes on programs, so the check needs some examples");
  rule_auditor<Domain> auditor(check);
  for (const rule_example<Domain>& example : check.examples) {
    auditor.use_inputs_of(example);
    context<Domain> c;
    c.options = check.options;
    graph_module<Domain> m = example.program;
    run<Passes>(m, c); // Without the auditor's runs, a loop is found sooner.
    m = example.program;
    c.observers = {&auditor};
    run<Passes>(m, c);
  }
  audit_report report = auditor.report();
  for (const pass_description& pass : pass_table<Domain>::template of<Passes>().passes())
    for (const rule_description& rule : pass.rules) // A pass with a `run` of its own may try none.
      detail::report_on(report, pass.name, rule.name);
  detail::visit_rules<Passes>(
      [&] < const auto& Rule, auto Use > (detail::used_rule<Rule, Use> used) {
        if constexpr (Use == detail::rule_use::searches)
          report.rules.emplace_back(audit_rule<Rule>(check)).pass = used.pass;
      });
  return report;
}

}
