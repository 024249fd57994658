// Notices rules that never settle, and finds their cycle.
#pragma once
#include <graft/rewrite/detail/worklist.hpp>
#include <graft/rewrite/observer.hpp>

namespace graft::inline v0::detail {

class loop_watch {
public:
  loop_watch(std::size_t per_graph, std::size_t per_node, std::size_t nodes)
      : per_node_(per_node), allowed_(per_graph + per_node * nodes) {}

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

  /// Follows the causes back from the rule that fired last, until they repeat.
  [[noreturn]] void report(std::uint16_t last, const std::string& place) const {
    std::vector<std::uint16_t> chain;
    auto rule = last;
    for (; rule != worklist::no_cause && std::count(chain.begin(), chain.end(), rule) == 0;
         rule = rules_[rule].cause)
      chain.push_back(rule);
    if (rule != worklist::no_cause)
      chain.erase(chain.begin(), std::find(chain.begin(), chain.end(), rule));
    std::reverse(chain.begin(), chain.end());
    std::rotate(chain.begin(), std::min_element(chain.begin(), chain.end()), chain.end());
    std::string cycle;
    for (const std::uint16_t step : chain)
      cycle += rule_in_pass(rules_[step].name, rules_[step].pass) + " -> ";
    fail("the rules do not settle after ", rewrites_, " rewrites; near ", place,
         " they cycle: ", cycle, rules_[chain.front()].name);
  }

private:
  struct watched {
    std::string_view pass;
    std::string_view name;
    std::uint16_t cause = worklist::no_cause;
  };

  std::size_t per_node_;
  std::size_t allowed_;
  std::size_t rewrites_ = 0;
  std::vector<watched> rules_;
};

}
