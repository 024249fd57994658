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
  EACH(split_grouped_conv) EACH(fuse_gated_activations)
// clang-format on

#define GRAFTC_PASS(name)                                                                          \
  template const detail::pass_info<tensor::domain>&                                                \
  detail::info_of_pass<tensor::name, tensor::domain>();
#define GRAFTC_EXTERN_PASS(name) extern GRAFTC_PASS(name)

namespace graft::inline v0 {

GRAFTC_PASSES(GRAFTC_EXTERN_PASS)

}
