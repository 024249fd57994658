// A value that is known at compile time.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

inline bool match_constant(search& s, const part& at, stored_value v) {
  if (!v || !s.has_trait(v, constant_like::id))
    return s.reject(at, v, "it is not a constant");
  return s.advance() && at.first_child()->matches(s, v);
}

template <class Pattern> struct constant_pattern : wrapper<Pattern> {
  template <class Graph> static constexpr void describe(part* out) {
    constant_pattern::template describe_as<Graph>(
        {.word = "constant", .role = part_role::wrapper, .matcher = match_constant}, out);
  }
};

} // namespace detail

/// Its operator has the trait `constant_like`. After `constant(c)`, `m.data(c)` is what it holds.
template <class Pattern> constexpr detail::constant_pattern<Pattern> constant(Pattern) {
  return {};
}

}
