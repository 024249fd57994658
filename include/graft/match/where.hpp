// Conditions that a pattern cannot spell.
#pragma once
#include <graft/match/match.hpp>

namespace graft::inline v0 {

namespace detail {

template <fixed_string Name, class Test> struct named_guard {
  static constexpr std::string_view name = Name.view();

  /// So that one guard can call another.
  bool operator()(const auto& m) const { return static_cast<bool>(Test{}(m)); }
};

template <class Pattern, class Guard> struct where_pattern : composite<Pattern> {
  static constexpr void describe(part* out) {
    where_pattern::describe_as({.word = "where", .role = part_role::wrapper, .guard = Guard::name},
                               out);
  }

  template <class Graph> static bool match(const Graph& g, search& s, value v, int part) {
    if (!Pattern::match(g, s, v, part + 1))
      return false;
    const match_view<const Graph, typename Pattern::bindings> m(g, s, v);
    return Guard{}(m) ? s.advance() : s.reject(part, v, "the guard does not hold");
  }
};

} // namespace detail

/// A test of a match. Its name says why the rule is sound, and is shown when the test fails.
template <fixed_string Name, class Test> constexpr detail::named_guard<Name, Test> guard(Test) {
  static_assert(std::is_empty_v<Test>, "graft: a guard is a lambda that captures nothing");
  return {};
}

/// The guards run in order, and see the captures inside `Pattern`.
template <class Pattern, class Guard, class... More>
constexpr auto where(Pattern guarded, Guard test, More... more) {
  if constexpr (!requires { Guard::name; })
    return where(guarded, guard<"a guard">(test), more...);
  else if constexpr (sizeof...(More) > 0)
    return where(detail::where_pattern<Pattern, Guard>{}, more...);
  else
    return detail::where_pattern<Pattern, Guard>{};
}

}
