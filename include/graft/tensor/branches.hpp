// Checks the branches of a module that someone may have written by hand.
#pragma once
#include <graft/tensor/operators/control.hpp>

namespace graft::inline v0::tensor::detail {

inline void check_passed(const tensor_graph& from, std::span<const value> given,
                         const tensor_graph& to, std::span<const value> wanted, const char* what) {
  if (given.size() != wanted.size())
    fail("it has ", given.size(), " ", what, "s, but the cond has ", wanted.size());
  for (std::size_t i = 0; i < given.size(); ++i)
    check_type(&from.type_of(given[i]), to.type_of(wanted[i]), message(what, " ", i));
}

inline void check_branch(const tensor_graph& g, node_id cond, const tensor_graph& branch) {
  const values operands = g.operands(cond);
  check_passed(branch, branch.inputs(), g, std::span(operands).subspan(1), "input");
  check_passed(branch, branch.outputs(), g, g.results(cond), "output");
}

/// Fails if a branch does not suit its `cond`, and if branches form a cycle or nest too deeply.
inline void check_branches(const tensor_module& m) {
  std::map<std::string, std::set<std::string>> branches;
  std::set<std::string> reached;
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      if (g.is<cond_op>(n))
        for (const std::string& branch : g.op(n).callees())
          try {
            check_branch(g, n, m.function(branch));
            branches[name].insert(branch);
            reached.insert(branch);
          } catch (const error& cause) {
            fail("the branch ", escaped(branch), " of ", g.where(n), ": ", cause.what());
          }
  for (std::size_t depth = 1; !reached.empty(); ++depth) {
    if (depth > limits::regions)
      fail("the branch ", escaped(*reached.begin()),
           " lies on a cycle of branches, or deeper than the limit of ", limits::regions);
    for (const std::string& name : std::exchange(reached, {}))
      reached.insert(branches[name].begin(), branches[name].end());
  }
}

}
