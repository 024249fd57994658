// The tokenizer that hand-written parsers share.
#pragma once
#include <graft/support/from_chars.hpp>

#include <string_view>

namespace graft::inline v0::detail {

/// A position in a text that outlives it. Nothing throws, and nothing moves past the end.
class text_cursor {
public:
  explicit text_cursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool starts_with(std::string_view token) const { return rest_.starts_with(token); }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_while(std::string_view set) { return take(rest_.find_first_not_of(set)); }
  std::string_view take_until(std::string_view set) { return take(rest_.find_first_of(set)); }

  /// Skips spaces and tabs, and returns the rest.
  std::string_view peek() {
    take_while(" \t");
    return rest_;
  }

  /// Takes `token` if it comes next, after any spaces.
  bool accept(std::string_view token) {
    return peek().starts_with(token) && !take(token.size()).empty();
  }

  /// Takes a number as `std::from_chars` does, and stays in place if that fails.
  template <class Number> std::errc read(Number& number) {
    const auto [end, problem] =
        detail::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    take(problem == std::errc() ? static_cast<std::size_t>(end - rest_.data()) : 0);
    return problem;
  }

private:
  std::string_view rest_;
};

}
