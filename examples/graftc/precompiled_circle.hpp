// Include this in the place of <graft/circle.hpp>, to use the copy of each pass that
// precompiled_circle.cpp holds. Edited pipelines use those too.
#pragma once
#include "precompiled_passes.hpp"

#include <graft/circle.hpp>

// clang-format off
#define GRAFTC_CIRCLE_PASSES(EACH) \
  EACH(widen_floats) EACH(use_norm_kernels) EACH(decompose_layers) EACH(to_channels_last) \
  EACH(prepare_quantization) EACH(use_leaky_kernels) EACH(drop_leftovers) EACH(fit_types) \
  EACH(decompose_missing) EACH(avoid_slow_kernels) EACH(fit_ranks) EACH(repair_flaws) \
  EACH(lower_operators) EACH(fuse_activation) EACH(fold_quantization) EACH(work_around_runtime) \
  EACH(lower_sym_size) EACH(isolate_outputs) EACH(remove_empty) EACH(guard_windows) \
  EACH(choose_divisions) EACH(keep_nonempty) EACH(sum_in_stages) EACH(protect_views) \
  EACH(wrap_casts)
// clang-format on

#define GRAFTC_CIRCLE_PASS(name) GRAFTC_COMPILED_PASS(circle::name)

namespace graft::inline v0 {

GRAFTC_CIRCLE_PASSES(extern GRAFTC_CIRCLE_PASS)

}
