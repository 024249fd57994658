// The pipelines that backends start from.
#pragma once
#include <graft/passes/conv1d_to_conv2d.hpp>
#include <graft/passes/conv3d_to_conv2d.hpp>
#include <graft/passes/decompose_batch_norm.hpp>
#include <graft/passes/fold_batch_norm.hpp>
#include <graft/passes/freeze.hpp>
#include <graft/passes/fuse_attention.hpp>
#include <graft/passes/fuse_dequantize.hpp>
#include <graft/passes/fuse_dynamic_quantization.hpp>
#include <graft/passes/fuse_gated_activations.hpp>
#include <graft/passes/fuse_linear.hpp>
#include <graft/passes/fuse_norms.hpp>
#include <graft/passes/fuse_pad.hpp>
#include <graft/passes/fuse_transpose.hpp>
#include <graft/passes/lower_copy.hpp>
#include <graft/passes/normalize_view_base.hpp>
#include <graft/passes/remove_assertions.hpp>
#include <graft/passes/remove_dropout.hpp>
#include <graft/passes/remove_mutation.hpp>
#include <graft/passes/remove_redundant_cast.hpp>
#include <graft/passes/remove_redundant_concat.hpp>
#include <graft/passes/remove_redundant_expand.hpp>
#include <graft/passes/remove_redundant_pad.hpp>
#include <graft/passes/remove_redundant_permute.hpp>
#include <graft/passes/remove_redundant_reshape.hpp>
#include <graft/passes/remove_redundant_slice.hpp>
#include <graft/passes/simplify_arithmetic.hpp>
#include <graft/passes/sink_constants.hpp>
#include <graft/passes/split_grouped_conv.hpp>

namespace graft::inline v0::tensor {

/// Removes what only a reader writes, so that no backend has to know it.
using prepare = pipeline<remove_mutation, freeze, remove_dropout, remove_assertions, lower_copy>;

/// Removes needless work. It makes no compound operator, so it undoes no decomposition.
using tidy = fixpoint<fold_constants, normalize_view_base, remove_redundant_reshape,
                      remove_redundant_permute, remove_redundant_expand, remove_redundant_slice,
                      remove_redundant_concat, remove_redundant_pad, remove_redundant_cast,
                      simplify_arithmetic, cse, dce>;

/// `simplify` is a `tidy` that also recognises compound operators, and folds what it can into their
/// weights. `shared_pipeline` is what every backend runs before its own passes.
/// @{
using simplify = tidy::after<simplify_arithmetic, fuse_dequantize, fuse_transpose, fuse_linear,
                             fuse_dynamic_quantization, fuse_attention, fuse_norms,
                             fuse_gated_activations, fuse_pad, fold_batch_norm, sink_constants>;

using shared_pipeline = pipeline<prepare, simplify>;
/// @}

/// For a backend to choose from, if it lacks the operators that they remove.
using optional_passes =
    pipeline<decompose_batch_norm, conv3d_to_conv2d, conv1d_to_conv2d, split_grouped_conv>;

}
