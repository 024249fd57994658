// A name for a value that must also match a pattern.
#pragma once
#include <graft/match/capture.hpp>

namespace graft::inline v0 {

namespace detail {

template <class Capture, class Pattern> struct as_pattern : composite<Pattern> {
  using bindings = join<typename Capture::bindings, typename Pattern::bindings>;

  static constexpr void describe(part* out) {
    as_pattern::describe_as({.word = "as", .role = part_role::wrapper, .capture = Capture::name},
                            out);
  }

  static bool match(const auto& g, search& s, value v, int part) {
    return Pattern::match(g, s, v, part + 1) && bind_value(s, Capture::id, v, part);
  }
};

} // namespace detail

template <fixed_string Name, class Pattern>
constexpr detail::as_pattern<capture<Name>, Pattern> as(capture<Name>, Pattern) {
  return {};
}

}
