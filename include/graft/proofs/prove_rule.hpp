// Proves the very rule that runs: it is applied to instances of its pattern, and a solver shows
// that each does the same before and after, for all inputs.
#pragma once
#include <graft/pipeline/detail/rules_within.hpp>
#include <graft/proofs/detail/rule_prover.hpp>

namespace graft::inline v0 {

namespace detail::proving {

/// One solver process serves all the rules that it is given.
template <class Domain> class prover {
public:
  std::vector<proof<Domain>> proofs;

  explicit prover(const proof_settings<Domain>& settings)
      : theory_(settings), solver_(settings.solver) {}

  template <const auto& Rule> void prove() {
    static constexpr erased_rule<Domain> erased = erase_rule<Domain, Rule>();
    prove({erased, tree_reader<Domain>::read(pattern_of<Rule>{}), reading_of(Rule.action)});
  }

private:
  [[gnu::noinline]] void prove(const rule_outline<Domain>& rule) {
    if (!proved_.insert(&rule.rule).second)
      return;
    for (const bool allows_variables : {true, false})
      if (auto made = rule_prover<Domain>(theory_, solver_, rule, allows_variables).run())
        return proofs.push_back(std::move(*made));
  }

  theory<Domain> theory_;
  solver_session solver_;
  std::set<const void*> proved_;
};

} // namespace detail::proving

/// Proves the rule, or finds a counterexample. Fails only if the settings are incomplete, or if the
/// solver cannot be run.
template <const auto& Rule, class Domain>
proof<Domain> prove_rule(const proof_settings<Domain>& settings) {
  detail::proving::prover<Domain> prover(settings);
  prover.template prove<Rule>();
  return std::move(prover.proofs[0]);
}

/// One proof for each rule of a `rewrite_pass` or a `saturate`, or of those in a pipeline. Other
/// passes are left out, and so are the engine's own rules. It fails if that leaves no rule.
template <class Pass, class Domain>
std::vector<proof<Domain>> prove_pass(const proof_settings<Domain>& settings) {
  detail::proving::prover<Domain> prover(settings);
  detail::visit_rules<Pass>([&] < const auto& Rule, auto Use > (detail::used_rule<Rule, Use>) {
    prover.template prove<Rule>();
  });
  if (prover.proofs.empty())
    fail("prove_pass found no rule; it takes a pass of rules, or a pipeline that holds one");
  return std::move(prover.proofs);
}

}
