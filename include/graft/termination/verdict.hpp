// What was found out about whether a pass ends.
#pragma once
#include <graft/support/error.hpp>

#include <span>

namespace graft::inline v0 {

/// What `termination_of` finds. It converts to true if the pass ends on every graph.
struct termination_verdict {
  enum kind : std::uint8_t {
    ends,          ///< It ends on every graph.
    might_loop,    ///< No order was found in which all of `rules()` go down.
    opaque_rule,   ///< What the rule makes is not a tree, as with a lambda.
    opaque_pass,   ///< The pass has a `run` of its own.
    too_many_cases ///< The rule's alternatives are too many to go through.
  };

  static constexpr std::size_t most_rules = 8;

  kind finding = ends;
  /// The pass that is to blame, or that holds the first of `rules()`.
  std::string_view pass = {};
  std::array<std::string_view, most_rules> rule_names = {};
  std::size_t rule_count = 0;

  constexpr explicit operator bool() const { return finding == ends; }

  /// The rules that are to blame, as they are listed. Of a cycle, it has no bystanders.
  constexpr std::span<const std::string_view> rules() const {
    return {rule_names.data(), rule_count};
  }

  constexpr bool blames(std::string_view rule) const {
    for (const std::string_view name : rules())
      if (name == rule)
        return true;
    return false;
  }
};

/// The finding in words, with the rules or the pass that it blames.
inline std::string to_string(const termination_verdict& verdict) {
  std::string rules = verdict.rule_count == 1 ? "the rule " : "the rules ";
  for (std::size_t i = 0; i < verdict.rule_count; ++i)
    rules += message(i == 0 ? "" : ", ", verdict.rule_names[i]);
  switch (verdict.finding) {
  case termination_verdict::ends:
    break;
  case termination_verdict::might_loop:
    return message(rules, " might not end");
  case termination_verdict::opaque_rule:
    return message(rules, " might not end, since its result is not a tree");
  case termination_verdict::opaque_pass:
    return message("the pass ", verdict.pass, " might not end, since it has a run of its own");
  case termination_verdict::too_many_cases:
    return message(rules, " might not end, and has too many cases to go through");
  }
  return "it ends";
}

}
