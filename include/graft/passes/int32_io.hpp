// Lets a model take and return int32 in the place of int64, which GPUs lack.
#pragma once
#include <graft/passes/detail/ports.hpp>
#include <graft/passes/value_range.hpp>

namespace graft::inline v0::tensor {

/// Every int64 input becomes int32, and so does each output that is then proved to fit.
struct int32_io : pass<"int32-io"> {
  static constexpr std::string_view summary = "Makes int64 inputs and outputs int32";
  using needs = list<functional>;

  static bool run(tensor_module& m) {
    const bool has_narrowed = detail::convert_ports(m, {.input = narrow_input});
    return detail::convert_ports(m, {.output = narrow_output}) || has_narrowed;
  }

private:
  static expr narrow_input(const detail::port_site& port) {
    return port.type().element == dtype::int64
               ? port.input(port.type().with(dtype::int32)).cast(dtype::int64)
               : expr();
  }

  static expr narrow_output(const detail::port_site& port, const expr& result) {
    const bool fits =
        result.element() == dtype::int64 && provably_fits(port.from, port.old, dtype::int32);
    return fits ? result.cast(dtype::int32) : expr();
  }
};

}
