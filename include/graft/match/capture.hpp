// Names for what a pattern matches.
#pragma once
#include <graft/match/pattern.hpp>

namespace graft::inline v0 {

namespace detail {

inline bool bind_value(search& s, std::uint64_t name, value v, int part) {
  if (const captured* earlier = s.find(name))
    return earlier->single() == v || s.reject(part, v, "the capture already holds another value");
  s.bind(name, {v.node, v.index, 1});
  return true;
}

} // namespace detail

/// Matches any value that is present. Wherever it is repeated, it must be the same value.
template <fixed_string Name> struct capture {
  static constexpr std::string_view name = Name.view();
  static constexpr std::uint64_t id = hash_text(name);
  static constexpr int parts = 1;
  using bindings = list<detail::bound<capture, detail::one_value>>;

  static constexpr void describe(detail::part* out) { *out = {.word = name}; }

  static bool match(const auto&, detail::search& s, value v, int part) {
    return s.require_present(part, v) && detail::bind_value(s, id, v, part);
  }

  static auto build(const auto& m) { return m[capture{}]; }
};

namespace detail {
template <class T> inline constexpr bool is_capture = false;
template <fixed_string Name> inline constexpr bool is_capture<capture<Name>> = true;
} // namespace detail

/// Common names, for `using namespace`.
namespace captures {
inline constexpr capture<"x"> x;
inline constexpr capture<"y"> y;
inline constexpr capture<"z"> z;
inline constexpr capture<"w"> w;
inline constexpr capture<"xs"> xs;
inline constexpr capture<"ys"> ys;
inline constexpr capture<"inner"> inner;
inline constexpr capture<"outer"> outer;
} // namespace captures

}
