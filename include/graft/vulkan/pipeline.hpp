// The passes that make a tensor module ready for the Vulkan backend.
#pragma once
#include <graft/passes.hpp>
#include <graft/vulkan/passes/choose_tiles.hpp>
#include <graft/vulkan/passes/decompose_for_kernels.hpp>
#include <graft/vulkan/passes/fold_prepack.hpp>
#include <graft/vulkan/passes/fuse_clamp.hpp>
#include <graft/vulkan/passes/fuse_kernels.hpp>
#include <graft/vulkan/passes/halve_activations.hpp>
#include <graft/vulkan/passes/halve_weights.hpp>
#include <graft/vulkan/passes/insert_prepack.hpp>
#include <graft/vulkan/passes/insert_transfers.hpp>
#include <graft/vulkan/passes/lower_quantized.hpp>
#include <graft/vulkan/passes/mark_optimized.hpp>
#include <graft/vulkan/passes/merge_projections.hpp>
#include <graft/vulkan/passes/pack_weights.hpp>
#include <graft/vulkan/passes/split_kernels.hpp>
#include <graft/vulkan/passes/split_large_activations.hpp>
#include <graft/vulkan/passes/split_large_operands.hpp>
#include <graft/vulkan/passes/split_long_lines.hpp>
#include <graft/vulkan/passes/stream_weights.hpp>
#include <graft/vulkan/passes/use_winograd.hpp>
#include <graft/vulkan/passes/write_state_in_place.hpp>

namespace graft::inline v0::vulkan {

/// What follows the passes for every backend.
using lowering =
    pipeline<merge_projections, decompose_for_kernels, split_large_activations, split_long_lines,
             write_state_in_place, split_large_operands, cse, pack_weights, share_tables,
             lower_quantized, use_winograd, insert_prepack, fuse_clamp, fold_prepack, halve_weights,
             insert_transfers, fold_constants, cse, dce, stream_weights, mark_optimized,
             split_kernels, fuse_kernels, choose_layouts, halve_activations, choose_tiles>;

/// All the passes from a module as it was read to one that `backend` writes.
using default_pipeline = pipeline<tensor::shared_pipeline, lowering>;

}
