// A named pattern, and what replaces its root.
#pragma once
#include <graft/match/query.hpp>
#include <graft/rewrite/detail/shortcut.hpp>
#include <graft/rewrite/replacement.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Tree, class Pattern> struct tree_check {};

template <class... Used, class Pattern> struct tree_check<list<Used...>, Pattern> {
  static_assert((binds<typename Used::capture, typename Pattern::bindings> && ...),
                "graft: the replacement uses a capture that the pattern does not bind");
};

} // namespace detail

/// A name, a pattern, and an action that gives what replaces the root. `action` is one of:
/// - a tree of operators and captures;
/// - a lambda from the match to such a tree, or to anything that makes a `replacement`;
/// - a plain function of the captures, as `computed<f>(x, y)`;
/// - a function `replacement(graph<Domain>&, node_id root)`.
///
/// Declare a rule `inline constexpr` at namespace scope, so that it is the same in every file.
template <class Pattern, class Action> struct rule : detail::root_check<Pattern> {
  static_assert(
      !requires { requires Pattern::shared.empty(); },
      "graft: the roots of together() must all share a capture");
  static_assert(!std::is_arithmetic_v<Action>,
                "graft: a rule's result is a tree, not a number; a constant is written lit<0>");
  using pattern_type = Pattern;

  std::string_view name;
  Action action;
  bool applies_once = false;

  constexpr rule(std::string_view rule_name, Pattern, Action rule_action)
      : name(rule_name), action(rule_action) {
    if constexpr (pattern<Action>)
      (void)detail::tree_check<typename Action::bindings, Pattern>{};
  }
};

/// The rule, marked to apply once at a place: never to the nodes that it has made or wrapped, nor
/// to what later rewrites make of those.
template <class Pattern, class Action>
constexpr rule<Pattern, Action> once(rule<Pattern, Action> repeating) {
  repeating.applies_once = true;
  return repeating;
}

namespace detail {

/// All that a driver needs of a rule, so that one driver serves every rule of a domain.
template <class Domain> struct erased_rule {
  std::string_view name;
  const part* flat_pattern;
  replacement (*replace)(graph<Domain>&, const search&, node_id);
  /// Null unless it has several roots.
  const part* roots;
  bool applies_once;
  /// Null if it has none.
  const shortcut* quick;
  // Steps that few rules need. They are null for the others, so that no driver has to compile them.
  bool (*try_roots)(rule_applier<Domain>&, node_id) = nullptr;
  bool (*replace_jointly)(rule_applier<Domain>&, edit<Domain>&, node_id, replacement&,
                          node_id) = nullptr;
};

template <class Outcome, class Match> replacement as_replacement(Outcome outcome, const Match& m) {
  if constexpr (pattern<Outcome>)
    return build<Outcome>(m);
  else {
    static_assert(std::is_convertible_v<Outcome, replacement>,
                  "graft: a rule's action returns a value, values, a tree, decline or erased");
    return outcome;
  }
}

template <class Graph, const auto& Rule>
replacement run_action(Graph& g, [[maybe_unused]] const search& s, node_id root) {
  using rule_type = std::remove_cvref_t<decltype(Rule)>;
  using action = decltype(rule_type::action);
  if constexpr (std::is_invocable_v<action, Graph&, node_id> &&
                !std::is_same_v<action, decline_tag>)
    return Rule.action(g, root);
  else {
    const match_view<Graph, typename rule_type::pattern_type::bindings> m(g, s, {root, 0});
    if constexpr (pattern<action> || std::is_convertible_v<action, replacement>)
      return as_replacement(Rule.action, m);
    else if constexpr (std::is_void_v<decltype(Rule.action(m))>) {
      static_assert(never<action>,
                    "graft: the action returns nothing; it needs a return statement");
      return decline;
    } else
      return as_replacement(Rule.action(m), m);
  }
}

template <const auto& Rule>
using pattern_of = typename std::remove_cvref_t<decltype(Rule)>::pattern_type;

template <class Domain, const auto& Rule> constexpr erased_rule<Domain> erase_rule() {
  constexpr const part* flat_pattern = flatten_root<pattern_of<Rule>, Domain>();
  constexpr const part* roots = several_roots_of(flat_pattern);
  constexpr const shortcut& quick =
      shortcut_of<std::remove_cv_t<decltype(Rule.action)>, typename pattern_of<Rule>::bindings>;
  constexpr bool is_quick = quick.count > 0 && roots == nullptr && !Rule.applies_once;
  erased_rule<Domain> erased{Rule.name, flat_pattern,      run_action<graph<Domain>, Rule>,
                             roots,     Rule.applies_once, is_quick ? &quick : nullptr};
  if constexpr (roots != nullptr)
    erased.try_roots = rule_applier<Domain>::try_roots_with;
  if constexpr (roots != nullptr || may_match_read(*flat_pattern))
    erased.replace_jointly = rule_applier<Domain>::replace_jointly_with;
  return erased;
}

} // namespace detail
}
