// C++ in the documents is quoted from files that are compiled. Such a block follows the line
// `<!-- from PATH -->`; it may be indented less than its source, and `// ...` stands for a gap.
#include "files.hpp"

#include <doctest/doctest.h>

namespace {

struct quotation {
  std::size_t line_number;
  std::string source;
  project::lines text;
};

/// The blocks that are C++ or that name a source.
std::vector<quotation> quotations_in(const project::lines& document) {
  std::vector<quotation> found;
  for (std::size_t i = 0; i < document.size(); ++i) {
    if (!document[i].starts_with("```"))
      continue;
    const bool is_code = document[i] == "```cpp" || document[i] == "```c++";
    quotation block{i + 1, i ? project::between(document[i - 1], "<!-- from ", " -->") : "", {}};
    while (++i < document.size() && document[i] != "```")
      block.text.push_back(document[i]);
    if (is_code || !block.source.empty())
      found.push_back(block);
  }
  return found;
}

project::lines without_indentation(project::lines text) {
  for (std::string& line : text)
    line.erase(0, line.find_first_not_of(' '));
  return text;
}

bool is_excerpt(const project::lines& quoted, const project::lines& source) {
  const project::lines pieces = without_indentation(quoted), whole = without_indentation(source);
  auto position = whole.begin();
  for (auto piece = pieces.begin(); piece != pieces.end();) {
    const auto gap = std::find(piece, pieces.end(), "// ...");
    position = std::search(position, whole.end(), piece, gap);
    if (position == whole.end() && piece != gap)
      return false;
    position += gap - piece;
    piece = gap == pieces.end() ? gap : gap + 1;
  }
  return true;
}

} // namespace

TEST_CASE("an excerpt keeps its source's lines, in order") {
  const project::lines source{"int f() {", "  a();", "  b();", "  c();", "}"};
  CHECK(is_excerpt({"a();", "b();"}, source));
  CHECK(is_excerpt({"int f() {", "  // ...", "}"}, source));
  CHECK_FALSE(is_excerpt({"a();", "c();"}, source));
  CHECK_FALSE(is_excerpt({"c();", "// ...", "a();"}, source));
  CHECK_FALSE(is_excerpt({"a();"}, {}));
}

TEST_CASE("the documents quote their code from the sources") {
  auto documents = project::files_under("docs", ".md");
  documents.emplace_back("README.md");
  for (const auto& document : documents)
    for (const quotation& block : quotations_in(project::read_lines(document))) {
      INFO(document.string(), ":", block.line_number, " must equal its <!-- from PATH -->");
      CHECK(is_excerpt(block.text, project::read_lines(block.source)));
    }
}
