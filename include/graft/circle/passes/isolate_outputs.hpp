// Gives each output a tensor of its own, which an operator writes.
#pragma once
#include <graft/circle/passes/lower_sym_size.hpp>
#include <graft/circle/shared_outputs.hpp>
#include <graft/passes/detail/ports.hpp>

namespace graft::inline v0::circle {

/// It must follow the last cse, which would merge its copies.
struct isolate_outputs : pass<"isolate-outputs"> {
  static constexpr std::string_view summary =
      "Copies each output that is an input, a constant, another output or, for onert, read again";
  using needs = list<lowered>;
  using gives = list<outputs_isolated>;

  static bool run(tensor::tensor_graph& g, context<tensor::domain>& c) {
    const capabilities& runtime = *c.options.get<target>().table;
    const auto is_shared = [&](value v) { return detail::is_shared_output(runtime, g, v); };
    if (std::ranges::none_of(g.outputs(), is_shared))
      return false;
    const auto copied = [&](const tensor::detail::port_site& port, const tensor::expr& x) {
      const auto* maker = detail::builtin_at(g, port.old);
      return is_shared(port.old)
                 ? detail::make_reshape(x, x.shape(), maker ? maker->result_grid() : grid{})
                 : tensor::expr();
    };
    tensor::detail::convert_ports(g, {.output = copied});
    rewrite<rules::compute_sizes>(g, c);
    return true;
  }
};

}
