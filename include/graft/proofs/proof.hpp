// What the prover answers.
#pragma once
#include <graft/ir/print.hpp>

namespace graft::inline v0 {

/// The prover's answer for one rule.
enum class verdict {
  proved,        ///< It holds for all inputs, in every instance on which it fired.
  refuted,       ///< The evaluator has shown it wrong, or it fails on a graph that it matches.
  never_applies, ///< It fired on no instance.
  unknown,       ///< Something was not shown, and nothing was refuted.
};

/// The verdict in words, such as "never applies".
inline std::string to_string(verdict answer) {
  constexpr const char* names[]{"proved", "refuted", "never applies", "unknown"};
  return names[static_cast<int>(answer)];
}

/// A graph on which a rule is wrong, what the rule made of it, and the inputs that show it.
template <class Domain> struct counterexample {
  graph<Domain> before;
  /// The same as `before` if the rule has failed. There are then no inputs.
  graph<Domain> after;
  std::vector<data_of<Domain>> inputs = {};
  /// Where both runs start.
  state_of<Domain> state = {};
};

/// The verdict on one rule, and what was tried to reach it.
template <class Domain> struct proof {
  std::string rule;
  graft::verdict verdict = graft::verdict::unknown;
  /// Empty if it is proved.
  std::string reason = {};
  /// Set if it is refuted.
  std::optional<graft::counterexample<Domain>> counterexample = {};
  /// How many graphs the rule was tried on, and how many of those it rewrote.
  std::size_t instances = 0;
  std::size_t fired = 0;
  /// Whether the instances were all that the pattern has, of the types and operations given.
  bool is_exhaustive = false;
  /// One line for each thing that was varied, such as "constant c of i8: all 256 values".
  std::vector<std::string> enumerated = {};
};

/// The verdict and its reason, and then the counterexample or else what was tried.
template <class Domain> std::string to_string(const proof<Domain>& shown) {
  std::string text = message(shown.rule, ": ", shown.verdict, shown.reason.empty() ? "" : ": ",
                             shown.reason, "\n");
  if (shown.counterexample)
    return message(text, "before:\n", to_text(shown.counterexample->before), "after:\n",
                   to_text(shown.counterexample->after));
  text += message("  instances: ", shown.instances, ", ", shown.is_exhaustive ? "" : "not ",
                  "exhaustive; it fired on ", shown.fired, "\n");
  for (const std::string& line : shown.enumerated)
    text += message("  ", line, "\n");
  return text;
}

}
