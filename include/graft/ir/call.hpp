// Operators that run other functions of the module.
#pragma once
#include <graft/ir/interface.hpp>
#include <graft/ir/module.hpp>

namespace graft::inline v0 {

/// How an operator runs its callees, which are the functions that its attributes name. Its operands
/// are their arguments, and their outputs are its results, but for those that are its own.
struct call_convention {
  /// How often it runs them.
  enum kind : std::uint8_t {
    once,   ///< It runs its one callee once.
    branch, ///< It runs one of its callees.
    /// It runs them again and again. Result `i` is carried from round to round as argument `i`, and
    /// any further arguments are the same in each round.
    loop,
  };

  kind runs = once;
  /// How many come first that the operator keeps or makes itself, such as a condition or a counter.
  std::size_t own_operands = 0;
  std::size_t own_results = 0;
  /// Of each callee.
  std::size_t own_inputs = 0;
  std::size_t own_outputs = 0;
  /// How many callees come first that take the arguments but give no results, as a loop's test.
  std::size_t conditions = 0;
};

/// An operator that has this is verified against its callees, and the passes on calls know it.
struct call_like : op_interface<"call", call_convention()> {};

namespace detail {

/// The functions that the node names. Fails if the module lacks one.
template <class Domain>
std::vector<std::string> callees_in(const graph_module<Domain>& m, const graph<Domain>& g,
                                    node_id n) {
  std::vector<std::string> callees = g.op(n).callees();
  for (const std::string& callee : callees)
    if (!m.functions.contains(callee))
      fail(g.where(n), " names @", callee, ", which the module lacks");
  return callees;
}

/// The two lists must agree in number and types, once their first few are left out.
template <class Domain> struct passed_values {
  const graph<Domain>& in;
  values all;
  std::size_t own;

  std::size_t size() const { return all.size() - own; }
  const typename Domain::type& type(std::size_t i) const { return in.type_of(all[own + i]); }
};

template <class Domain>
[[gnu::cold]] void verify_passed(const char* what, const std::string& callee,
                                 const passed_values<Domain>& ours,
                                 const passed_values<Domain>& theirs) {
  if (ours.own > ours.all.size() || theirs.own > theirs.all.size())
    fail("its calling convention sets aside more ", what, "s than it or @", callee, " has");
  if (ours.size() != theirs.size())
    fail("it has ", ours.size(), " ", what, ours.size() == 1 ? "" : "s", ", but @", callee, " has ",
         theirs.size());
  for (std::size_t i = 0; i < ours.size(); ++i)
    if (!attribute_traits<typename Domain::type>::equal(ours.type(i), theirs.type(i)))
      fail("its ", what, " ", i, " has type ", attribute_text(ours.type(i)), ", but that of @",
           callee, " has ", attribute_text(theirs.type(i)));
}

/// The module holds each of `callees`.
template <class Domain>
[[gnu::cold]] void verify_call(const graph_module<Domain>& m, const graph<Domain>& g, node_id call,
                               const call_convention& convention,
                               std::span<const std::string> callees) {
  const passed_values<Domain> arguments{g, g.operands(call), convention.own_operands};
  const passed_values<Domain> results{g, g.results(call), convention.own_results};
  if (convention.runs == call_convention::once ? callees.size() != 1
                                               : callees.size() <= convention.conditions)
    fail("it names ", callees.size(), " functions, which its calling convention does not allow");
  for (std::size_t i = 0; i < callees.size(); ++i) {
    const graph<Domain>& callee = m.functions.find(callees[i])->second;
    verify_passed<Domain>("argument", callees[i], arguments,
                          {callee, callee.inputs(), convention.own_inputs});
    if (i >= convention.conditions)
      verify_passed<Domain>("result", callees[i], results,
                            {callee, callee.outputs(), convention.own_outputs});
    const topology& body = callee.topology();
    const node_id effect = g.is_pure(call) ? body.last_effect : body.memory_after(body.last_effect);
    if (effect != no_node && (g.is_pure(call) || g.op(call).signature().reads))
      fail(g.is_pure(call) ? "it is pure" : "it only reads", ", but @", callees[i], " has ",
           callee.where(effect));
  }
  for (std::size_t i = 0; convention.runs == call_convention::loop && i < results.size(); ++i)
    if (i >= arguments.size() || &arguments.type(i) != &results.type(i))
      fail("it is a loop, but has no argument of the type of its result ", i);
}

} // namespace detail
}
