// Runs the before-and-after examples in docs/passes.md and tests/passes/examples/.
#include "examples.hpp"
#include "checks.hpp"

namespace {

using namespace pass_checks;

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
