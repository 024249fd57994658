// What the Vulkan rules are written with.
#pragma once
#include <graft/passes/rules.hpp>
#include <graft/vulkan/operators.hpp>

namespace graft::inline v0::vulkan {

/// Names of `graft::tensor` that the Vulkan passes are declared with.
/// @{
using tensor::functional;
using tensor::functional_rewrite;
/// @}

namespace rules {

using namespace tensor;
using namespace tensor::rules;

/// [outputs, inputs], or [groups, outputs, inputs].
inline expr packed_matrix(const expr& weight) {
  const expr grouped = weight.rank() == 2 ? weight.unsqueeze(0) : weight;
  return grouped.unsqueeze(2).apply(pack_op{pack_layout::matrix});
}

inline expr packed_linear(const expr& input, const expr& weight, value addend,
                          const zero_points& zeros = {}) {
  return input.apply(run_linear_op{weight.size(weight.rank() - 2), unbounded, zeros},
                     packed_matrix(weight), addend);
}

/// `Conv` is `conv_op` or `conv_transpose_op`.
template <class Conv>
expr packed_conv(const Conv& by, const expr& input, const expr& weight, value addend,
                 const zero_points& zeros = {}) {
  const run_conv_op run{{by.stride, by.pad_before, by.pad_after, by.dilation, by.groups},
                        std::same_as<Conv, conv_transpose_op>,
                        fixed_shape(weight.shape()),
                        unbounded,
                        zeros};
  const expr ordered = weight.reshape(to_dimensions(run.grouped())).permute(run.order());
  return input.apply(run, ordered.apply(pack_op{run.layout()}), addend);
}

}
}
