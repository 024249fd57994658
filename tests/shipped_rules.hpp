// Holds each rule in the sources to one of two states: a suite checks it, or docs/checking.md says
// why none can.
#pragma once
#include "project/files.hpp"

#include <graft/debugging.hpp>

#include <doctest/doctest.h>

namespace shipped {

struct rule_source {
  std::string file;
  std::string name;
};

/// The suite that checks the rules in the files whose path starts so. The first entry that fits
/// counts. The mid-end and the logic optimiser audit their own pipelines.
inline constexpr std::pair<std::string_view, std::string_view> suites[]{
    {"include/graft/calls/", "midend"},
    {"include/graft/pipeline/", "midend"},
    {"include/graft/passes/decompose/", "circle"},
    {"include/graft/passes/detail/sinking.hpp", "circle"},
    {"include/graft/passes/remove_empty.hpp", "circle"},
    {"include/graft/passes/skip_bfloat16_rounding.hpp", "circle"},
    {"include/graft/passes/widen_floats.hpp", "circle"},
    {"include/graft/passes/", "passes"},
    {"include/graft/circle/", "circle"},
    {"include/graft/vulkan/", "vulkan"},
    {"examples/", "examples"}};

/// Empty if there is none.
inline std::string_view suite_of(const rule_source& rule) {
  for (const auto& [start, suite] : suites)
    if (rule.file.starts_with(start))
      return suite;
  return {};
}

/// The name in `constexpr rule r{"name"`, or in `constexpr auto r = make("the-name"`. It is empty
/// for any other declaration.
inline std::string declared_name(std::string_view declaration) {
  const std::size_t opening = declaration.find_first_of("({");
  const std::size_t quote = declaration.find_first_not_of(" \n", opening + 1);
  if (opening == std::string_view::npos || quote == std::string_view::npos ||
      declaration[quote] != '"')
    return "";
  const std::string name(
      declaration.substr(quote + 1, declaration.find('"', quote + 1) - quote - 1));
  const bool is_made = declaration.starts_with("auto ") && name.find('-') != std::string::npos &&
                       declaration.find('"') == quote;
  return declaration.starts_with("rule ") || is_made ? name : "";
}

inline std::vector<rule_source> all_rules() {
  constexpr std::string_view keyword = "constexpr ";
  std::vector<rule_source> found;
  for (const char* folder : {"include/graft", "examples/backend", "examples/custom_operator"})
    for (const auto& file : project::files_under(folder, ".hpp")) {
      std::string text;
      for (const std::string& line : project::read_lines(file))
        text += line.substr(0, line.find("//")) + '\n';
      for (std::size_t at = 0; (at = text.find(keyword, at)) != std::string::npos;) {
        at += keyword.size();
        if (std::string name = declared_name(text.substr(at, text.find(';', at) - at));
            !name.empty())
          found.push_back({file.generic_string(), std::move(name)});
      }
    }
  return found;
}

/// The names in the first column of the table under a heading of docs/checking.md.
inline std::set<std::string> listed_under(std::string_view heading) {
  std::set<std::string> names;
  bool is_within = false;
  for (const std::string& line : project::read_lines("docs/checking.md")) {
    is_within = line.starts_with('#') ? line.ends_with(heading) : is_within;
    if (!is_within || !line.starts_with("| `"))
      continue;
    const std::string cell = project::between(line, "|", "|");
    for (std::size_t at = cell.find('`'); at != std::string::npos;) {
      const std::size_t end = cell.find('`', at + 1);
      names.insert(cell.substr(at + 1, end - at - 1));
      at = end == std::string::npos ? end : cell.find('`', end + 1);
    }
  }
  return names;
}

inline std::set<std::string> unchecked() { return listed_under("Rules that it cannot check"); }
inline std::set<std::string> checked_on_plain_inputs() {
  return listed_under("Rules that it checks on plain inputs");
}

/// What is amiss, if `reports` are all that `suite` has to show.
inline std::vector<std::string> faults_of(std::string_view suite,
                                          const std::vector<graft::rule_report>& reports,
                                          const std::vector<rule_source>& rules = all_rules(),
                                          const std::set<std::string>& excused = unchecked()) {
  std::vector<std::string> faults;
  std::set<std::string> passing;
  for (const graft::rule_report& report : reports) {
    if (report.passed())
      passing.insert(report.rule);
    if (std::ranges::count(rules, report.rule, &rule_source::name) == 0)
      faults.push_back(report.rule + " was not found in the sources");
  }
  for (const graft::rule_report& report : reports)
    if (report.failure || (report.firings > 0 && report.runs == 0)) {
      passing.erase(report.rule);
      if (!excused.contains(report.rule))
        faults.push_back(to_string(report));
    }
  for (const rule_source& rule : rules)
    if (suite_of(rule) == suite && passing.contains(rule.name) == excused.contains(rule.name))
      faults.push_back(graft::message(rule.name, " of ", rule.file,
                                      excused.contains(rule.name)
                                          ? " passes, so docs/checking.md need not excuse it"
                                          : " has not passed the checker"));
  return faults;
}

inline void check_rules_of(std::string_view suite, const std::vector<graft::rule_report>& reports) {
  std::string faults;
  for (const std::string& fault : faults_of(suite, reports))
    faults += fault + '\n';
  CHECK(faults == "");
}

} // namespace shipped
