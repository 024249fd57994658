// Names for what a pattern matches.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

/// It may be `none`.
inline bool bind_value(search& s, const part& at, stored_value v) {
  if (const captured* earlier = s.find(at.capture.id))
    return value(earlier->single()) == v ||
           s.reject(at, v, "the capture already holds another value");
  s.bind(at.capture.id, {v.node, v.index, 1});
  return true;
}

inline bool match_capture(search& s, const part& at, stored_value v) {
  return s.require_present(at, v) && bind_value(s, at, v);
}

} // namespace detail

/// Matches any value that is present. Wherever it is repeated, it must be the same value.
template <fixed_string Name> struct capture {
  static constexpr std::string_view name = Name.view();
  static constexpr std::uint64_t id = hash_text(name);
  static constexpr int parts = 1;
  using bindings = list<detail::bound<capture, detail::one_value>>;

  template <class Graph> static constexpr void describe(detail::part* out) {
    *out = {.word = name, .matcher = detail::match_capture, .capture = {name, id}};
  }

  static auto build(const auto& m) { return m[capture{}]; }
};

namespace detail {
template <class T> inline constexpr bool is_capture = false;
template <fixed_string Name> inline constexpr bool is_capture<capture<Name>> = true;
} // namespace detail

/// Common names, for `using namespace`.
namespace captures {
/// Ready-made captures. A name means nothing to the matcher: by habit `xs` and `ys` are for `many`,
/// and `inner` and `outer` for operators.
/// @{
inline constexpr capture<"x"> x;
inline constexpr capture<"y"> y;
inline constexpr capture<"z"> z;
inline constexpr capture<"w"> w;
inline constexpr capture<"xs"> xs;
inline constexpr capture<"ys"> ys;
inline constexpr capture<"inner"> inner;
inline constexpr capture<"outer"> outer;
/// @}
} // namespace captures

}
