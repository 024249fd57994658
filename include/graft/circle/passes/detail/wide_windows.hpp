// Convolutions whose strides or dilations are too long for their kernels.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>

namespace graft::inline v0::circle::detail {

/// Along one axis whose step is too long, each window is copied out and joins the batch.
inline rewrite_result convolve_by_windows(const target& runtime, const conv_op& op,
                                          const root_expr& y, const expr& x, const expr& weight,
                                          const expr& bias) {
  std::int64_t i = 0;
  while (i < x.rank() - 2 && std::max(op.stride[i], op.dilation[i]) <= runtime->longest_step)
    ++i;
  if (i == x.rank() - 2)
    return decline("the kernel takes its strides and dilations");
  const std::int64_t axis = 2 + i;
  const expr starts = make_iota(x.graph(), y.size(axis)) * op.stride[i];
  const expr taps = make_iota(x.graph(), weight.size(axis)) * op.dilation[i];
  const expr windows = x.pad(axis, op.pad_before[i], op.pad_after[i])
                           .take(axis, (starts.unsqueeze(1) + taps).cast(dtype::int32));
  const conv_op dense{replaced(op.stride, i, 1), replaced(op.pad_before, i, 0),
                      replaced(op.pad_after, i, 0), replaced(op.dilation, i, 1), op.groups};
  return windows.move_axis(axis, 1)
      .flatten(0, 1)
      .apply(dense, weight, bias)
      .reshape(spliced(spliced(y.shape(), axis, 1), 1, 0, {y.size(axis)}))
      .move_axis(1, axis);
}

}
