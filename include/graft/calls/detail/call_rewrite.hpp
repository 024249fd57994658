// A pass that applies one rule to the calls of a module.
#pragma once
#include <graft/calls/detail/call_site.hpp>

namespace graft::inline v0::detail {

struct renamed_functions {
  std::map<std::string, std::string> names;
};

// call(xs) {callee=@variant} → call(xs) {callee=@original}
inline constexpr rule rename_callees{
    "rename-callees", any_call, [](auto m) {
      const auto& names = m.template options<renamed_functions>().names;
      const auto rename = [&](const function_ref& f) {
        return names.contains(f.name) ? function_ref{names.at(f.name)} : f;
      };
      const auto op = m.graph().op(m.root()).template transformed<function_ref>(rename);
      return m.graph().results(m.make(op, captures::xs));
    }};

/// Applies a rule to each function, callees first. Fails first if a call does not suit its callee.
template <fixed_string Name, const auto& Rule> struct call_rewrite : rewrite_pass<Name, Rule> {
  static constexpr bool generic = true;

  template <class Domain> static bool run(graph_module<Domain>& m, context<Domain>& c) {
    const call_graph<Domain> calls(m);
    for (const auto& function : m.functions)
      verify_callees(m, function.second, c.options);
    function_variants<Domain> variants(m);
    context<Domain> inner = c;
    inner.enclosing = &m;
    inner.options.set(call_workspace<Domain>{calls.recursive(), &variants});
    bool changed = false;
    for (const std::string& name : calls.bottom_up())
      changed |= rewrite_pass<Name, Rule>::run(m.function(name), inner);

    if (renamed_functions renamed{variants.settle(c.options)}; !renamed.names.empty()) {
      inner.observers.clear(); // Until the last is done, some calls name no function.
      inner.options.set(std::move(renamed));
      for (auto& function : m.functions)
        rewrite<rename_callees>(function.second, inner);
    }
    return changed;
  }
};

}
