// Lets a model take and return int32 in the place of int64, which GPUs lack.
#pragma once
#include <graft/passes/methods.hpp>
#include <graft/passes/value_range.hpp>

namespace graft::inline v0::tensor {

/// Every int64 input becomes int32, and so does each output that is then proved to fit.
struct int32_io : pass<"int32-io"> {
  static constexpr std::string_view summary = "Makes int64 inputs and outputs int32";
  using needs = list<functional>;

  static bool run(tensor_module& m) {
    const bool has_narrowed = detail::convert_methods(m, narrow_input);
    return detail::convert_methods(m, narrow_output) || has_narrowed;
  }

private:
  static bool narrow_input(conversion<domain>& c, node_id n) {
    const auto* input = c.from.get_if<input_op<domain>>(n);
    if (input == nullptr || input->type.element != dtype::int64)
      return c.copy(n), false;
    const expr narrow(c.to, c.to.input(input->name, input->type.with(dtype::int32)));
    c.map(n, narrow.cast(dtype::int64).id());
    return true;
  }

  static bool narrow_output(conversion<domain>& c, node_id n) {
    const auto* output = c.from.get_if<output_op>(n);
    if (output == nullptr || c.from.type_of(c.from.operand(n, 0)).element != dtype::int64 ||
        !provably_fits(c.from, c.from.operand(n, 0), dtype::int32))
      return c.copy(n), false;
    c.to.output(output->name, expr(c.to, c.operands(n)[0]).cast(dtype::int32));
    return true;
  }
};

}
