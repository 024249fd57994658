// Changes the layout of the images that a module takes and returns.
#pragma once
#include <graft/passes/methods.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

/// A backend that works in this layout cancels the permutes that it adds.
struct channels_last_io : pass<"channels-last-io"> {
  static constexpr std::string_view summary = "Makes every input and output of four axes NHWC";
  using needs = list<functional>;

  static bool run(tensor_module& m) { return detail::convert_methods(m, step); }

private:
  static bool step(conversion<domain>& c, node_id n) {
    const auto* input = c.from.get_if<input_op<domain>>(n);
    if (input != nullptr && input->type.rank() == 4) {
      const auto type = input->type.with(reorder(input->type.shape, {0, 2, 3, 1}));
      c.map(n, expr(c.to, c.to.input(input->name, type)).move_axis(3, 1).id());
      return true;
    }
    const auto* output = c.from.get_if<output_op>(n);
    if (output != nullptr && c.from.type_of(c.from.operand(n, 0)).rank() == 4) {
      c.to.output(output->name, expr(c.to, c.operands(n)[0]).move_axis(1, 3));
      return true;
    }
    c.copy(n);
    return false;
  }
};

}
