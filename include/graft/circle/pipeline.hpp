// The passes from a module as it was read to one that the Circle backend writes.
#pragma once
#include <graft/circle/passes/avoid_slow_kernels.hpp>
#include <graft/circle/passes/choose_divisions.hpp>
#include <graft/circle/passes/compound_kernels.hpp>
#include <graft/circle/passes/decompose_layers.hpp>
#include <graft/circle/passes/decompose_missing.hpp>
#include <graft/circle/passes/drop_leftovers.hpp>
#include <graft/circle/passes/drop_nan_tests.hpp>
#include <graft/circle/passes/fit_ranks.hpp>
#include <graft/circle/passes/fit_types.hpp>
#include <graft/circle/passes/fuse_activation.hpp>
#include <graft/circle/passes/hoist_sizes.hpp>
#include <graft/circle/passes/isolate_outputs.hpp>
#include <graft/circle/passes/keep_nonempty.hpp>
#include <graft/circle/passes/lower_loops.hpp>
#include <graft/circle/passes/lower_sym_size.hpp>
#include <graft/circle/passes/narrow_weights.hpp>
#include <graft/circle/passes/protect_views.hpp>
#include <graft/circle/passes/remove_empty.hpp>
#include <graft/circle/passes/repair_control_flow.hpp>
#include <graft/circle/passes/repair_flaws.hpp>
#include <graft/circle/passes/suit_gpu.hpp>
#include <graft/circle/passes/sum_in_stages.hpp>
#include <graft/circle/passes/use_weight_kernels.hpp>
#include <graft/circle/passes/widen_floats.hpp>
#include <graft/circle/passes/widen_ports.hpp>
#include <graft/circle/passes/work_around_runtime.hpp>
#include <graft/circle/passes/wrap_casts.hpp>
#include <graft/passes.hpp>
#include <graft/passes/guard_windows.hpp>
#include <graft/passes/roll_recurrent_layers.hpp>
#include <graft/passes/skip_bfloat16_rounding.hpp>

namespace graft::inline v0::circle {

/// Leaves only tensor operators that are one kernel of the runtime each.
using fit_to_runtime =
    fixpoint<fold_constants, drop_leftovers, remove_empty, widen_floats, fit_types, suit_gpu,
             decompose_missing, sum_in_stages, avoid_slow_kernels, fit_ranks, repair_flaws,
             drop_nan_tests, cse, dce>;

/// What follows the passes for every backend.
using lowering =
    pipeline<tensor::guard_windows, remove_empty, widen_floats, widen_ports,
             tensor::skip_bfloat16_rounding, tensor::roll_recurrent_layers, tensor::sink_constants,
             enter_loops, lower_loops, //
             choose_divisions, wrap_casts, tensor::decompose_batch_norm, use_norm_kernels,
             fixpoint<decompose_layers, tensor::conv3d_to_conv2d>, keep_nonempty, fold_constants,
             cse, to_channels_last, prepare_quantization, tensor::tidy, use_weight_kernels,
             expand_weights, use_leaky_kernels, fit_to_runtime, lower_operators, fuse_activation,
             fold_quantization, narrow_weights, work_around_runtime, hoist_sizes, lower_sym_size,
             cse, size_branches, isolate_outputs, isolate_loops, protect_views>;

/// All the passes from a module as it was read to one that `backend` writes.
using default_pipeline = pipeline<tensor::shared_pipeline, lowering>;

}
