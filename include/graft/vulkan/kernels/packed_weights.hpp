// Quantised weights are views: each kernel that reads one unpacks it in its own loop.
#pragma once
#include <graft/vulkan/kernels/movement.hpp>
#include <graft/vulkan/ops/packed_weights.hpp>

namespace graft::inline v0::vulkan::detail {

/// As `stream_position`.
inline glsl::index in_stream(glsl::block& code, const glsl::index& at, std::int64_t blocks,
                             std::int64_t units, std::int64_t unit) {
  return code.follow(
      at, glsl::along({ceil_div(size_expr(blocks), stream_blocks), units, stream_blocks, unit},
                      {0, 2, 1, 3}));
}

inline std::string streamed_formula(element_code& code, node_id n, const glsl::index& at) {
  return code.operand(n, 0,
                      code.follow(at, glsl::along(code.operand_type(n, 0).shape, {0, 2, 1, 3})));
}

inline std::string unpack_formula(element_code& code, node_id n, const glsl::index& at) {
  const auto& op = code.op<unpack_op>(n);
  const auto [row, column] = code.divide(at, op.columns);
  const auto [rows, in_rows] = code.divide(row, 4);
  const auto [quad, in_quad] = code.divide(column, 4);
  return code.operand(
      n, 0, (rows * ceil_div(size_expr(op.columns), 4) + quad) * 16 + in_rows * 4 + in_quad);
}

inline std::string dequantize_pack_formula(element_code& code, node_id n, const glsl::index& at) {
  const auto& op = code.op<dequantize_pack_op>(n);
  const auto field = [&](std::int64_t first, const glsl::index& i, std::int64_t bits) {
    const auto [word, part] = code.divide(i, 32 / bits);
    const std::string whole = code.operand(n, 0, word + first);
    return bits == 32
               ? whole
               : message("bitfieldExtract(", whole, ", ", code.name(part * bits), ", ", bits, ')');
  };
  const auto [square, within] = code.divide(at, 16);
  const auto [rows, quad] = code.divide(square, op.column_quads());
  const glsl::index block = code.divide(quad, op.block / 4).quotient;
  glsl::index owner = (rows * op.blocks() + block) * 4 + code.divide(within, 4).quotient;
  glsl::index own = at;
  if (op.streams) {
    owner = in_stream(code, owner, op.row_quads(), op.blocks(), 4);
    const std::int64_t unit = stream_unit(op.code_bits);
    own = in_stream(code, at, op.row_quads(), 16 * op.column_quads() / unit, unit);
  }
  const std::string bits = field(op.first_scale(), owner, op.scale_bits);
  const std::string scale =
      code.let("float", glsl::fill_in(op.scale_bits == 32 ? "intBitsToFloat($0)"
                                                          : "unpackHalf2x16(uint($0)).x",
                                      {bits}));
  const std::string zero = op.has_zero_points ? " - " + field(op.first_zero_point(), owner, 8) : "";
  return message("float(", field(0, own, op.code_bits), zero, ") * ", scale);
}

inline std::string dequantize_blocks_formula(element_code& code, node_id n, const glsl::index& at) {
  const int_list& block = code.op<tensor::dequantize_blocks_op>(n).block;
  const tensor_type& type = code.operand_type(n, 0);
  glsl::index owner;
  for (std::int64_t axis = 0; axis < type.rank(); ++axis)
    if (const size_expr& count = code.operand_type(n, 1).size(axis); count != 1)
      owner = owner * count +
              code.divide(split_at(code, at, type.shape, axis).along, block[axis]).quotient;
  const std::string steps = glsl::converted(type.element, dtype::float32, code.operand(n, 0, at));
  const std::string scale = code.operand(n, 1, owner);
  return glsl::fill_in("($0 - float($2)) * $1", {steps, scale, code.operand(n, 2, owner)});
}

struct packed_weight_kernels {
  static void add_to(kernel_table& table) {
    add_kernel<streamed_op>(table, {fusion::view, streamed_formula});
    add_kernel<unpack_op>(table, {fusion::view, unpack_formula});
    add_kernel<dequantize_pack_op>(table, {fusion::view, dequantize_pack_formula});
    add_kernel<tensor::dequantize_blocks_op>(table, {fusion::indexed, dequantize_blocks_formula});
  }
};

}
