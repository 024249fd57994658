// Showing text that came from a file.
#pragma once
#include <graft/support/version.hpp>

#include <array>
#include <bit>
#include <string>
#include <string_view>

namespace graft::inline v0 {

namespace detail {

inline constexpr std::string_view hex_digits = "0123456789abcdef";

/// Whether a byte of UTF-8 is not the first of its character.
constexpr bool continues_character(char c) {
  return (static_cast<unsigned char>(c) & 0xc0) == 0x80;
}

/// Control characters, line separators, overrides of the writing direction, and what XML forbids.
constexpr bool is_hidden_character(char32_t code) {
  const auto within = [code](char32_t low, char32_t high) { return low <= code && code <= high; };
  return code < 0x20 || within(0x7f, 0x9f) || within(0x2028, 0x202e) || within(0x2066, 0x2069) ||
         within(0xd800, 0xdfff) || within(0xfffe, 0xffff) || code > 0x10ffff;
}

/// The bytes of the first character of `text`, or 0 if it is hidden or not UTF-8.
constexpr std::size_t visible_length(std::string_view text) {
  constexpr std::array<char32_t, 5> least_code{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0)
    return is_hidden_character(lead) ? 0 : 1;
  if (length == 1 || length >= least_code.size() || length > text.size())
    return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if (!continues_character(c))
      return 0;
    code = code << 6 | (static_cast<unsigned char>(c) & 0x3fU);
  }
  return code < least_code[length] || is_hidden_character(code) ? 0 : length;
}

} // namespace detail

/// `text` with `\x1b` and the like for each byte that could end a line, steer a terminal or break
/// UTF-8, apart from those in `kept`.
[[gnu::cold]] inline std::string escaped(std::string_view text, std::string_view kept = {}) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length =
        kept.find(text.front()) != std::string_view::npos ? 1 : detail::visible_length(text);
    const auto code = static_cast<unsigned char>(text.front());
    if (length == 0)
      result.append({'\\', 'x', detail::hex_digits[code >> 4], detail::hex_digits[code & 15]});
    result += text.substr(0, length);
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

}
