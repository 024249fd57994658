// Reads before-and-after examples from Markdown.
//
// An example is a `diff` block under a heading that names a pass. A line that starts with `-` is
// there only before the pass, and one with `+` only after it. One with `!` is part of the message
// with which the pass refuses.
#pragma once
#include <graft/support/error.hpp>

#include <project/files.hpp>

namespace pass_checks {

struct example {
  std::string place;
  std::string pass;
  std::string before = {};
  std::string after = {};
  std::string refusal = {};

  void add_line(const std::string& line) {
    const char mark = line.empty() ? ' ' : line.front();
    const std::string text = line.empty() ? "" : line.substr(1);
    if (mark == '!')
      refusal = text.substr(1);
    if (mark == ' ' || mark == '-')
      before += text + '\n';
    if (mark == ' ' || mark == '+')
      after += text + '\n';
  }
};

inline std::vector<example> examples_in(const std::filesystem::path& file) {
  const project::lines lines = project::read_lines(file);
  std::vector<example> found;
  std::string heading;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].starts_with('#'))
      heading = lines[i].substr(lines[i].find(' ') + 1);
    if (lines[i] != "```diff")
      continue;
    found.push_back({graft::message(file.string(), ":", i + 1), heading});
    while (lines.at(++i) != "```")
      found.back().add_line(lines[i]);
  }
  return found;
}

/// The names and the texts of the modules in a file, in which `// case: NAME` starts each.
inline std::vector<std::pair<std::string, std::string>>
cases_in(const std::filesystem::path& file) {
  constexpr std::string_view mark = "// case: ";
  std::vector<std::pair<std::string, std::string>> cases;
  for (const std::string& line : project::read_lines(file))
    if (line.starts_with(mark))
      cases.emplace_back(line.substr(mark.size()), "");
    else if (!cases.empty())
      cases.back().second += line + '\n';
  if (cases.empty())
    graft::fail(file.string(), " has no cases");
  return cases;
}

} // namespace pass_checks
