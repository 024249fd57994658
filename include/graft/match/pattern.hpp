// What a pattern is: an empty value whose type is the whole tree.
//
// Each combinator has
// - `parts` and `describe(part*)`, which give its outline;
// - `bindings`, the list of what it captures;
// - `match(graph, search, value, part)`, where `part` is its position in the whole outline;
// - `build(match)`, if it can also stand in a replacement.
#pragma once
#include <graft/match/detail/bindings.hpp>
#include <graft/match/detail/outline.hpp>
#include <graft/match/detail/search.hpp>

namespace graft::inline v0 {

template <class P>
concept pattern = requires {
  P::parts;
  typename P::bindings;
};

namespace detail {

/// The base of a combinator that holds other patterns.
template <class... Children> struct composite {
  static_assert((pattern<Children> && ...),
                "graft: an operand of a pattern must be a pattern, such as x or neg(x)");
  static constexpr int parts = (1 + ... + Children::parts);
  using bindings = join<typename Children::bindings...>;

  static constexpr void describe_as(part top, part* out) {
    top.size = parts;
    *out++ = top;
    ((Children::describe(out), out += Children::parts), ...);
  }
};

template <class Pattern> struct outline {
  static_assert(Pattern::parts <= largest_pattern, "graft: a pattern has at most 128 parts");
  part parts[Pattern::parts];

  constexpr outline() { Pattern::describe(parts); }
};

template <class Pattern> inline constexpr outline<Pattern> outline_of;

inline void append_values(values& all, value v) { all.push_back(v); }

inline void append_values(values& all, std::span<const value> more) {
  all.insert(all.end(), more.begin(), more.end());
}

template <class Pattern, class Match> auto build(const Match& m) {
  static_assert(
      requires { Pattern::build(m); },
      "graft: a replacement is made of operators and captures; this combinator only matches");
  return Pattern::build(m);
}

} // namespace detail

template <pattern Pattern> std::string to_text(Pattern) {
  return to_string(detail::outline_of<Pattern>.parts[0]);
}

}
