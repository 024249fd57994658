// Goes through the rules that the type of a pass or a pipeline names.
#pragma once
#include <graft/pipeline/fold_constants.hpp>
#include <graft/pipeline/pipeline.hpp>

namespace graft::inline v0::detail {

/// How a pass uses a rule. Observers hear of no firing in a search.
enum class rule_use : std::uint8_t { rewrites, searches };

template <const auto& Rule, rule_use Use> struct used_rule {
  std::string_view pass;
};

template <rule_use Use, fixed_string Name, const auto&... Rules>
void visit_listed(const rewrite_pass<Name, Rules...>*, std::string_view pass, const auto& visit) {
  const auto visit_one = [&] < const auto & Rule > (used_rule<Rule, Use> one) {
    if constexpr (!std::is_same_v<decltype(Rule), decltype((fold_operator))>)
      visit(one);
  };
  (visit_one(used_rule<Rules, Use>{pass}), ...);
}

/// Calls `visit` with a `used_rule` for each, but for the engine's own.
template <class Pass> void visit_rules(const auto& visit) {
  constexpr const Pass* pass = nullptr;
  if constexpr (composed<Pass>)
    [&]<class... Inner>(list<Inner...>) {
      (visit_rules<Inner>(visit), ...);
    }(typename Pass::passes{});
  else if constexpr (requires { typename Pass::searched_rules; })
    visit_listed<rule_use::searches>(static_cast<const typename Pass::searched_rules*>(nullptr),
                                     Pass::name, visit);
  else if constexpr (
      requires { visit_listed<rule_use::rewrites>(pass, "", visit); } &&
      !requires { Pass::generic; })
    visit_listed<rule_use::rewrites>(pass, Pass::name, visit);
}

}
