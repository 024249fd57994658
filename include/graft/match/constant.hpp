// A value that is known at compile time.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

/// Two nodes that hold one constant are the same to a pattern, though no `cse` has merged them.
inline bool holds_equal_constant(const search& s, const part& capture, stored_value v) {
  const captured* earlier = capture.role == part_role::leaf ? s.find(capture.capture.id) : nullptr;
  return earlier != nullptr && earlier->node != no_node && earlier->index == v.index &&
         s.links[earlier->node].op == s.links[v].op && s.links[v].kind == node_kind::pure;
}

inline bool match_constant(search& s, const part& at, stored_value v) {
  if (!v || !s.is_constant(v))
    return s.reject(at, v, "it is not a constant");
  s.advance();
  return holds_equal_constant(s, *at.first_child(), v) || at.first_child()->matches(s, v);
}

template <class Pattern> struct constant_pattern : wrapper<Pattern> {
  template <class Graph> static constexpr void describe(part* out) {
    constant_pattern::template describe_as<Graph>(
        {.word = "constant", .role = part_role::wrapper, .matcher = match_constant}, out);
  }
};

} // namespace detail

/// Its operator has the trait `constant_like`. After `constant(c)`, `m.data(c)` is what it holds.
/// Repeated, it takes an equal constant too.
template <class Pattern> constexpr detail::constant_pattern<Pattern> constant(Pattern) {
  return {};
}

}
