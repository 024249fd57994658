// What the rule checker found.
#pragma once
#include <graft/rewrite/observer.hpp>

namespace graft::inline v0 {

/// One graph on which a rule changed the results, failed or looped.
struct rule_failure {
  /// Such as "output 0 for the inputs 6: 2, not 0".
  std::string symptom;
  /// The root that was replaced. It is empty for a graph that the checker built.
  std::string place;
  /// The function in the text form. `after` is empty if the rule failed or looped.
  std::string before;
  std::string after;
  /// Of the function before.
  std::size_t nodes = 0;
};

/// What the checker tried on one rule, and what it found.
struct rule_report {
  /// Empty for a rule that ran outside any pass.
  std::string pass;
  std::string rule;
  /// How many were built in the shape of the pattern.
  std::size_t graphs = 0;
  std::size_t firings = 0;
  /// The firings for which no run could be compared.
  std::size_t unchecked_firings = 0;
  /// The runs whose results before and after were compared.
  std::size_t runs = 0;
  /// The smallest.
  std::optional<rule_failure> failure;
  /// Why the last graph could not be built, or the last run not be compared.
  std::string obstacle;

  /// A rule that was never put to the test has not passed.
  bool passed() const { return runs > 0 && !failure; }
};

/// On all the rules of some passes, in the order in which the checker met them.
struct audit_report {
  std::vector<rule_report> rules;

  bool passed() const { return !rules.empty() && std::ranges::all_of(rules, &rule_report::passed); }
};

/// The symptom, and the function before and after. It leaves out a function of over 40 lines.
[[gnu::cold]] inline std::string to_string(const rule_failure& failure) {
  constexpr std::ptrdiff_t most_lines = 40;
  const auto section = [&](const char* title, const std::string& text) {
    const std::ptrdiff_t lines = std::ranges::count(text, '\n');
    if (lines > most_lines)
      return message(title, ": ", lines, " lines, which are not shown\n");
    return text.empty() ? text : message(title, ":\n", text);
  };
  return message(failure.symptom, failure.place.empty() ? "" : "\non ", failure.place, "\n",
                 section("before", failure.before), section("after", failure.after));
}

namespace detail {

/// Why the rule has not passed, or nothing.
[[gnu::cold]] inline std::string complaint_of(const rule_report& report) {
  if (report.failure)
    return to_string(*report.failure);
  if (report.passed())
    return "";
  const std::string cause = report.firings > 0  ? "no run could be compared: " + report.obstacle
                            : report.graphs > 0 ? "it declined each graph"
                            : report.obstacle.empty() ? "it fired in no example"
                                                      : report.obstacle;
  return "the rule was never put to the test: " + cause;
}

/// Adds it, if there is none yet.
inline rule_report& report_on(audit_report& all, std::string_view pass, std::string_view rule) {
  for (rule_report& known : all.rules)
    if (known.rule == rule && known.pass == pass)
      return known;
  rule_report& added = all.rules.emplace_back();
  added.pass = pass;
  added.rule = rule;
  return added;
}

inline std::size_t live_nodes(const topology& links) { return links.first_draft() - links.retired; }

inline bool is_worth_checking(const rule_report& report, std::size_t nodes) {
  return !report.failure || nodes <= report.failure->nodes;
}

/// Of two graphs with as many nodes, the one with the shorter text has the plainer numbers.
[[gnu::cold]] inline void keep_smallest(rule_report& report, rule_failure found) {
  const auto size = [](const rule_failure& f) { return std::pair(f.nodes, f.before.size()); };
  if (!report.failure || size(found) < size(*report.failure))
    report.failure = std::move(found);
}

} // namespace detail

/// A line of counts, and then why the rule has not passed.
[[gnu::cold]] inline std::string to_string(const rule_report& report) {
  const auto counted = [](std::size_t count, const char* noun) {
    return message(count, " ", noun, count == 1 ? "" : "s");
  };
  std::string text = message(
      detail::rule_in_pass(report.rule, report.pass), report.passed() ? " passes: " : " fails: ",
      report.graphs > 0 ? counted(report.graphs, "graph") + " built, " : "",
      counted(report.firings, "firing"),
      report.unchecked_firings > 0 ? message(" (", report.unchecked_firings, " unchecked)") : "",
      ", ", counted(report.runs, "run"), " compared\n", detail::complaint_of(report));
  return text.ends_with('\n') ? text : text + '\n';
}

/// The report on each rule in turn.
[[gnu::cold]] inline std::string to_string(const audit_report& report) {
  std::string text;
  for (const rule_report& rule : report.rules)
    text += to_string(rule);
  return text.empty() ? "no rule was tried\n" : text;
}

}
