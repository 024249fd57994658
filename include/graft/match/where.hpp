// Conditions that a pattern cannot spell.
#pragma once
#include <graft/match/match.hpp>

namespace graft::inline v0 {

namespace detail {

template <fixed_string Name, class Test> struct named_guard {
  static constexpr std::string_view name = Name.view();

  /// So that one guard can call another.
  bool operator()(const auto& m) const {
    if constexpr (pattern<Test>) {
      return static_cast<bool>(Test::call(m));
    } else {
      static_assert(!std::is_void_v<decltype(Test{}(m))>,
                    "graft: the guard returns nothing; it needs a return statement");
      return static_cast<bool>(Test{}(m));
    }
  }
};

template <class Graph, class Bindings, class Guard>
bool run_guard(const search& s, stored_value v) {
  return Guard{}(match_view<const Graph, Bindings>(s.graph<Graph>(), s, v));
}

inline bool match_guarded(search& s, const part& at, stored_value v) {
  return at.first_child()->matches(s, v) &&
         (at.guard_holds(s, v) ? s.advance() : s.reject(at, v, "it does not hold"));
}

template <class Pattern, class Guard> struct where_pattern : wrapper<Pattern> {
  template <class Graph> static constexpr void describe(part* out) {
    where_pattern::template describe_as<Graph>({.word = "where",
                                                .role = part_role::wrapper,
                                                .matcher = match_guarded,
                                                .guard = Guard::name},
                                               out);
    if constexpr (!std::is_void_v<Graph>)
      out->guard_holds = run_guard<Graph, typename Pattern::bindings, Guard>;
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
