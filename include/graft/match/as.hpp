// A name for a value that must also match a pattern.
#pragma once
#include <graft/match/capture.hpp>

namespace graft::inline v0 {

namespace detail {

inline bool match_as(search& s, const part& at, stored_value v) {
  return at.first_child()->matches(s, v) && bind_value(s, at, v);
}

template <class Capture, class Pattern> struct as_pattern : wrapper<Pattern> {
  using bindings = join<typename Capture::bindings, typename Pattern::bindings>;

  template <class Graph> static constexpr void describe(part* out) {
    as_pattern::template describe_as<Graph>({.word = "as",
                                             .role = part_role::wrapper,
                                             .matcher = match_as,
                                             .capture = name_of<Capture>},
                                            out);
  }
};

} // namespace detail

/// What `Pattern` matches, which the capture then also holds: `as(y, neg(x))`.
template <fixed_string Name, class Pattern>
constexpr detail::as_pattern<capture<Name>, Pattern> as(capture<Name>, Pattern) {
  return {};
}

}
