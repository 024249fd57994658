// Formulas for the elementwise operators, and for tensors that need no operand.
#pragma once
#include <graft/vulkan/emit/element_code.hpp>

#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan::detail {

/// A function of `$0` and `$1` for each `glsl::scalar`: float, double, int, long and bool.
/// "=" repeats the one before, and "" is not available.
struct scalar_formula {
  std::string_view name;
  std::array<std::string_view, 5> patterns;
};

// clang-format off
inline constexpr auto scalar_formulas = std::to_array<scalar_formula>({
    {"abs", {"abs($0)", "=", "=", "long_abs($0)"}},
    {"neg", {"-$0", "=", "=", "long_neg($0)"}},
    {"sign", {"float($0 > 0.0) - float($0 < 0.0)", "=", "sign($0)",
              "to_long(long_negative($0) ? -1 : int($0 != uvec2(0)))"}},
    {"floor", {"floor($0)", "="}},
    {"ceil", {"ceil($0)", "="}},
    {"round", {"roundEven($0)", "="}},
    {"trunc", {"trunc($0)", "="}},
    {"sqrt", {"square_root($0)", "="}},
    {"rsqrt", {"1.0 / square_root($0)", "="}},
    {"exp", {"exponential($0)", "="}},
    {"expm1", {"expm1($0)", "="}},
    {"log", {"logarithm($0)", "="}},
    {"log1p", {"log1p($0)", "="}},
    {"sin", {"sine($0, false)", "="}},
    {"cos", {"sine($0, true)", "="}},
    {"tanh", {"hyperbolic_tangent($0)", "="}},
    {"erf", {"erf($0)", "="}},
    {"sigmoid", {"sigmoid($0)", "="}},
    {"silu", {"$0 * sigmoid($0)", "="}},
    {"gelu", {"gelu($0)", "="}},
    {"gelu_tanh", {"gelu_tanh($0)", "="}},
    {"hardswish", {"$0 * clamp($0 + 3.0, 0.0, 6.0) / 6.0", "="}},
    {"logical_not", {"", "", "", "", "!$0"}},
    {"add", {"$0 + $1", "=", "=", "long_add($0, $1)", "$0 || $1"}},
    {"sub", {"$0 - $1", "=", "=", "long_sub($0, $1)"}},
    {"mul", {"$0 * $1", "=", "=", "long_mul($0, $1)", "$0 && $1"}},
    {"div", {"$0 / $1", "="}},
    {"floor_divide", {"floor_quotient($0, $1)", "=",
                      "int(long_floor_divide(to_long($0), to_long($1)).x)",
                      "long_floor_divide($0, $1).xy"}},
    {"remainder", {"floor_remainder($0, $1)", "=",
                   "int(long_floor_divide(to_long($0), to_long($1)).z)",
                   "long_floor_divide($0, $1).zw"}},
    {"fmod", {"fmod($0, $1)", "=", "int(long_divide(to_long($0), to_long($1)).z)",
              "long_divide($0, $1).zw"}},
    {"pow", {"power($0, $1)", "=", "int(long_power(to_long($0), to_long($1)).x)",
             "long_power($0, $1)"}},
    {"maximum", {"maximum($0, $1)", "=", "max($0, $1)", "long_less($0, $1) ? $1 : $0", "$0 || $1"}},
    {"minimum", {"minimum($0, $1)", "=", "min($0, $1)", "long_less($1, $0) ? $1 : $0", "$0 && $1"}},
    {"atan2", {"angle_of($0, $1)", "="}},
    {"bit_and", {"", "", "$0 & $1", "=", "$0 && $1"}},
    {"bit_or", {"", "", "$0 | $1", "=", "$0 || $1"}},
    {"bit_xor", {"", "", "$0 ^ $1", "=", "$0 != $1"}},
    {"equal", {"$0 == $1 && !is_nan($0)", "=", "$0 == $1", "=", "="}},
    {"not_equal", {"$0 != $1 || is_nan($0)", "=", "$0 != $1", "=", "="}},
    {"less", {"$0 < $1", "=", "=", "long_less($0, $1)", "!$0 && $1"}},
    {"less_equal", {"$0 <= $1", "=", "=", "!long_less($1, $0)", "!$0 || $1"}},
});
// clang-format on

/// The operands must be names or literals. The result is not yet narrowed to its dtype.
inline std::string scalar_expression(std::string_view function, dtype element,
                                     const std::vector<std::string>& operands) {
  const auto named = [&](const scalar_formula& row) { return row.name == function; };
  const auto& patterns =
      std::find_if(scalar_formulas.begin(), scalar_formulas.end(), named)->patterns;
  auto column = static_cast<std::size_t>(glsl::scalar_of(element));
  while (patterns[column] == "=")
    --column;
  if (patterns[column].empty())
    fail("Vulkan has no ", function, " of ", element);
  return glsl::fill_in(patterns[column], operands);
}

inline std::string function_formula(element_code& code, node_id n, const glsl::index& at) {
  std::vector<std::string> operands;
  for (std::size_t i = 0; i < code.graph().operand_count(n); ++i)
    operands.push_back(code.broadcast_operand(n, i, at));
  const dtype element = code.operand_type(n, 0).element;
  return glsl::narrowed(code.result_type(n).element,
                        scalar_expression(code.graph().op(n).name(), element, operands));
}

/// NaN stays NaN. An infinite bound is no bound.
inline std::string clamped(glsl::block& code, dtype element, std::string x, double low,
                           double high) {
  if (low != -HUGE_VAL)
    x = code.let(element, scalar_expression("maximum", element, {glsl::literal(element, low), x}));
  if (high != HUGE_VAL)
    x = code.let(element, scalar_expression("minimum", element, {glsl::literal(element, high), x}));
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
      table[row.name] = {elementwise, function_formula};
    for (const std::string_view division : {"floor_divide", "remainder", "fmod"}) {
      table[division].failure = "an integer was divided by zero";
      table[division].loops = [](dtype) { return true; };
    }
    table["pow"].loops = is_integer;
    for (const std::string_view series : {"erf", "gelu"})
      table[series].loops = [](dtype element) { return element == dtype::float64; };
    add_kernel<tensor::clamp_op>(table, {elementwise, clamp_formula});
    add_kernel<tensor::choose_op>(table, {elementwise, choose_formula});
    add_kernel<tensor::cast_op>(table, {elementwise, cast_formula});
    add_kernel<tensor::iota_op>(table, {view, iota_formula});
    add_kernel<tensor::sym_size_op>(table, {view, size_formula});
  }
};

}
