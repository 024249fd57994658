// Lists of types, and strings as template arguments.
#pragma once
#include <graft/support/version.hpp>

#include <cstddef>
#include <string_view>
#include <type_traits>

namespace graft::inline v0 {

/// A list of types, such as an operator's `traits` or a pass's `needs`. `+` joins two.
template <class... T> struct list {
  static constexpr std::size_t size = sizeof...(T);
  template <class U> static constexpr bool contains = (std::is_same_v<T, U> || ...);
  template <class... U> constexpr list<T..., U...> operator+(list<U...>) const { return {}; }
};

/// One `list` with the types of all the given ones, in order.
template <class... Lists> using join = decltype((list<>{} + ... + Lists{}));

/// A string literal as a template argument, such as the name in `pass<"dce">`.
template <std::size_t N> struct fixed_string {
  char text[N]{};

  constexpr fixed_string(const char (&from)[N]) {
    for (std::size_t i = 0; i < N; ++i)
      text[i] = from[i];
  }

  constexpr std::string_view view() const { return {text, N - 1}; }
};

namespace detail {
/// False, but only once the template around a `static_assert` is instantiated.
template <class...> inline constexpr bool never = false;

template <class T> inline constexpr bool is_list = false;
template <class... T> inline constexpr bool is_list<list<T...>> = true;
} // namespace detail

}
