// Include this in the place of <graft/vulkan/pipeline.hpp>, to use the one copy of each pass.
#pragma once
#include "precompiled_passes.hpp"

#include <graft/vulkan/pipeline.hpp>

// clang-format off
#define GRAFTC_VULKAN_PASSES(EACH) \
  EACH(merge_projections) EACH(decompose_for_kernels) EACH(split_large_operands) \
  EACH(lower_quantized) EACH(use_winograd) EACH(insert_prepack) EACH(fuse_clamp) \
  EACH(fold_prepack) EACH(halve_weights) EACH(insert_transfers) EACH(mark_optimized)
// clang-format on

#define GRAFTC_VULKAN_PASS(name) GRAFTC_COMPILED_PASS(vulkan::name)

namespace graft::inline v0 {

GRAFTC_VULKAN_PASSES(extern GRAFTC_VULKAN_PASS)

}
