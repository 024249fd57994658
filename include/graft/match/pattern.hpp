// What a pattern is: an empty value whose type is the whole tree. Misuse fails the build.
//
// Each combinator has
// - `parts` and `describe<Graph>(part*)`, which flatten it and give the function that matches;
// - `bindings`, the list of what it captures;
// - `build(match)`, if it can also stand in a replacement.
#pragma once
#include <graft/match/detail/bindings.hpp>
#include <graft/match/detail/flat_pattern.hpp>
#include <graft/match/detail/search.hpp>

namespace graft::inline v0 {

/// A capture, an operator's word applied to patterns, or a combinator such as `one_of` or `where`.
template <class P>
concept pattern = requires {
  P::parts;
  typename P::bindings;
};

namespace detail {

/// Whether the pattern stands for any number of operands.
template <class Pattern>
concept spreading = requires { Pattern::spreads; };

/// Fills in what `top` says of the children that follow it.
constexpr void count_children(part* top, int parts) {
  top->size = static_cast<std::uint8_t>(parts);
  for (const part* child = top->first_child(); child != top->next(); child = child->next()) {
    ++(child->role == part_role::spread ? top->spreads : top->singles);
    top->leading_singles = top->spreads == 0 ? top->singles : top->leading_singles;
  }
}

/// The base of a combinator that holds other patterns.
template <class... Children> struct composite {
  static_assert((pattern<Children> && ...),
                "graft: an operand of a pattern must be a pattern, such as x, neg(x) or lit<0>");
  static constexpr int parts = (1 + ... + Children::parts);
  using bindings = join<typename Children::bindings...>;

  template <class Graph> static constexpr void describe_as(const part& top, part* out) {
    *out = top;
    [[maybe_unused]] part* child = out + 1;
    ((Children::template describe<Graph>(child), child += Children::parts), ...);
    count_children(out, parts);
  }
};

/// The base of a combinator whose children are not operands.
template <class... Children> struct wrapper : composite<Children...> {
  static_assert(!(spreading<Children> || ...),
                "graft: many() stands only among an operator's operands");
};

/// Whether nothing has several roots, unless that is the whole pattern.
constexpr bool has_roots_on_top(const part* top) {
  for (const part* inner = top; inner != top->next(); ++inner)
    if (inner->role == part_role::roots && inner != several_roots_of(top))
      return false;
  return true;
}

template <class Pattern, class Graph> struct flat_pattern {
  static_assert(Pattern::parts <= largest_pattern, "graft: a pattern has at most 128 parts");
  static_assert(keeps_runs_apart(typename Pattern::bindings{}),
                "graft: a capture in many() cannot also stand for one value");
  part parts[Pattern::parts];

  constexpr flat_pattern() { Pattern::template describe<Graph>(parts); }
};

/// With void for `Graph`, it can be printed but not matched.
template <class Pattern, class Graph> inline constexpr flat_pattern<Pattern, Graph> flat_pattern_of;

[[gnu::noinline]] inline void append_values(values& all, value v) { all.push_back(v); }

inline void append_values(values& all, std::span<const value> more) {
  for (const value v : more)
    append_values(all, v);
}

/// The matcher of a part that has a `test`, and perhaps a child that matches the same value.
inline bool match_tested(search& s, const part& at, stored_value v) {
  if (at.size > 1 && !at.first_child()->matches(s, v))
    return false;
  if (!s.require_present(at, v))
    return false;
  return at.test->ask(s, v) == at.test->wanted ? s.advance() : s.reject(at, v, at.test->reason);
}

/// The base of what stands only in a replacement.
template <class... Children> struct maker : composite<Children...> {
  template <class Graph> static constexpr void describe(part* out) {
    static_assert(std::is_void_v<Graph>, "graft: this stands only in a replacement");
    maker::template describe_as<Graph>({.word = "computed", .role = part_role::node}, out);
  }
};

template <class Pattern, class Match> auto build(const Match& m) {
  static_assert(
      requires { Pattern::build(m); },
      "graft: a replacement is made of operators and captures; this combinator only matches");
  return Pattern::build(m);
}

} // namespace detail

/// The pattern as one line of text, as explanations show it.
template <pattern Pattern> std::string to_text(Pattern) {
  return to_string(detail::flat_pattern_of<Pattern, void>.parts[0]);
}

}
