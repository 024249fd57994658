// The one exception family, and a cheap way to word its messages.
#pragma once
#include <array>
#include <charconv>
#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>

namespace graft::inline v0 {

/// Whatever graft refuses. The message names the cause and the place.
struct error : std::runtime_error {
  using runtime_error::runtime_error;
};

namespace detail {

/// The shortest text that reads back as the same number, whatever the locale.
template <class Number> std::string number_text(Number number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

template <class Part> void append(std::string& text, const Part& part) {
  if constexpr (std::convertible_to<const Part&, std::string_view> || std::same_as<Part, char>)
    text += part;
  else if constexpr (std::same_as<Part, bool>)
    text += part ? "true" : "false";
  else if constexpr (std::is_arithmetic_v<Part>)
    text += number_text(part);
  else
    text += to_string(part);
}

/// Literals of every length share one instantiation.
template <class Part>
using message_part = std::conditional_t<std::is_array_v<Part>, const char*, const Part&>;

template <class... Parts> [[gnu::noinline]] std::string join_parts(Parts... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

template <class... Parts> [[noreturn, gnu::cold, gnu::noinline]] void raise(Parts... parts) {
  throw error(join_parts<Parts...>(parts...));
}

} // namespace detail

/// Joins strings, numbers and whatever has a `to_string` in its own namespace.
template <class... Parts> std::string message(const Parts&... parts) {
  return detail::join_parts<detail::message_part<Parts>...>(parts...);
}

/// Throws an `error` with `message(parts...)`.
template <class... Parts> [[noreturn]] void fail(const Parts&... parts) {
  detail::raise<detail::message_part<Parts>...>(parts...);
}

}
