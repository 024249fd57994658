// The version that TFLite wants an operator to have, so that an older runtime refuses what it would
// misread.
#pragma once
#include <graft/circle/operators.hpp>

namespace graft::inline v0::circle::detail {

struct type_version {
  builtin code;
  dtype element;
  std::int32_t version;
};

inline constexpr auto type_versions = std::to_array<type_version>({
    {builtin::abs, dtype::int32, 5},
    {builtin::add, dtype::int8, 2},
    {builtin::add, dtype::int64, 4},
    {builtin::average_pool_2d, dtype::int8, 2},
    {builtin::concatenation, dtype::int8, 2},
    {builtin::conv_2d, dtype::int8, 3},
    {builtin::depthwise_conv_2d, dtype::int8, 3},
    {builtin::dequantize, dtype::int8, 2},
    {builtin::fully_connected, dtype::int8, 4},
    {builtin::gather, dtype::int8, 2},
    {builtin::max_pool_2d, dtype::int8, 2},
    {builtin::mean, dtype::int8, 2},
    {builtin::mul, dtype::int8, 2},
    {builtin::mul, dtype::int64, 5},
    {builtin::pad, dtype::int8, 2},
    {builtin::padv2, dtype::int8, 2},
    {builtin::reverse_v2, dtype::boolean, 2},
    {builtin::sign, dtype::int32, 2},
    {builtin::slice, dtype::int8, 2},
    {builtin::strided_slice, dtype::int8, 2},
    {builtin::strided_slice, dtype::boolean, 3},
    {builtin::sub, dtype::int8, 2},
    {builtin::sub, dtype::int64, 4},
    {builtin::transpose, dtype::int8, 2},
    {builtin::transpose, dtype::boolean, 3},
});

/// The version that its options, operands and rank call for.
inline std::int32_t form_version(const builtin_op& op, const tensor_graph& g, node_id n) {
  const bool many_axes = op.results[0].rank() > 4;
  const auto channels = [&](std::size_t i) { return g.type_of(g.operand(n, i)).size(3); };
  switch (op.code) {
  case builtin::broadcast_to:
    return 2;
  case builtin::conv_2d:
    return channels(0) != channels(1) ? 6 : 1;
  case builtin::depthwise_conv_2d:
    return op.options.whole("dilation_h_factor") * op.options.whole("dilation_w_factor") > 1 ? 2
                                                                                             : 1;
  case builtin::dequantize:
    return op.operand_grid(0).per_channel() ? 5 : 1;
  case builtin::fully_connected:
    if (op.operand_grid(1).per_channel())
      return 12;
    return g.operand_count(n) == 2 ? 6 : op.options.flag("keep_num_dims") ? 5 : 1;
  case builtin::resize_bilinear:
    return op.options.flag("half_pixel_centers") ? 3 : 1;
  case builtin::transpose_conv:
    return 3;
  case builtin::pad:
  case builtin::padv2:
  case builtin::strided_slice:
  case builtin::transpose:
    return many_axes ? 4 : 1;
  case builtin::slice:
    return many_axes ? 5 : 1;
  default:
    return 1;
  }
}

inline std::int32_t version_of(const tensor_graph& g, node_id n) {
  const builtin_op& op = *g.get_if<builtin_op>(n);
  const dtype element = g.type_of(g.operand(n, data_operand(op.code))).element;
  std::int32_t version = form_version(op, g, n);
  for (const type_version& entry : type_versions)
    if (entry.code == op.code && entry.element == element)
      version = std::max(version, entry.version);
  return version;
}

}
