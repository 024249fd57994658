// The account of the rules that graft ships. The suites that it names do the checking.
#include <shipped_rules.hpp>

namespace shipped {

TEST_CASE("each rule in the sources has a suite, and each that the manual lists exists") {
  const std::vector<rule_source> rules = all_rules();
  for (const rule_source& rule : rules)
    CHECK_MESSAGE(!suite_of(rule).empty(), "no suite checks ", rule.name, " of ", rule.file);
  for (const std::set<std::string>& listed : {unchecked(), checked_on_plain_inputs()})
    for (const std::string& name : listed)
      CHECK_MESSAGE(std::ranges::count(rules, name, &rule_source::name) == 1, name);
}

TEST_CASE("a shipped rule must pass or be excused, and not both") {
  const auto faults = [](const std::string& tried, std::size_t runs,
                         const std::set<std::string>& excused) {
    graft::rule_report report;
    report.rule = tried;
    report.runs = runs;
    return faults_of("midend", {report}, {{"include/graft/calls/new.hpp", "fresh"}}, excused)
        .size();
  };
  CHECK(faults("fresh", 1, {}) == 0);
  CHECK(faults("fresh", 0, {"fresh"}) == 0);
  CHECK(faults("fresh", 0, {}) == 1);
  CHECK(faults("fresh", 1, {"fresh"}) == 1);
  CHECK(faults("unheard-of", 1, {"fresh"}) == 1);
}

} // namespace shipped
