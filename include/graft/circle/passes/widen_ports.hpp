// Gives a bfloat16 model float32 inputs and outputs, since no runtime and no NumPy has that type.
#pragma once
#include <graft/circle/target.hpp>
#include <graft/passes/methods.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::circle {

/// It follows widen-floats, after which casts are all that read such an input.
struct widen_ports : pass<"widen-ports"> {
  static constexpr std::string_view summary = "Makes bfloat16 inputs and outputs float32";
  using needs = list<tensor::functional>;

  static bool run(tensor::tensor_module& m, context<tensor::domain>& c) {
    bool changed = false;
    if (c.options.get<target>()->interface.has(dtype::bfloat16))
      return changed;
    for (const std::string& name : tensor::methods_of(m)) {
      tensor::tensor_graph& g = m.function(name);
      if (!has_narrow_port(g))
        continue;
      g = convert(g, step);
      changed = true;
    }
    return changed;
  }

private:
  static bool has_narrow_port(const tensor::tensor_graph& g) {
    const auto is_narrow = [&](value v) { return g.type_of(v).element == dtype::bfloat16; };
    return std::ranges::any_of(g.inputs(), is_narrow) ||
           std::ranges::any_of(g.outputs(), is_narrow);
  }

  static void step(conversion<tensor::domain>& c, node_id n) {
    using tensor::expr;
    const auto* input = c.from.get_if<input_op<tensor::domain>>(n);
    if (input != nullptr && input->type.element == dtype::bfloat16) {
      const expr wide(c.to, c.to.input(input->name, input->type.with(dtype::float32)));
      return c.map(n, wide.cast(dtype::bfloat16).id());
    }
    const bool converts = c.from.is<tensor::cast_op>(n) || c.from.is<output_op>(n);
    const value read = converts ? c.from.operand(n, 0) : none;
    if (!read || c.from.type_of(read).element != dtype::bfloat16)
      return void(c.copy(n));
    const expr narrow(c.to, c[read]);
    const expr wide = c.from.is_input_or_output(read) ? tensor::rules::operand_of(narrow)
                                                      : narrow.cast(dtype::float32);
    if (c.from.is<output_op>(n))
      c.to.add(c.from.op(n), wide.id());
    else
      c.map(n, wide.cast(c.from.type_of({n, 0}).element).id());
  }
};

}
