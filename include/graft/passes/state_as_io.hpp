// Hands the buffers that a module writes to its caller, for formats that keep no state.
#pragma once
#include <graft/passes/methods.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

/// Each buffer that a function reads or writes becomes a further input, and each that it writes a
/// further output. Both bear its name and come in the order of the names. The caller supplies the
/// first values. A name that an input or an output has already gets `self.` before it. It must
/// follow freeze, or every parameter would count.
struct state_as_io : pass<"state-as-io"> {
  static constexpr std::string_view summary =
      "Makes each written buffer a further input and output";
  using needs = list<functional>;

  static bool run(tensor_module& m) {
    const std::vector<std::string> methods = methods_of(m);
    bool changed = false;
    for (auto& [name, g] : m.functions) {
      if (std::ranges::find(methods, name) != methods.end())
        changed |= expose_state(g);
      else
        refuse_state(name, g);
    }
    return changed;
  }

private:
  /// A branch must keep the signature of its `cond`.
  static void refuse_state(const std::string& name, const tensor_graph& branch) {
    for (const auto m : matches(branch, one_of(state(), set_state(any))))
      fail("the branch ", escaped(name), " uses state, in ", branch.where(m.root()),
           "; pass it as an operand of the cond");
  }

  static bool expose_state(tensor_graph& g) {
    using captures::outer, captures::x;
    std::map<std::string, tensor_type> used;
    std::map<node_id, std::string> reads;
    std::map<std::string, value> written;
    std::set<node_id> done;
    for (const auto m : matches(g, state[outer]()))
      used[reads[m.root()] = m[outer].name] = m.type(outer);
    for (const auto m : matches(g, set_state[outer](x))) {
      done.insert(m.root());
      written[m[outer].name] = m[x];
      used[m[outer].name] = m.type(x);
    }
    if (used.empty())
      return false;

    const auto port_name = [&](const std::string& name) {
      bool is_taken = false;
      for (std::size_t i = 0; i < g.inputs().size(); ++i)
        is_taken = is_taken || g.input_name(i) == name;
      for (std::size_t i = 0; i < g.outputs().size(); ++i)
        is_taken = is_taken || g.output_name(i) == name;
      return is_taken ? "self." + name : name;
    };
    conversion<domain> c(g);
    for (const value input : g.inputs()) {
      c.copy(input);
      done.insert(input);
    }
    std::map<std::string, value> given;
    for (const auto& [name, type] : used)
      given[name] = c.to.input(port_name(name), type);
    for (const node_id n : g.schedule()) {
      c.to.set_provenance(g.provenance_of(n));
      if (reads.contains(n))
        c.map(n, given[reads[n]]);
      else if (!done.contains(n))
        c.copy(n);
    }
    c.to.set_provenance({});
    for (const auto& [name, next] : written)
      c.to.output(port_name(name), c[next]);
    g = std::move(c.to);
    return true;
  }
};

}
