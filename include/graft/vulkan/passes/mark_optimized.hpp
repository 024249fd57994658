// Records that a module has been through the Vulkan pipeline.
#pragma once
#include <graft/pipeline/pass.hpp>
#include <graft/vulkan/ops/transfer.hpp>

namespace graft::inline v0::vulkan {

/// The property that the Vulkan backend needs of a module. `mark_optimized` gives it.
struct optimized_for_vulkan : property<"optimized_for_vulkan"> {};

struct mark_optimized : pass<"mark-optimized"> {
  static constexpr std::string_view summary = "Sets optimized_for_vulkan, which the emitter needs";
  using needs = list<tensor::functional>;
  using gives = list<optimized_for_vulkan>;

  static bool run(tensor_module& m) {
    m.attributes.emplace(detail::transfers_attribute, "true");
    return m.attributes.emplace(optimized_for_vulkan::name, "true").second;
  }
};

}
