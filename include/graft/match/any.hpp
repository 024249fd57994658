// The wildcard.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

inline bool match_any(search& s, const part& at, stored_value v) {
  return s.require_present(at, v);
}

struct any_pattern : composite<> {
  template <class Graph> static constexpr void describe(part* out) {
    *out = {.word = "any", .matcher = match_any};
  }
};

} // namespace detail

/// Matches any value that is present, and captures nothing.
inline constexpr detail::any_pattern any;

}
