// Notices rules that never settle, and finds their cycle.
#pragma once
#include <graft/rewrite/detail/worklist.hpp>
#include <graft/rewrite/observer.hpp>

namespace graft::inline v0::detail {

class loop_watch {
public:
  /// The limits are capped, so that a huge one, meant as none, does not wrap around.
  loop_watch(std::uint64_t per_graph, std::uint64_t per_node, std::size_t nodes)
      : per_node_(std::min(per_node, std::uint64_t{1} << 30)),
        allowed_(std::min(per_graph, std::uint64_t{1} << 62) + per_node_ * nodes) {}

  /// Rules are numbered in the order in which they are added.
  void add_rule(std::string_view pass, std::string_view name) { rules_.push_back({pass, name}); }

  /// Returns whether that was one rewrite too many. What an original node expands to counts as part
  /// of the graph, since lowering one node may make thousands.
  bool count(std::uint16_t rule, std::uint16_t cause, std::size_t nodes_made) {
    rules_[rule].cause = cause;
    if (cause == worklist::no_cause)
      allowed_ += per_node_ * nodes_made;
    return ++rewrites_ > allowed_;
  }

  /// Follows the causes back from the rule that fired last, which leads into their cycle.
  [[noreturn, gnu::cold]] void report(std::uint16_t last, const std::string& place) const {
    const auto cause_of = [&](std::uint16_t rule) {
      return rules_[rule].cause == worklist::no_cause ? rule : rules_[rule].cause;
    };
    for (std::size_t step = 0; step < rules_.size(); ++step)
      last = cause_of(last);
    std::uint16_t first = last;
    for (auto rule = cause_of(last); rule != last; rule = cause_of(rule))
      first = std::min(first, rule);
    std::string cycle(rules_[first].name);
    std::uint16_t rule = first;
    do {
      rule = cause_of(rule);
      cycle = message(rule_in_pass(rules_[rule].name, rules_[rule].pass), " -> ", cycle);
    } while (rule != first);
    fail("the rules do not settle after ", rewrites_, " rewrites; near ", place,
         " they cycle: ", cycle);
  }

private:
  struct watched {
    std::string_view pass;
    std::string_view name;
    std::uint16_t cause = worklist::no_cause;
  };

  std::uint64_t per_node_;
  std::uint64_t allowed_;
  std::uint64_t rewrites_ = 0;
  record_array<watched> rules_;
};

}
