// A run of operands.
#pragma once
#include <graft/match/capture.hpp>

namespace graft::inline v0 {

namespace detail {

inline value operand_in(const search& s, const captured& run, std::uint32_t i) {
  return s.links.operand(run.node, run.index + i);
}

inline bool bind_run(search& s, const part& at, captured run) {
  const captured* earlier = s.find(at.capture.id);
  if (earlier == nullptr) {
    s.bind(at.capture.id, run);
    return true;
  }
  bool same = earlier->count == run.count;
  for (std::uint32_t i = 0; same && i < run.count; ++i)
    same = operand_in(s, *earlier, i) == operand_in(s, run, i);
  return same || s.reject(at, value{run.node, 0}, "the capture already holds other values");
}

/// The first operand binds the captures. The others only have to agree, in whichever way.
inline bool match_many(search& s, const part& at, captured run) {
  node_id read = no_node;
  const auto note_read = [&] { read = s.first_read(); };
  for (std::uint32_t i = 0; at.singles > 0 && i < run.count; ++i) {
    const value v = operand_in(s, run, i);
    if (!(i == 0 ? at.first_child()->matches(s, v)
                 : s.matches_somehow(*at.first_child(), v, note_read)))
      return false;
    if (read != no_node)
      s.sees_one_memory(read); // It has passed; this keeps it for the operands to come.
  }
  return bind_run(s, at, run);
}

/// `Each` is one pattern, or none.
template <class Capture, class... Each> struct many_pattern : wrapper<Each...> {
  static constexpr bool spreads = true;
  using bindings = join<list<bound<Capture, many_values>>, optionally<typename Each::bindings>...>;

  template <class Graph> static constexpr void describe(part* out) {
    many_pattern::template describe_as<Graph>({.word = "many",
                                               .role = part_role::spread,
                                               .run_matcher = match_many,
                                               .capture = name_of<Capture>},
                                              out);
  }

  static values build(const auto& m)
    requires(sizeof...(Each) == 0)
  {
    return m[Capture{}];
  }
};

} // namespace detail

/// Captures any number of neighbouring operands, absent ones included. With two in one operator,
/// every split is tried.
template <fixed_string Name> constexpr detail::many_pattern<capture<Name>> many(capture<Name>) {
  return {};
}

/// Each operand must match `Pattern`, and a capture in it must be the same for all.
template <fixed_string Name, class Pattern>
constexpr detail::many_pattern<capture<Name>, Pattern> many(capture<Name>, Pattern) {
  return {};
}

}
