// The limits of equality saturation, and what it says of a run.
#pragma once
#include <graft/support/error.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace graft::inline v0 {

/// Why a saturation ended.
enum class stop_reason : std::uint8_t {
  saturated, ///< No rule can add anything.
  round_limit,
  node_limit,
  /// Only rules that have too many matches to go through might add more.
  match_limit,
};

/// The reason in words, such as "reached the limit on nodes".
inline std::string to_string(stop_reason reason) {
  constexpr const char* texts[]{"saturated", "reached the limit on rounds",
                                "reached the limit on nodes", "reached the limit on matches"};
  return texts[static_cast<std::size_t>(reason)];
}

/// One use of a rule, in a chain that leads from one term to an equal one.
struct proof_step {
  std::string rule;
  /// Whether the chain goes from the rule's result to its pattern.
  bool is_backward = false;
  /// The subterm that it changes, as nested expressions.
  std::string before;
  std::string after;
};

/// "rule: before -> after"
inline std::string to_string(const proof_step& step) {
  return message(step.rule, step.is_backward ? ", backward: " : ": ", step.before, " -> ",
                 step.after);
}

/// How a saturation went: why it stopped, how the e-graph grew, and what each rule did.
struct saturation_report {
  struct rule_counts {
    std::string_view name;
    /// How many of its matches added a node or joined two classes.
    std::size_t applied = 0;
    /// How often it had too many matches, and was made to rest.
    std::size_t rests = 0;
  };

  stop_reason reason = stop_reason::saturated;
  /// How many e-nodes there were at the start, and then after each round.
  std::vector<std::size_t> nodes = {};
  std::vector<rule_counts> rules = {};

  /// The pass fills in the rest, when it extracts.
  double cost_before = 0;
  double cost_after = 0;
  /// The chain of rules from before to after, if the options ask for it.
  std::vector<proof_step> steps = {};

  std::size_t rounds() const { return nodes.empty() ? 0 : nodes.size() - 1; }
};

/// A line on how it stopped, and then one for each rule that rested and for each step.
inline std::string to_string(const saturation_report& report) {
  std::string text = message(report.reason, " after ", report.rounds(),
                             report.rounds() == 1 ? " round, with " : " rounds, with ",
                             report.nodes.empty() ? 0 : report.nodes.back(), " nodes");
  if (report.cost_before != 0)
    text += message("; cost ", report.cost_before, " -> ", report.cost_after);
  text += '\n';
  for (const saturation_report::rule_counts& rule : report.rules)
    if (rule.rests > 0)
      text += message("  ", rule.name, " was made to rest ", rule.rests,
                      rule.rests == 1 ? " time\n" : " times\n");
  for (const proof_step& step : report.steps)
    text += message("  ", step, "\n");
  return text;
}

/// The limits of a saturation. Set them with `context::options`. There is no limit on time, so that
/// a run can be repeated.
struct saturation_options {
  /// In a round, each rule is applied at all its matches.
  std::size_t rounds = 30;
  /// The e-graph stops growing here, the graph's own nodes included. It also bounds the search
  /// for a rule's matches, if rules back off.
  std::size_t nodes = 100'000;
  /// Whether a rule with very many matches rests for some rounds, so that others get their turn
  /// before the nodes run out.
  bool backs_off = true;
  /// Whether each step is recorded, for explanations. That takes several times as long.
  bool explains = false;
  /// The pass calls it once for each function.
  std::function<void(const saturation_report&)> on_report = {};
};

}
