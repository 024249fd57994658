// One of an operator's several results.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

inline bool match_result(search& s, const part& at, stored_value v) {
  return at.first_child()->matches(s, value{v.node, 0}) &&
         (v.index == static_cast<std::uint32_t>(at.result) ||
          s.reject(at, v, "it is another result"));
}

template <std::uint32_t N, class Pattern> struct result_pattern : wrapper<Pattern> {
  template <class Graph> static constexpr void describe(part* out) {
    result_pattern::template describe_as<Graph>(
        {.word = "result", .role = part_role::wrapper, .matcher = match_result, .result = N}, out);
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
