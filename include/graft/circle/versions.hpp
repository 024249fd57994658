// The version that TFLite wants an operator to have. A lower one lets an older runtime misread the
// file, and a higher one makes it refuse what it could run.
#pragma once
#include <graft/circle/operators.hpp>
#include <graft/circle/profiles/capabilities.hpp>

namespace graft::inline v0::circle::detail {

/// The version in which an operator learnt to read these types.
struct type_version {
  builtin code;
  dtype_set types;
  std::int32_t version;
};

/// It covers the types that LiteRT's profile has for each operator.
inline constexpr auto type_versions = std::to_array<type_version>({
    {builtin::abs, dtype::int32, 5},
    {builtin::add, dtype::int8, 2},
    {builtin::add, dtype::int64, 4},
    {builtin::average_pool_2d, dtype::int8, 2},
    {builtin::cast, dtype::int8, 3},
    {builtin::cast, dtype_set(dtype::float16) | dtype::float64, 5},
    {builtin::concatenation, dtype::int8, 2},
    {builtin::conv_2d, dtype::int8, 3},
    {builtin::depthwise_conv_2d, dtype::int8, 3},
    {builtin::dequantize, dtype::int8, 2},
    {builtin::fully_connected, dtype::int8, 4},
    {builtin::gather, dtype::int8, 2},
    {builtin::gather, dtype::boolean, 3},
    {builtin::max_pool_2d, dtype::int8, 2},
    {builtin::mean, dtype::int8, 2},
    {builtin::mul, dtype::int8, 2},
    {builtin::mul, dtype::int64, 5},
    {builtin::pad, dtype::int8, 2},
    {builtin::pad, dtype::boolean, 5},
    {builtin::padv2, dtype::int8, 2},
    {builtin::padv2, dtype::boolean, 5},
    {builtin::reverse_v2, dtype::boolean, 2},
    {builtin::sign, dtype::int32, 2},
    {builtin::slice, dtype::int8, 2},
    {builtin::strided_slice, dtype::int8, 2},
    {builtin::strided_slice, dtype::boolean, 3},
    {builtin::sub, dtype::int8, 2},
    {builtin::sub, dtype::int64, 4},
    {builtin::transpose, dtype::int8, 2},
    {builtin::transpose, dtype::boolean, 3},
    {builtin::transpose_conv, dtype::int8, 2},
});

/// Whether a quantised MUL scales its products up.
inline bool magnifies(const builtin_op& op) {
  return op.operand_grid(0) && op.operand_grid(1) && op.result_grid() &&
         op.grids[0].scales[0] * op.grids[1].scales[0] / op.result_grid().scales[0] >= 1;
}

/// The version that its options, operands and rank call for.
inline std::int32_t form_version(const builtin_op& op, const tensor_graph& g, node_id n) {
  const auto operand = [&](std::size_t i) -> const tensor_type& {
    return g.type_of(g.operand(n, i));
  };
  const auto since = [](std::int32_t version, bool used) { return used ? version : 1; };
  const auto is_set = [&](std::string_view option) { return op.options.flag(option); };
  const std::int64_t rank = op.results[0].rank();
  switch (op.code) {
  case builtin::broadcast_to:
    return 2;
  case builtin::conv_2d:
    return since(6, operand(0).size(3) != operand(1).size(3));
  case builtin::depthwise_conv_2d:
    return since(2, op.options.whole("dilation_h_factor") > 1 ||
                        op.options.whole("dilation_w_factor") > 1);
  case builtin::dequantize:
    return since(5, op.operand_grid(0).per_channel());
  case builtin::div:
    return since(2, rank > 4 && operand(0).shape != operand(1).shape);
  case builtin::maximum:
  case builtin::minimum:
  case builtin::sub:
    return since(3, rank > 4 && operand(0).shape != operand(1).shape);
  case builtin::mul:
    return since(3, magnifies(op));
  case builtin::fully_connected: // An absent bias is written as -1, which needs no version.
    return since(5, is_set("keep_num_dims"));
  case builtin::resize_bilinear:
    return since(3, is_set("half_pixel_centers"));
  case builtin::resize_nearest_neighbor:
    return since(3, is_set("half_pixel_centers") || is_set("align_corners"));
  case builtin::transpose_conv:
    return since(3, g.operand_count(n) == 4);
  case builtin::pad:
  case builtin::padv2:
  case builtin::strided_slice:
    return since(4, rank > 4);
  case builtin::slice:
    return since(5, rank > 4);
  case builtin::transpose:
    return rank > 5 ? 6 : since(4, rank > 4);
  default:
    return 1;
  }
}

inline std::int32_t version_of(const tensor_graph& g, node_id n) {
  const builtin_op& op = *g.get_if<builtin_op>(n);
  const dtype read = g.type_of(g.operand(n, data_operand(op.code))).element;
  const auto is_used = [&](dtype_set types) {
    return types.has(read) || (op.code == builtin::cast && types.has(op.results[0].element));
  };
  std::int32_t version = form_version(op, g, n);
  for (const type_version& entry : type_versions)
    if (entry.code == op.code && is_used(entry.types))
      version = std::max(version, entry.version);
  return version;
}

}
