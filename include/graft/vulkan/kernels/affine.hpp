// Formulas that scale and shift: batch norm, and the quantised operators.
#pragma once
#include <graft/vulkan/kernels/movement.hpp>
#include <graft/vulkan/ops/norm.hpp>
#include <graft/vulkan/ops/quantized.hpp>

#include <optional>
#include <string>

namespace graft::inline v0::vulkan::detail {

inline std::string batch_norm_formula(element_code& code, node_id n, const glsl::index& at) {
  const tensor_type& type = code.result_type(n);
  const auto [block, part] = code.divide(split_at(code, at, type.shape, 1).along, 4);
  const std::string x = code.operand(n, 0, at);
  const std::string scale = code.operand(n, 1, block * 8 + part);
  const std::string shift = code.operand(n, 1, block * 8 + 4 + part);
  return glsl::narrowed(type.element, message(x, " * ", scale, " + ", shift));
}

/// The element, its scale and its zero point.
inline std::vector<std::string> on_grid(element_code& code, node_id n, const glsl::index& at,
                                        std::optional<std::int64_t> axis, dtype real) {
  const glsl::index channel = axis ? split_at(code, at, code.result_type(n).shape, *axis).along : 0;
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < 3; ++i)
    parts.push_back(glsl::converted(code.operand_type(n, i).element, real,
                                    code.operand(n, i, i == 0 ? at : channel)));
  return parts;
}

inline std::string quantize_formula(element_code& code, node_id n, const glsl::index& at) {
  const auto& op = code.op<tensor::quantize_op>(n);
  constexpr dtype real = dtype::float32;
  const std::vector<std::string> parts = on_grid(code, n, at, op.axis, real);
  const std::optional<double> scale = tensor::scalar_of(code.graph(), code.graph().operand(n, 1));
  const std::string inverse =
      scale ? glsl::literal(real, 1 / float(*scale)) : message("quotient(1.0, ", parts[1], ')');
  const std::string steps =
      code.let(real, message("roundEven(", parts[0], " * ", inverse, ") + ", parts[2]));
  const auto bound = [&](std::int64_t number) { return glsl::integer_literal(op.to, number); };
  return message(steps, " >= ", glsl::literal(real, double(op.high)), " ? ", bound(op.high), " : ",
                 steps, " > ", glsl::literal(real, double(op.low)), " ? ",
                 glsl::converted(real, op.to, steps), " : ", bound(op.low));
}

inline std::string dequantize_formula(element_code& code, node_id n, const glsl::index& at) {
  const auto& op = code.op<tensor::dequantize_op>(n);
  return glsl::narrowed(op.to,
                        glsl::fill_in("($0 - $2) * $1", on_grid(code, n, at, op.axis, op.to)));
}

inline std::string quantized_formula(element_code& code, node_id n, const glsl::index& at) {
  const auto& op = code.op<quantized_op>(n);
  const auto scaled = [&](std::size_t i) {
    return code.let("int", message('(', code.broadcast_operand(n, i, at), " - (", op.zeros[i],
                                   ")) * ", op.factors[i]));
  };
  const std::string a = scaled(0);
  const std::string exact = message(a, op.function == arithmetic::add ? " + " : " * ", scaled(1));
  return message("clamp((", exact, " + ", 1 << (op.shift - 1), " >> ", op.shift, ") + (",
                 op.zeros[2], "), ", op.low, ", ", op.high, ')');
}

struct affine_kernels {
  static void add_to(kernel_table& table) {
    using enum fusion;
    add_kernel<run_batch_norm_op>(table, {indexed, batch_norm_formula});
    add_kernel<tensor::quantize_op>(table, {elementwise, quantize_formula});
    add_kernel<tensor::dequantize_op>(table, {elementwise, dequantize_formula});
    add_kernel<quantized_op>(table, {elementwise, quantized_formula});
  }
};

}
