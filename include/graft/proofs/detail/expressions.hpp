// Taking SMT-LIB text apart.
#pragma once
#include <graft/proofs/term.hpp>

#include <algorithm>

namespace graft::inline v0::detail::proving {

using term_list = std::vector<std::string>;

/// The expressions that stand side by side in `text`. Fails unless its brackets and quotes close.
inline std::vector<std::string_view> expressions_in(std::string_view text) {
  std::vector<std::string_view> found;
  const auto is_blank = [](char letter) { return letter == ' ' || (letter >= 9 && letter <= 13); };
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"' || letter == '|')
      i = text.find(letter, i + 1);
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (i == text.npos || depth < 0 || letter == ';') {
      depth = -1;
      break;
    }
    if (depth > 0)
      continue;
    if (is_blank(letter))
      start = i + 1;
    else if (letter == ')' || i + 1 == text.size() || is_blank(text[i + 1]) || text[i + 1] == '(') {
      found.push_back(text.substr(start, i + 1 - start));
      start = i + 1;
    }
  }
  if (depth != 0)
    fail("'", text, "' has a bracket or a quote without its partner, or a comment");
  return found;
}

/// The items of `(a b c)`, and none for what is no list.
inline std::vector<std::string_view> items_of(std::string_view list) {
  return expressions_in(list.starts_with('(') ? list.substr(1, list.size() - 2) : "");
}

/// Each after a space.
inline std::string spaced(const term_list& all) {
  std::string text;
  for (const std::string& term : all)
    (text += ' ') += term;
  return text;
}

inline std::string any_holds(const term_list& conditions) {
  return conditions.size() > 1 ? "(or" + spaced(conditions) + ")"
         : conditions.empty()  ? "false"
                               : conditions[0];
}

}
