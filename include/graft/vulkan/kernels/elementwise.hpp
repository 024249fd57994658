// Formulas for the elementwise operators, and for tensors that need no operand.
#pragma once
#include <graft/vulkan/emit/element_code.hpp>
#include <graft/vulkan/kernels/scalar_formulas.hpp>

#include <cmath>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail {

inline std::string function_formula(element_code& code, node_id n, const glsl::index& at) {
  std::vector<std::string> operands;
  for (std::size_t i = 0; i < code.graph().operand_count(n); ++i)
    operands.push_back(code.broadcast_operand(n, i, at));
  const scalar_formula& row = scalar_formulas[row_of(code.graph().op(n).name())];
  code.owner().library.elementary |= row.is_elementary;
  code.owner().library.integers |= row.is_elementary && is_integer(code.result_type(n).element);
  return glsl::narrowed(code.result_type(n).element,
                        row.of(code.operand_type(n, 0).element, operands));
}

/// NaN stays NaN. An infinite bound is no bound.
inline std::string clamped(glsl::block& code, dtype element, std::string x, double low,
                           double high) {
  if (low != -HUGE_VAL)
    x = code.let(element,
                 scalar_expression(binary::maximum, element, {glsl::literal(element, low), x}));
  if (high != HUGE_VAL)
    x = code.let(element,
                 scalar_expression(binary::minimum, element, {glsl::literal(element, high), x}));
  return x;
}

inline std::string clamp_formula(element_code& code, node_id n, const glsl::index& at) {
  const auto& op = code.op<tensor::clamp_op>(n);
  const dtype element = code.result_type(n).element;
  return glsl::narrowed(element, clamped(code, element, code.operand(n, 0, at), op.low, op.high));
}

inline std::string choose_formula(element_code& code, node_id n, const glsl::index& at) {
  const std::string test = code.broadcast_operand(n, 0, at);
  const std::string yes = code.broadcast_operand(n, 1, at);
  return code.select(code.result_type(n).element, test, yes, code.broadcast_operand(n, 2, at));
}

inline std::string cast_formula(element_code& code, node_id n, const glsl::index& at) {
  const dtype to = code.result_type(n).element;
  return glsl::narrowed(
      to, glsl::converted(code.operand_type(n, 0).element, to, code.operand(n, 0, at)));
}

/// GLSL holds a half as a float already, so widening a cache of halves copies nothing.
inline bool widens_halves(const tensor_graph& g, node_id n) {
  const dtype from = g.type_of(g.operand(n, 0)).element;
  return is_floating(from) && size_of(from) == 2 && g.type_of({n, 0}).element == dtype::float32;
}

inline std::string iota_formula(element_code& code, node_id, const glsl::index& at) {
  return message("to_long(", code.name(at), ')');
}

inline std::string size_formula(element_code& code, node_id n, const glsl::index&) {
  return message("to_long(", code.owner().parameter(code.op<tensor::sym_size_op>(n).size), ')');
}

struct elementwise_kernels {
  static void add_to(kernel_table& table) {
    using enum fusion;
    for (const scalar_formula& row : scalar_formulas)
      table[row.name.text] = {elementwise, function_formula, nullptr,
                              row.failure, row.loops,        is_integer};
    add_kernel<tensor::clamp_op>(table, {elementwise, clamp_formula});
    add_kernel<tensor::choose_op>(table, {elementwise, choose_formula});
    add_kernel<tensor::cast_op>(
        table, {.role = elementwise, .formula = cast_formula, .is_free = widens_halves});
    add_kernel<tensor::iota_op>(table, {view, iota_formula});
    add_kernel<tensor::sym_size_op>(table, {view, size_formula});
  }
};

}
