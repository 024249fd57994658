// Refusing, and a cheap way to word the messages.
#pragma once
#include <graft/support/failure.hpp>

#include <array>
#include <charconv>
#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

namespace graft::inline v0 {

namespace detail {

/// Tells a reader of a longer text where in that the fault lies.
struct syntax_error : error {
  syntax_error(const std::string& text, std::string_view rest, std::string_view missing)
      : error(text), where(rest.data()), wanted(missing) {}

  const char* where;
  std::string_view wanted;
};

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

/// With the parts' types erased, every message shares one function, which keeps builds short.
struct message_part {
  const void* object;
  void (*append_to)(std::string&, const void*);

  message_part(const char* literal) : object(literal), append_to(append_literal) {}

  template <class Part>
  message_part(const Part& part)
      : object(static_cast<const void*>(&part)), append_to(append_object<Part>) {}

  static void append_literal(std::string& text, const void* literal) {
    text += static_cast<const char*>(literal);
  }

  template <class Part> static void append_object(std::string& text, const void* part) {
    append(text, *static_cast<const Part*>(part));
  }
};

[[gnu::noinline]] inline std::string join_parts(std::initializer_list<message_part> parts) {
  std::string text;
  for (const message_part& part : parts)
    part.append_to(text, part.object);
  return text;
}

[[noreturn, gnu::cold, gnu::noinline]] inline void
raise(std::initializer_list<message_part> parts) {
  raise_error(error(join_parts(parts)));
}

} // namespace detail

/// Joins strings, numbers and whatever has a `to_string` in its own namespace.
template <class... Parts> std::string message(const Parts&... parts) {
  return detail::join_parts({detail::message_part(parts)...});
}

/// Throws an `error` with `message(parts...)`.
template <class... Parts> [[noreturn]] void fail(const Parts&... parts) {
  detail::raise({detail::message_part(parts)...});
}

}
