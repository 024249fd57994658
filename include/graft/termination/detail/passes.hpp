// What the type of a pass tells of its rules.
#pragma once
#include <graft/termination/detail/case_builder.hpp>
#include <graft/termination/verdict.hpp>

namespace graft::inline v0::detail::ordering {

struct rule_entry {
  std::string_view name;
  bool applies_once = false;
  /// Anything but `ends` says why it has no cases.
  termination_verdict::kind obstacle = termination_verdict::ends;
  std::span<const rule_case* const> cases = {};
};

template <class Pattern, class Result, int... Choice>
inline constexpr std::array<const rule_case*, sizeof...(Choice)> cases_of{
    &case_of<Pattern, Result, Choice>...};

template <const auto& Rule> constexpr rule_entry describe_rule() {
  using left = pattern_of<Rule>;
  using right = std::remove_cv_t<decltype(Rule.action)>;
  rule_entry entry{Rule.name, Rule.applies_once};
  if constexpr (list<erased_tag, decline_tag>::contains<right>)
    return entry; // It makes nothing, so it can only use up what the others make.
  else if constexpr (!pattern<right>)
    entry.obstacle = termination_verdict::opaque_rule;
  else if constexpr (syntax_of<left>.is_opaque || syntax_of<right>.is_opaque)
    entry.obstacle = termination_verdict::opaque_rule;
  else if constexpr (constexpr int count = syntax_of<left>.phrases.items[0].cases;
                     count > most_cases)
    entry.obstacle = termination_verdict::too_many_cases;
  else
    entry.cases = []<int... Choice>(std::integer_sequence<int, Choice...>) -> const auto& {
      return cases_of<left, right, Choice...>;
    }(std::make_integer_sequence<int, count>{});
  for (const rule_case* each : entry.cases)
    if (each->is_too_large)
      entry.obstacle = termination_verdict::too_many_cases;
  return entry;
}

template <const auto& Rule> inline constexpr rule_entry entry_of = describe_rule<Rule>();

struct pass_entry {
  std::string_view name;
  bool is_opaque = false;
  std::span<const rule_entry> rules = {};
};

template <class Base> struct rules_in {
  static constexpr std::array<rule_entry, 0> all{};
};
template <fixed_string Name, const auto&... Rules> struct rules_in<rewrite_pass<Name, Rules...>> {
  static constexpr std::array<rule_entry, sizeof...(Rules)> all{entry_of<Rules>...};
};

// The passes whose `run` is known. Those without rules add no node, and unfold to no larger term.

template <fixed_string Name, const auto&... Rules>
rewrite_pass<Name, Rules...> known_base(const rewrite_pass<Name, Rules...>*);
template <class... Properties> assume<Properties...> known_base(const assume<Properties...>*);
cse known_base(const cse*);
dce known_base(const dce*);

struct no_domain {
  using type = int;
};

template <class Base, int Side> struct parent : Base {};
/// A name of `Base` that `Pass` hides is ambiguous here.
template <class Pass, class Base> struct beside_base : parent<Pass, 0>, parent<Base, 1> {};

template <class Pass, class Base> constexpr bool runs_as() {
  if constexpr (std::is_final_v<Pass>) // Only the type of the result can tell then.
    return requires(graph<no_domain>& g, context<no_domain>& c) {
      { Pass::run(g, c) } -> std::same_as<rules_outcome>;
    };
  else
    return requires { &beside_base<Pass, Base>::template run<no_domain>; };
}

template <class Pass> constexpr pass_entry describe_pass() {
  constexpr const Pass* derived = nullptr;
  if constexpr (requires { known_base(derived); }) {
    using base = decltype(known_base(derived));
    return {Pass::name, !runs_as<Pass, base>(), rules_in<base>::all};
  } else {
    return {Pass::name, true};
  }
}

}
