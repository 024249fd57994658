// The last write before a read, or before another write.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

inline bool match_after(search& s, const part& at, stored_value v) {
  if (!at.first_child()->matches(s, v) || !s.require_present(at, v))
    return false;
  if (!s.links[v].is_ordered())
    return s.reject(at, v, "it neither reads nor writes");
  const node_id write = s.links.memory_before(v);
  if (write == no_node)
    return s.reject(at, v, "no write comes before it");
  return at.first_child()->next()->matches(s, value{write, 0});
}

template <class Pattern, class Write> struct after_pattern : wrapper<Pattern, Write> {
  template <class Graph> static constexpr void describe(part* out) {
    after_pattern::template describe_as<Graph>(
        {.word = "after", .role = part_role::sequel, .matcher = match_after}, out);
  }
};

} // namespace detail

/// What `Pattern` matches, if the last operator before it that may write matches `Write`.
template <pattern Pattern, pattern Write>
constexpr detail::after_pattern<Pattern, Write> after(Pattern, Write) {
  return {};
}

}
