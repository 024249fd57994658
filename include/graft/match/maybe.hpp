// Optional operands.
#pragma once
#include <graft/match/capture.hpp>

namespace graft::inline v0 {

namespace detail {

struct absent_pattern : composite<> {
  static constexpr void describe(part* out) { *out = {.word = "absent"}; }

  static bool match(const auto&, search& s, value v, int part) {
    return !v || s.reject(part, v, "the operand is present");
  }

  static value build(const auto&) { return none; }
};

template <class Pattern> struct maybe_pattern : composite<Pattern> {
  using bindings = optionally<typename Pattern::bindings>;

  static constexpr void describe(part* out) {
    maybe_pattern::describe_as({.word = "maybe", .role = part_role::choice}, out);
  }

  static bool match(const auto& g, search& s, value v, int part) {
    if constexpr (is_capture<Pattern>)
      return bind_value(s, Pattern::id, v, part + 1);
    else
      return !v || Pattern::match(g, s, v, part + 1);
  }

  static value build(const auto& m)
    requires is_capture<Pattern>
  {
    return Pattern::build(m);
  }
};

} // namespace detail

/// Matches an optional operand that is left out.
inline constexpr detail::absent_pattern absent;

/// Matches an absent operand too. A value captured inside is then `none`, and an operator null.
template <class Pattern> constexpr detail::maybe_pattern<Pattern> maybe(Pattern) { return {}; }

}
