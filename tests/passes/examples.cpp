// Runs the before-and-after examples in docs/passes.md and tests/passes/examples/.
//
// An example is a `diff` block under a heading that names a pass. A line that starts with `-` is
// there only before the pass, and one with `+` only after it. One with `!` is part of the message
// with which the pass refuses.
#include "checks.hpp"

#include <project/files.hpp>

namespace {

using namespace pass_checks;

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

std::vector<example> examples_in(const std::filesystem::path& file) {
  const project::lines lines = project::read_lines(file);
  std::vector<example> found;
  std::string heading;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].starts_with('#'))
      heading = lines[i].substr(lines[i].find(' ') + 1);
    if (lines[i] != "```diff")
      continue;
    found.push_back({message(file.string(), ":", i + 1), heading});
    while (lines.at(++i) != "```")
      found.back().add_line(lines[i]);
  }
  return found;
}

void check_example(const example& e) {
  tensor_module m = parse_module(e.before);
  if (!e.refusal.empty()) {
    CHECK_THROWS_WITH_AS(run_named(e.pass, m), doctest::Contains(e.refusal.c_str()), error);
    return;
  }
  const std::string got = text_of(checked_run(e.pass, m));
  CHECK(got == text_of(parse_module(e.after)));
}

void check_examples_in(const std::filesystem::path& file) {
  const std::vector<example> examples = examples_in(file);
  CHECK_FALSE(examples.empty());
  for (const example& e : examples) {
    INFO(e.place);
    CHECK_NOTHROW(check_example(e));
  }
}

} // namespace

TEST_CASE("each pass turns its examples into what they say") {
  for (const auto& file : project::files_under("tests/passes/examples", ".md"))
    check_examples_in(file);
}

TEST_CASE("the manual's examples are true") { check_examples_in("docs/passes.md"); }

TEST_CASE("the manual shows a change by each pass") {
  const std::vector<example> examples = examples_in("docs/passes.md");
  for (const pass_description& pass : all_passes().passes()) {
    INFO(std::string(pass.name));
    CHECK(std::ranges::any_of(
        examples, [&](const example& e) { return e.pass == pass.name && e.before != e.after; }));
  }
}
