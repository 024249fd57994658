// Checks what the functions of a module must agree on, since someone may have written it by hand.
#pragma once
#include <graft/tensor/operators/control.hpp>
#include <graft/tensor/operators/state.hpp>

#include <map>
#include <set>

namespace graft::inline v0::tensor::detail {

inline std::vector<tensor_type> types_in(const tensor_graph& g, const values& all) {
  std::vector<tensor_type> types;
  for (const value v : all)
    types.push_back(g.type_of(v));
  return types;
}

struct function_type {
  std::vector<tensor_type> inputs;
  std::vector<tensor_type> outputs;
};

/// What a `cond` or a loop asks of the function that it names at this position.
inline function_type type_of_callee(const tensor_graph& g, node_id call, std::size_t position) {
  function_type wanted{types_in(g, g.operands(call)), types_in(g, g.results(call))};
  if (const auto* loop = g.get_if<for_loop_op>(call)) {
    for (tensor_type& x : std::span(wanted.inputs).subspan(loop->carried, loop->sequences))
      x.shape.erase(x.shape.begin());
    std::ranges::copy(loop->rows, wanted.outputs.begin() + loop->carried);
  } else if (g.is<cond_op>(call)) {
    wanted.inputs.erase(wanted.inputs.begin());
  } else if (position == 0) {
    wanted.outputs = {{dtype::boolean, {}}};
  }
  return wanted;
}

inline void check_passed(std::span<const tensor_type> given, std::span<const tensor_type> wanted,
                         const char* what, std::string_view caller) {
  if (given.size() != wanted.size())
    fail("it has ", given.size(), " ", what, "s, but the ", caller, " has ", wanted.size());
  for (std::size_t i = 0; i < given.size(); ++i)
    check_type(&given[i], wanted[i], message(what, " ", i));
}

inline void check_branch(const tensor_graph& branch, const function_type& wanted,
                         std::string_view caller) {
  check_passed(types_in(branch, branch.inputs()), wanted.inputs, "input", caller);
  check_passed(types_in(branch, branch.outputs()), wanted.outputs, "output", caller);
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
/// the uses of a state disagree. The functions of a loop count as branches.
inline void check_branches(const tensor_module& m) {
  check_state(m);
  std::map<std::string, std::set<std::string>> branches;
  std::set<std::string> reached;
  for (const auto& [name, g] : m.functions)
    for (const node_id n : g.schedule())
      if (g.is<cond_op>(n) || g.is<while_loop_op>(n) || g.is<for_loop_op>(n))
        for (std::size_t position = 0; const std::string& branch : g.op(n).callees())
          try {
            check_branch(m.function(branch), type_of_callee(g, n, position++), g.op(n).name());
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
