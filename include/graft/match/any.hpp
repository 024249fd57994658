// The wildcard.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

struct any_pattern : composite<> {
  static constexpr void describe(part* out) { *out = {.word = "any"}; }
  static bool match(const auto&, search& s, value v, int part) {
    return s.require_present(part, v);
  }
};

} // namespace detail

/// Matches any value that is present, and captures nothing.
inline constexpr detail::any_pattern any;

}
