// A link in the documents leads to a file of the tree, and to a heading in that file.
#include "files.hpp"

#include <cctype>
#include <doctest/doctest.h>

namespace {

project::lines outside_code_blocks(const project::lines& document) {
  project::lines prose;
  bool in_block = false;
  for (const std::string& line : document)
    if (line.starts_with("```"))
      in_block = !in_block;
    else if (!in_block)
      prose.push_back(line);
  return prose;
}

/// What follows the `#` in a link to this line. Empty unless it is a heading.
std::string anchor_of(const std::string& line) {
  std::string anchor;
  if (line.starts_with('#'))
    for (const unsigned char letter : line.substr(line.find(' ') + 1))
      if (std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == ' ')
        anchor += letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
  return anchor;
}

/// The targets of a document's links, except those to other sites.
project::lines links_in(const project::lines& document) {
  project::lines targets;
  for (const std::string& line : outside_code_blocks(document))
    for (auto at = line.find("]("); at != std::string::npos; at = line.find("](", at + 1)) {
      const bool in_code = std::ranges::count(line.substr(0, at), '`') % 2 != 0;
      const std::string target = project::between(line.substr(at), "](", ")");
      if (!in_code && target.find("://") == std::string::npos)
        targets.push_back(target);
    }
  return targets;
}

bool leads_somewhere(const std::filesystem::path& document, const std::string& target) {
  const std::size_t mark = target.find('#');
  const auto file = mark == 0 ? document : document.parent_path() / target.substr(0, mark);
  if (mark == std::string::npos)
    return std::filesystem::exists(file);
  return std::ranges::any_of(
      outside_code_blocks(project::read_lines(file)),
      [&](const std::string& line) { return anchor_of(line) == target.substr(mark + 1); });
}

} // namespace

TEST_CASE("a link needs its file and its heading") {
  CHECK(links_in({"[a](b.md), `f[x](y)`, [`c`](#d)", "```", "[](auto m)", "```"}) ==
        project::lines{"b.md", "#d"});
  CHECK(anchor_of("## Is my `rule` right?") == "is-my-rule-right");
  CHECK(leads_somewhere("docs/rules.md", "../README.md#graft"));
  CHECK_FALSE(leads_somewhere("docs/rules.md", "README.md"));
  CHECK_FALSE(leads_somewhere("README.md", "#no-such-heading"));
}

TEST_CASE("the documents' links lead somewhere") {
  auto documents = project::files_under("docs", ".md");
  documents.emplace_back("README.md");
  for (const auto& document : documents)
    for (const std::string& target : links_in(project::read_lines(document))) {
      INFO(document.string(), " links to ", target);
      CHECK(leads_somewhere(document, target));
    }
}
