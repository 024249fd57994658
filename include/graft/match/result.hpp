// One of an operator's several results.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

template <std::uint32_t N, class Pattern> struct result_pattern : composite<Pattern> {
  static constexpr void describe(part* out) {
    result_pattern::describe_as({.word = "result", .role = part_role::wrapper, .result = N}, out);
  }

  static bool match(const auto& g, search& s, value v, int part) {
    return Pattern::match(g, s, value{v.node, 0}, part + 1) &&
           (v.index == N || s.reject(part, v, "it is another result"));
  }

  static value build(const auto& m) { return {detail::build<Pattern>(m).node, N}; }
};

} // namespace detail

/// An operator's pattern stands for its result 0, and this for result `N`. The root of a pattern is
/// a whole node, so it takes no `result`.
template <std::uint32_t N, class Pattern>
constexpr detail::result_pattern<N, Pattern> result(Pattern) {
  return {};
}

}
