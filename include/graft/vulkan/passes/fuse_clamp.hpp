// Makes a clamp the bounds of the linear layer or convolution that only it reads.
#pragma once
#include <graft/vulkan/passes/rules.hpp>

#include <algorithm>

namespace graft::inline v0::vulkan {
namespace rules {

/// The run's own bounds pass through the clamp. Intersecting them is wrong when they are disjoint.
inline constexpr auto with_composed_bounds = [](auto m) {
  auto run = m[inner];
  for (double& bound : run.clamp)
    bound = std::min(std::max(bound, m[outer].low), m[outer].high);
  return m.make(run, x, w, bias);
};

// clamp(run(x, pack){bounds}) → run(x, pack){clamp(bounds)}
inline constexpr rule clamp_within_linear{
    "clamp-within-linear", clamp[outer](only_use(run_linear[inner](x, w, maybe(bias)))),
    with_composed_bounds};
inline constexpr rule clamp_within_conv{"clamp-within-conv",
                                        clamp[outer](only_use(run_conv[inner](x, w, maybe(bias)))),
                                        with_composed_bounds};

}

struct fuse_clamp
    : functional_rewrite<"fuse-clamp", rules::clamp_within_linear, rules::clamp_within_conv> {
  static constexpr std::string_view summary =
      "Moves a clamp into the linear layer or convolution before it";
};

}
