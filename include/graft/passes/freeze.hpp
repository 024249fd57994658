// Makes constants of the parameters and buffers that never change, and drops unwanted methods.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

struct freeze : pass<"freeze"> {
  static constexpr std::string_view summary =
      "Turns unwritten parameters and buffers into constants, and drops other methods";

  struct options {
    /// Methods to keep beside `forward`, and parameters or buffers that stay state.
    std::vector<std::string> preserved;
  };

  static bool run(tensor_module& m, context<domain>& c) {
    const std::vector<std::string>& preserved = c.options.get<options>().preserved;
    const names known = names_in(m, state[captures::outer]());
    for (const std::string& name : preserved)
      if (!m.functions.contains(name) && !known.contains(name))
        fail("'", name, "' is to be preserved, but is no method, parameter or buffer");

    bool changed = drop_other_functions(m, preserved);
    names variable = names_in(m, set_state[captures::outer](any));
    variable.insert(preserved.begin(), preserved.end());
    for (auto& function : m.functions)
      changed |= make_constants(function.second, variable);
    return changed;
  }

private:
  using names = std::set<std::string, std::less<>>;

  template <class Pattern> static names names_in(const tensor_module& m, Pattern access) {
    names found;
    for (const auto& [name, g] : m.functions)
      for (const auto each : matches(g, access))
        found.insert(each[captures::outer].name);
    return found;
  }

  static bool drop_other_functions(tensor_module& m, std::vector<std::string> wanted) {
    wanted.emplace_back("forward");
    names kept;
    while (!wanted.empty()) {
      const auto function = m.functions.find(wanted.back());
      wanted.pop_back();
      if (function == m.functions.end() || !kept.insert(function->first).second)
        continue;
      for (const node_id n : function->second.schedule())
        std::ranges::move(function->second.op(n).callees(), std::back_inserter(wanted));
    }
    return std::erase_if(m.functions, [&](const auto& f) { return !kept.contains(f.first); }) > 0;
  }

  static bool make_constants(tensor_graph& g, const names& variable) {
    bool changed = false;
    for (const auto m : matches(g, state[captures::outer]()))
      if (const state_op& held = m[captures::outer]; !variable.contains(held.name)) {
        edit<domain> change(g, m.root());
        changed |= change.commit(values{make_constant(g, held.initial)});
      }
    return changed;
  }
};

}
