// Joins a kernel to the one kernel that reads its result, which then never reaches memory.
#pragma once
#include <graft/vulkan/passes/detail/readers.hpp>

namespace graft::inline v0::vulkan {
namespace detail {

inline tensor::rewrite_result fuse_into_reader(const tensor::root_expr& y, const tensor::expr& x) {
  const kernel_graph all = kernels_of(y.graph(), y.options());
  if (all.is_in_memory(x.id()) || all.role_of(x.id()) <= fusion::view)
    return decline("it stores a view or a copy, which only an output or a branch asks for");
  const readership read = y.fact<readers>(y);
  std::string_view obstacle = obstacle_to_inlining(read, !all.kernel_at(y.id()).anchors.empty());
  if (obstacle.empty())
    obstacle = obstacle_to_sharing(all, all.kernel_at(read.only->kernel, y.id()));
  if (!obstacle.empty())
    return decline(obstacle);
  return x;
}

} // namespace detail

namespace rules {

// g(materialize(f(x))) → g(f(x))
inline constexpr rule fuse_into_reader{"fuse-into-reader", vulkan::detail::materialize(x),
                                       by<vulkan::detail::fuse_into_reader>};

} // namespace rules

/// It goes from the results to the inputs, so that an anchor takes in all that follows it.
struct fuse_kernels : rewrite_pass<"fuse-kernels", rules::fuse_into_reader> {
  static constexpr std::string_view summary = "Joins each kernel to the only one that reads it";

  static bool run(tensor_graph& g, context<tensor::domain> c) {
    c.users_first = true;
    return rewrite_pass::run(g, c);
  }
};

}
