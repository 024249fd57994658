// A node that nothing else reads.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Pattern> struct only_use_pattern : composite<Pattern> {
  static constexpr void describe(part* out) {
    only_use_pattern::describe_as({.word = "only_use", .role = part_role::wrapper}, out);
  }

  static bool match(const auto& g, search& s, value v, int part) {
    return Pattern::match(g, s, v, part + 1) &&
           (!v || s.links[v].uses == 1 || s.reject(part, v, "it has other uses"));
  }
};

} // namespace detail

/// The node has one use, over all its results, so it dies with its user. An output is a use.
template <class Pattern> constexpr detail::only_use_pattern<Pattern> only_use(Pattern) {
  return {};
}

}
