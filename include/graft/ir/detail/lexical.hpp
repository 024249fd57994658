// The words and quoted strings of the text form.
#pragma once
#include <graft/support/escape.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace graft::inline v0::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '.';
}

/// Whether `text` can stand without quotes.
constexpr bool is_word(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) &&
         std::all_of(text.begin(), text.end(), is_word_character);
}

/// Escaped, so that a name cannot end a line or steer a terminal.
[[gnu::cold]] inline std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\')
      result += '\\';
    result += c;
  }
  return escaped(result += '"');
}

inline std::string quote_unless_word(std::string_view text) {
  return is_word(text) ? std::string(text) : quote(text);
}

}
