// Include this in the place of <graft/passes.hpp>, to use the copy of each pass that
// precompiled_passes.cpp holds. Edited pipelines use those too.
#pragma once
#include <graft/passes.hpp>

// clang-format off
#define GRAFTC_PASSES(EACH) \
  EACH(remove_mutation) EACH(freeze) EACH(remove_dropout) EACH(remove_assertions) EACH(lower_copy) \
  EACH(normalize_view_base) EACH(remove_redundant_reshape) EACH(remove_redundant_permute) \
  EACH(remove_redundant_expand) EACH(remove_redundant_slice) EACH(remove_redundant_concat) \
  EACH(remove_redundant_pad) EACH(remove_redundant_cast) EACH(simplify_arithmetic) \
  EACH(fuse_transpose) EACH(fuse_linear) EACH(fuse_attention) EACH(fuse_norms) EACH(fuse_pad) \
  EACH(fold_batch_norm) EACH(decompose_batch_norm) EACH(conv3d_to_conv2d) EACH(conv1d_to_conv2d) \
  EACH(split_grouped_conv) EACH(fuse_gated_activations) EACH(fuse_dequantize)
// clang-format on

// Each list of passes comes after `extern` in its header, and without it in its source file.
#define GRAFTC_COMPILED_PASS(pass)                                                                 \
  template const detail::pass_info<tensor::domain>& detail::info_of_pass<pass, tensor::domain>();
#define GRAFTC_PASS(name) GRAFTC_COMPILED_PASS(tensor::name)

namespace graft::inline v0 {

GRAFTC_PASSES(extern GRAFTC_PASS)

}
