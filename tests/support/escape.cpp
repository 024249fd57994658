#include <graft/support/escape.hpp>

#include <doctest/doctest.h>

TEST_CASE("text in any script is shown as it is") {
  const std::string text = "a\\b \xc3\xa9 \xe5\x90\x8d \xf0\x9f\x98\x80";
  CHECK(graft::escaped(text) == text);
  CHECK(graft::escaped("a\n\tb", "\n") == "a\n\\x09b");
}

TEST_CASE("what could steer a terminal, or is not UTF-8, is escaped") {
  const std::pair<std::string_view, std::string> cases[] = {
      {"\x1b[2J\r\n\x7f", R"(\x1b[2J\x0d\x0a\x7f)"},
      {std::string_view("\0", 1), R"(\x00)"},
      {"\xc2\x9b", R"(\xc2\x9b)"},                 // The one-character form of ESC [.
      {"\xe2\x80\xa8", R"(\xe2\x80\xa8)"},         // A line separator.
      {"\x9b", R"(\x9b)"},                         // No first byte.
      {"\xe5\x90", R"(\xe5\x90)"},                 // Cut short.
      {"\xe5\"z", R"(\xe5"z)"},                    // It does not swallow what follows.
      {"\xc0\xa2", R"(\xc0\xa2)"},                 // A quotation mark in too many bytes.
      {"\xed\xa0\x80", R"(\xed\xa0\x80)"},         // A surrogate.
      {"\xf7\xbf\xbf\xbf", R"(\xf7\xbf\xbf\xbf)"}, // Beyond Unicode.
  };
  for (const auto& entry : cases)
    CHECK(graft::escaped(entry.first) == entry.second);
}
