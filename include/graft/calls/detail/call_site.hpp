// What a rule knows of a call and its callees.
#pragma once
#include <graft/calls/detail/function_variants.hpp>
#include <graft/engine.hpp>

namespace graft::inline v0::detail {

/// An option that `call_rewrite` sets for its rule.
template <class Domain> struct call_workspace {
  name_set recursive;
  function_variants<Domain>* variants = nullptr;
};

/// A `call_like` node, as a rule sees it.
template <class Domain> struct call_site {
  node_id node;
  operation<Domain> op;
  call_convention convention;
  std::vector<std::string> callees;
  const graph_module<Domain>& in_module;
  const call_workspace<Domain>& workspace;

  const graph<Domain>& callee(std::size_t i) const { return in_module.function(callees[i]); }
  bool is_body(std::size_t i) const { return i >= convention.conditions; }

  /// How many arguments a loop carries from round to round.
  std::size_t carried(const graph<Domain>& g) const {
    return convention.runs == call_convention::loop ? g.result_count(node) - convention.own_results
                                                    : 0;
  }

  /// For each carried argument, whether every round gives it back as it came.
  std::vector<bool> passed_through(const graph<Domain>& g) const {
    std::vector<bool> unchanged(carried(g), true);
    for (std::size_t i = convention.conditions; !unchanged.empty() && i < callees.size(); ++i) {
      const values inputs = callee(i).inputs();
      const values outputs = callee(i).outputs();
      for (std::size_t k = 0; k < unchanged.size(); ++k)
        unchanged[k] = unchanged[k] &&
                       inputs[convention.own_inputs + k] == outputs[convention.own_outputs + k];
    }
    return unchanged;
  }

  /// The same operator on other operands, calling variants that are yet to be defined. It is
  /// `none` if the operator does not take those operands.
  value add_variant(graph<Domain>& g, const std::string& change, const values& operands) const {
    std::vector<std::string> wanted;
    for (const std::string& name : callees)
      wanted.push_back(workspace.variants->name_for(name, change));
    const operation<Domain> variant =
        op.template transformed<function_ref>([&](const function_ref& f) {
          return function_ref{workspace.variants->name_for(f.name, change)};
        });
    value made;
    if (op.signature().variadic && variant.callees() == wanted &&
        operands.size() >= op.signature().operands + op.signature().optional)
      failure_of([&] { made = g.add(variant, operands); });
    return made;
  }
};

template <class Match> call_site<domain_of<Match>> call_at_root(const Match& m) {
  const auto& op = m.graph().op(m.root());
  return {m.root(),     op,         *ask<call_like>(op, m.options()),
          op.callees(), m.module(), m.template options<call_workspace<domain_of<Match>>>()};
}

inline constexpr auto any_call = any_op<call_like>(many(captures::xs));

inline constexpr auto is_not_recursive = guard<"no callee is recursive">([](auto m) {
  const auto call = call_at_root(m);
  return std::ranges::none_of(call.callees, [&](const std::string& name) {
    return call.workspace.recursive.contains(name);
  });
});

}
