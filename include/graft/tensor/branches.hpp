// Checks what the functions of a module must agree on, since someone may have written it by hand.
#pragma once
#include <graft/tensor/operators/control.hpp>
#include <graft/tensor/operators/state.hpp>

#include <map>
#include <set>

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
  for (const node_id n : branch.schedule())
    if (branch.is<set_state_op>(n))
      fail("it may not set state, as ", branch.where(n), " does");
}

/// A state that is set must have one type, wherever it is read or set.
inline void check_state(const tensor_module& m) {
  std::map<std::string, tensor_type> types;
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      if (const auto* write = g.get_if<set_state_op>(n))
        types.emplace(write->name, g.type_of(g.operand(n, 0)));
  const auto check_use = [&](const tensor_graph& g, node_id n, const std::string& name, value v) {
    const tensor_type& here = g.type_of(v);
    const auto set = types.find(name);
    if (set == types.end())
      return;
    if (here.element != set->second.element || !may_be_equal(here.shape, set->second.shape))
      fail("the state '", escaped(name), "' is set to ", set->second, ", but is ", here, " in ",
           g.where(n));
  };
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      if (const auto* read = g.get_if<state_op>(n))
        check_use(g, n, read->name, {n, 0});
      else if (const auto* write = g.get_if<set_state_op>(n))
        check_use(g, n, write->name, g.operand(n, 0));
}

/// Fails if a branch does not suit its `cond`, if branches form a cycle or nest too deeply, and if
/// the uses of a state disagree.
inline void check_branches(const tensor_module& m) {
  check_state(m);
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
