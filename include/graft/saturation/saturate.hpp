// Equality saturation as a pass.
#pragma once
#include <graft/pipeline/fold_constants.hpp>
#include <graft/saturation/egraph.hpp>

namespace graft::inline v0 {

/// The rule of `fold_constants`, for `saturate`: f(constants...) → constant
inline constexpr auto constant_folding = detail::fold_operator;

/// Applies its rules in every order at once, and then takes the cheapest graph that they have made.
/// It changes a function only for one that costs less.
template <class Cost, const auto&... Rules> struct saturate : detail::generic_pass<"saturate"> {
  static_assert((detail::saturation_takes<Rules>::value && ...));

  static constexpr std::string_view summary = "Searches for the cheapest form that its rules allow";
  /// For the prover and the rule checker.
  using searched_rules = rewrite_pass<"saturate", Rules...>;

  template <class Domain> static bool run(graph<Domain>& g, const context<Domain>& c = {}) {
    egraph<Domain> forms(g, c);
    saturation_report report = forms.template saturate<Rules...>();
    extraction<Domain> found = forms.template extract<Cost>();
    report.cost_before = found.cost_before;
    report.cost_after = found.cost_after;
    report.steps = std::move(found.steps);
    if (const auto& listener = c.options.template get<saturation_options>().on_report)
      listener(report);
    if (found.is_cheaper)
      g = std::move(found.best);
    return found.is_cheaper;
  }
};

}
