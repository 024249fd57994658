// A value that is known at compile time.
#pragma once
#include <graft/ir/operator.hpp>
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Pattern> struct constant_pattern : composite<Pattern> {
  static constexpr void describe(part* out) {
    constant_pattern::describe_as({.word = "constant", .role = part_role::wrapper}, out);
  }

  static bool match(const auto& g, search& s, value v, int part) {
    if (!v || !g.op(v).has(constant_like::id))
      return s.reject(part, v, "it is not a constant");
    return s.advance() && Pattern::match(g, s, v, part + 1);
  }
};

} // namespace detail

/// Its operator has the trait `constant_like`. After `constant(c)`, `m.data(c)` is what it holds.
template <class Pattern> constexpr detail::constant_pattern<Pattern> constant(Pattern) {
  return {};
}

}
