// A node that nothing else reads.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

inline bool match_only_use(search& s, const part& at, stored_value v) {
  return at.first_child()->matches(s, v) &&
         (!v || s.links[v].uses == 1 || s.reject(at, v, "it has other uses"));
}

template <class Pattern> struct only_use_pattern : wrapper<Pattern> {
  template <class Graph> static constexpr void describe(part* out) {
    only_use_pattern::template describe_as<Graph>(
        {.word = "only_use", .role = part_role::wrapper, .matcher = match_only_use}, out);
  }
};

} // namespace detail

/// The node has one use, over all its results, so it dies with its user. An output is a use.
template <class Pattern> constexpr detail::only_use_pattern<Pattern> only_use(Pattern) {
  return {};
}

}
