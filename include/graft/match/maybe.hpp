// Optional operands.
#pragma once
#include <graft/match/capture.hpp>

namespace graft::inline v0 {

namespace detail {

inline bool match_absent(search& s, const part& at, stored_value v) {
  return !v || s.reject(at, v, "the operand is present");
}

struct absent_pattern : composite<> {
  template <class Graph> static constexpr void describe(part* out) {
    *out = {.word = "absent", .matcher = match_absent};
  }

  static value build(const auto&) { return none; }
};

inline bool match_maybe(search& s, const part& at, stored_value v) {
  return !v || at.first_child()->matches(s, v);
}

/// The capture is bound to `none` too, so that it must be absent wherever it is repeated.
inline bool match_optional_capture(search& s, const part& at, stored_value v) {
  return bind_value(s, *at.first_child(), v);
}

template <class Pattern> struct maybe_pattern : wrapper<Pattern> {
  using bindings = optionally<typename Pattern::bindings>;

  template <class Graph> static constexpr void describe(part* out) {
    maybe_pattern::template describe_as<Graph>(
        {.word = "maybe",
         .role = part_role::choice,
         .matcher = is_capture<Pattern> ? match_optional_capture : match_maybe},
        out);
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
