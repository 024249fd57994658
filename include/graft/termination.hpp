// Shows at build time that a pass of rules ends on every graph.
#pragma once
#include <graft/termination/detail/judge.hpp>

namespace graft::inline v0 {

/// Whether the pass can be shown to end, as a value that does not fail the build. For a
/// `rewrite_pass`, `cse`, `dce`, or a `pipeline` or `fixpoint` of those. It takes on trust that the
/// domain's `constant` adds one node, whose operator is `constant_like`.
template <class Pass>
inline constexpr termination_verdict termination_of = [] {
  static_assert(
      !detail::is_rule<Pass>,
      "graft: termination is asked of a pass; put a rule in rewrite_pass<name, rules...>");
  return detail::ordering::judge<Pass>();
}();

namespace detail {

template <bool Holds, fixed_string... Culprits> inline constexpr bool blames = Holds;

/// C++20 cannot put a name in the sentence, so the compiler shows it as an argument of these.
template <termination_verdict::kind Finding, fixed_string... Culprits>
struct might_not_end : std::true_type {
  static_assert(!blames < Finding == termination_verdict::might_loop, Culprits... >,
                "graft: the pass might not end, since no order was found in which the rules named "
                "here go down; make each rule move one way, or move one to another pass");
  static_assert(!blames < Finding == termination_verdict::opaque_rule, Culprits... >,
                "graft: the pass might not end, since the result of the rule named here is not a "
                "tree; write it with operators, captures and computed constants");
  static_assert(!blames < Finding == termination_verdict::opaque_pass, Culprits... >,
                "graft: the pass named here might not end, since it has a run of its own; ask "
                "about passes of rules, cse and dce");
  static_assert(!blames < Finding == termination_verdict::too_many_cases, Culprits... >,
                "graft: the pass might not end, and with the rule named here it has too many cases "
                "to go through; use fewer alternatives, or split the pass");
};

template <class Pass, std::size_t I> constexpr auto culprit_name() {
  constexpr termination_verdict verdict = termination_of<Pass>;
  constexpr std::string_view name = verdict.rule_count > 0 ? verdict.rule_names[I] : verdict.pass;
  char text[name.size() + 1]{};
  name.copy(text, name.size());
  return fixed_string(text);
}

template <class Pass, std::size_t... I>
might_not_end<termination_of<Pass>.finding, culprit_name<Pass, I>()...>
    report_on(std::index_sequence<I...>);

} // namespace detail

/// For `static_assert(terminates<my_pass>)`. It is true, or else fails the build and names the
/// rules to blame.
template <class Pass>
inline constexpr bool terminates = decltype(detail::report_on<Pass>(
    std::make_index_sequence<std::max<std::size_t>(termination_of<Pass>.rule_count, 1)>{}))::value;

}
