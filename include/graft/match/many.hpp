// A run of operands.
#pragma once
#include <graft/match/capture.hpp>

namespace graft::inline v0 {

namespace detail {

inline value operand_in(const search& s, const captured& run, std::uint32_t i) {
  return s.links.operand(run.node, run.index + i);
}

inline bool bind_run(search& s, std::uint64_t name, captured run, int part) {
  const captured* earlier = s.find(name);
  if (earlier == nullptr) {
    s.bind(name, run);
    return true;
  }
  bool same = earlier->count == run.count;
  for (std::uint32_t i = 0; same && i < run.count; ++i)
    same = operand_in(s, *earlier, i) == operand_in(s, run, i);
  return same || s.reject(part, value{run.node, 0}, "the capture already holds other values");
}

/// `Each` is one pattern, or none.
template <class Capture, class... Each> struct many_pattern : composite<Each...> {
  static constexpr bool spreads = true;
  using bindings = join<list<bound<Capture, many_values>>, optionally<typename Each::bindings>...>;

  static constexpr void describe(part* out) {
    many_pattern::describe_as({.word = "many", .role = part_role::spread, .capture = Capture::name},
                              out);
  }

  template <class Graph> static bool match(const Graph&, search&, value, int) {
    static_assert(never<Graph>, "graft: many() stands only among an operator's operands");
    return false;
  }

  static bool match_run([[maybe_unused]] const auto& g, search& s, captured run, int part) {
    return (match_each<Each>(g, s, run, part + 1) && ...) && bind_run(s, Capture::id, run, part);
  }

  static values build(const auto& m)
    requires(sizeof...(Each) == 0)
  {
    return m[Capture{}];
  }

private:
  /// The first operand binds the captures. The others only have to agree, in whichever way.
  template <class Pattern>
  static bool match_each(const auto& g, search& s, const captured& run, int part) {
    for (std::uint32_t i = 0; i < run.count; ++i) {
      const auto attempt = [&] { return Pattern::match(g, s, operand_in(s, run, i), part); };
      if (!(i == 0 ? attempt() : s.holds_somehow(attempt)))
        return false;
    }
    return true;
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
