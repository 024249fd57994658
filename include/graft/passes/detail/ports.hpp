// Where values enter and leave a function. A rule cannot change those places.
#pragma once
#include <graft/passes/methods.hpp>
#include <graft/tensor/expr.hpp>

#include <functional>

namespace graft::inline v0::tensor::detail {

/// Whether `n` hands a value out of its function: it is an output, or sets a state.
inline bool is_sink(const tensor_graph& g, node_id n) {
  return g.result_count(n) == 0 && (g.is_input_or_output(n) || g.is<set_state_op>(n));
}

/// An input or an output of the function `from`, which is being rebuilt as `to`.
struct port_site {
  const tensor_graph& from;
  /// What the input gives, or what the output takes.
  value old;
  const std::string& name;
  tensor_graph& to;

  const tensor_type& type() const { return from.type_of(old); }
  /// Adds the input that takes this one's place.
  expr input(const tensor_type& new_type) const { return {to, to.input(name, new_type)}; }
};

/// Each may be left out, and keeps a port as it is by returning an absent `expr`.
struct port_changes {
  /// Adds the new input, and returns what the users of the old one are to read.
  std::function<expr(const port_site&)> input{};
  /// Returns what the output is to take in the place of `result`.
  std::function<expr(const port_site&, const expr& result)> output{};
};

/// Says whether it changed any port.
inline bool convert_ports(tensor_graph& g, const port_changes& change) {
  bool changed = false;
  g = convert(g, [&](conversion<domain>& c, node_id n) {
    expr made;
    if (const auto* input = g.get_if<input_op<domain>>(n); input != nullptr && change.input) {
      if (made = change.input({g, {n, 0}, input->name, c.to}); made.is_present())
        c.map(n, made.id());
    } else if (const auto* output = g.get_if<output_op>(n); output != nullptr && change.output) {
      const value result = g.operand(n, 0);
      if (made = change.output({g, result, output->name, c.to}, {c.to, c[result]});
          made.is_present())
        c.to.output(output->name, made);
    }
    if (!made.is_present())
      c.copy(n);
    changed |= made.is_present();
  });
  return changed;
}

/// The same for each method.
inline bool convert_ports(tensor_module& m, const port_changes& change) {
  bool changed = false;
  for (const std::string& name : methods_of(m))
    changed |= convert_ports(m.function(name), change);
  return changed;
}

}
