// States the least sizes that convolutions, pools and resizes need, before they are taken apart.
#pragma once
#include <graft/circle/allowed_sizes.hpp>
#include <graft/circle/passes/to_channels_last.hpp>

namespace graft::inline v0::circle {

/// PyTorch fails where no window fits, so these guards turn away nothing that it would run. It lets
/// a transposed convolution crop all of its result, so there it is the input that must not be
/// empty.
struct guard_windows : pass<"guard-windows"> {
  static constexpr std::string_view summary =
      "Adds the guard that each convolution, pool and resize has a result";

  static bool run(tensor::tensor_graph& g, context<tensor::domain>& /*unused*/) {
    detail::allowed_sizes sizes(g);
    bool changed = false;
    // The last layer asks the most, and its guard usually implies the others.
    const std::vector<node_id> order = g.schedule();
    const auto needed = [&](node_id n) {
      return g.is<tensor::conv_transpose_op>(n) ? g.operand(n, 0) : value{n, 0};
    };
    for (auto n = order.rbegin(); n != order.rend(); ++n)
      if (detail::is_spatial(g.op(*n)) || g.is<tensor::max_pool_indices_op>(*n))
        for (const size_expr& size : tensor::spliced(g.type_of(needed(*n)).shape, 0, 2))
          if (sizes.may_vanish(size)) {
            sizes.require(size > 0);
            tensor::add_guard(g, size > 0);
            changed = true;
          }
    return changed;
  }
};

}
