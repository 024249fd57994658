// The steps that work across functions.
#pragma once
#include <graft/ir/call.hpp>
#include <graft/reduction/detail/rebuilding.hpp>

namespace graft::inline v0::detail::reducing {

using function_names = std::set<std::string, std::less<>>;

template <class Domain> std::vector<std::string> callees_of(const graph<Domain>& g) {
  std::vector<std::string> all;
  for (const node_id n : all_nodes(g))
    for (std::string& callee : g.op(n).callees())
      all.push_back(std::move(callee));
  return all;
}

/// Those functions and all that they call, nearer ones first.
template <class Domain>
std::vector<std::string> reached_from(const graph_module<Domain>& m,
                                      const std::vector<std::string>& roots) {
  std::vector<std::string> order;
  function_names seen;
  const auto reach = [&](const std::vector<std::string>& names) {
    for (const std::string& name : names)
      if (m.functions.contains(name) && seen.insert(name).second)
        order.push_back(name);
  };
  reach(roots);
  for (std::size_t done = 0; done < order.size();)
    reach(callees_of(m.function(order[done++])));
  return order;
}

/// The module with only those functions, and what they call.
template <class Domain>
graph_module<Domain> part_of(const graph_module<Domain>& m, const std::vector<std::string>& roots) {
  graph_module<Domain> part;
  part.attributes = m.attributes;
  part.properties = m.properties;
  for (const std::string& name : reached_from(m, roots))
    part.functions.emplace(name, m.function(name));
  return part;
}

/// `callee` in the place of `entry`, and nothing that it does not call. Nothing if it calls that.
template <class Domain>
std::optional<graph_module<Domain>> promote(const graph_module<Domain>& m,
                                            const std::string& callee, const std::string& entry) {
  graph_module<Domain> part = part_of(m, callees_of(m.function(callee)));
  if (!part.functions.emplace(entry, m.function(callee)).second)
    return {};
  return part;
}

/// One run of `callee` in the place of the call, be that a branch or a loop. The operator must
/// neither pass nor return anything of its own.
template <class Domain>
graph<Domain> inline_once(const graph<Domain>& g, node_id call, const call_convention& convention,
                          const graph<Domain>& callee) {
  return convert(g, [&](conversion<Domain>& outer, node_id n) {
    if (n != call)
      return static_cast<void>(outer.copy(n));
    conversion<Domain> inner(callee);
    inner.to = std::move(outer.to);
    std::size_t next = convention.own_operands;
    for (const value input : callee.inputs())
      inner.map(input, outer[g.operand(call, next++)]);
    for (const node_id copied : callee.schedule())
      if (!callee.is_input_or_output(copied)) {
        inner.to.set_provenance(callee.provenance_of(copied));
        inner.copy(copied);
      }
    outer.to = std::move(inner.to);
    const values outputs = callee.outputs();
    for (const value result : g.results(call))
      outer.map(result, inner[outputs[convention.own_outputs + result.index]]);
  });
}

/// What a loop carries goes from the operands, the inputs, the outputs and the results alike.
template <class Domain>
graph<Domain> without_argument(const graph<Domain>& g, const function_names& callees,
                               std::size_t argument, std::optional<std::size_t> input,
                               std::optional<std::size_t> output, const option_set& options) {
  std::size_t inputs = 0, outputs = 0;
  return convert(g, [&](conversion<Domain>& c, node_id n) {
    if (g.template is<input_op<Domain>>(n) ? inputs++ == input
                                           : g.template is<output_op>(n) && outputs++ == output)
      return;
    const std::vector<std::string> called = g.op(n).callees();
    const std::optional<call_convention> convention = ask<call_like>(g.op(n), options);
    if (!convention || called.empty() || !callees.contains(called[0]))
      return static_cast<void>(c.copy(n));
    values operands;
    for (std::size_t i = 0; i < g.operand_count(n); ++i)
      if (i != convention->own_operands + argument)
        operands.push_back(c[g.operand(n, i)]);
    const values made = c.to.results(c.to.add(g.op(n), operands));
    const std::size_t lost =
        made.size() < g.result_count(n) ? convention->own_results + argument : g.result_count(n);
    for (const value old : g.results(n))
      if (const std::size_t i = old.index - (old.index > lost ? 1 : 0);
          old.index != lost && i < made.size())
        c.map(old, made[i]);
  });
}

/// No call of those callees passes the argument any more. Fails, or gives a module that does not
/// verify, if something still needs it.
template <class Domain>
graph_module<Domain> drop_argument(graph_module<Domain> m, const graph<Domain>& g, node_id call,
                                   std::size_t argument, const option_set& options) {
  const call_convention convention = *ask<call_like>(g.op(call), options);
  const std::vector<std::string> callees = g.op(call).callees();
  const bool is_carried = convention.runs == call_convention::loop &&
                          convention.own_results + argument < g.result_count(call);
  for (auto& [name, function] : m.functions) {
    const auto position = std::ranges::find(callees, name) - callees.begin();
    std::optional<std::size_t> input, output;
    if (position < std::ssize(callees))
      input = convention.own_inputs + argument;
    if (input && is_carried && std::cmp_greater_equal(position, convention.conditions))
      output = convention.own_outputs + argument;
    function = without_argument(function, {callees.begin(), callees.end()}, argument, input, output,
                                options);
  }
  return m;
}

}
