// States the least sizes that convolutions, pools and resizes need, before they are taken apart.
#pragma once
#include <graft/passes/detail/allowed_sizes.hpp>
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor {

/// PyTorch fails where no window fits, so these guards turn away nothing that it would run. It lets
/// a transposed convolution crop all of its result, so there it is the input that must not be
/// empty.
struct guard_windows : pass<"guard-windows"> {
  static constexpr std::string_view summary =
      "Adds the guard that each convolution, pool and resize has a result";

  static bool run(tensor_graph& g, context<domain>& c) {
    using namespace captures;
    constexpr auto needed =
        one_of(conv_transpose(x, many(xs)), as(x, any_op<interfaces::spatial>(many(xs))));
    dimensions extents;
    for (const auto m : matches(g, needed, c.options))
      extents = spliced(extents, 0, 0, spliced(m.type(x).shape, 0, 2));
    // The last layer asks the most, and its guard usually implies the others.
    detail::allowed_sizes sizes(g);
    bool changed = false;
    for (const size_expr& size : extents)
      if (sizes.may_vanish(size)) {
        sizes.require(size > 0);
        add_guard(g, size > 0);
        changed = true;
      }
    return changed;
  }
};

}
