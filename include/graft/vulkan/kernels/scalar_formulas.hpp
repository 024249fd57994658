// The GLSL for each elementwise function of the tensor layer.
#pragma once
#include <graft/vulkan/glsl/scalars.hpp>
#include <graft/vulkan/ops/names.hpp>

#include <array>
#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan::detail {

using tensor::binary;
using tensor::comparison;
using tensor::unary;

/// The name of a function's operator. It is made from an enumerator, so a typo fails the build.
struct function_name {
  std::string_view text;

  constexpr function_name(unary function) : text(to_string(function)) {}
  constexpr function_name(binary function) : text(to_string(function)) {}
  constexpr function_name(comparison function) : text(to_string(function)) {}
};

struct scalar_formula {
  function_name name;
  /// A function of `$0` and `$1` for each `glsl::scalar`: float, double, int, long and bool.
  /// "=" repeats the one before, and "" is not available.
  std::array<std::string_view, 5> patterns;
  /// As in `kernel_entry`.
  bool (*loops)(dtype element) = nullptr;
  std::string_view failure{};
  bool is_elementary = false;

  /// The operands must be names or literals. The result is not yet narrowed to its dtype.
  std::string of(dtype element, const std::vector<std::string>& operands) const {
    auto column = static_cast<std::size_t>(glsl::scalar_of(element));
    while (column != 0 && patterns[column] == "=")
      --column;
    if (patterns[column].empty())
      fail("Vulkan has no ", name.text, " of ", element);
    return glsl::fill_in(patterns[column], operands);
  }
};

/// For a row that calls one of the elementary functions of shaders/.
constexpr scalar_formula elementary(scalar_formula row) { return row.is_elementary = true, row; }

constexpr bool always(dtype) { return true; }
constexpr bool is_float64(dtype element) { return element == dtype::float64; }
inline constexpr std::string_view divided_by_zero = "an integer was divided by zero";

// clang-format off
inline constexpr auto scalar_formulas = std::to_array<scalar_formula>({
    {unary::abs, {"abs($0)", "=", "=", "long_abs($0)"}},
    {unary::neg, {"-$0", "=", "=", "long_neg($0)"}},
    {unary::sign,
     {"float($0 > 0.0) - float($0 < 0.0)", "=", "sign($0)",
      "to_long(long_negative($0) ? -1 : int($0 != uvec2(0)))"}},
    {unary::floor, {"floor($0)", "="}},
    {unary::ceil, {"ceil($0)", "="}},
    {unary::round, {"roundEven($0)", "round_to_even($0)"}},
    {unary::trunc, {"trunc($0)", "="}},
    {unary::sqrt, {"square_root($0)", "="}},
    {unary::rsqrt, {"quotient(1.0, square_root($0))", "quotient(1.0lf, square_root($0))"}},
    elementary({unary::exp, {"exponential($0)", "="}}),
    elementary({unary::expm1, {"expm1($0)", "="}}),
    elementary({unary::log, {"logarithm($0)", "="}}),
    elementary({unary::log1p, {"log1p($0)", "="}}),
    elementary({unary::sin, {"sine($0, false)", "="}}),
    elementary({unary::cos, {"sine($0, true)", "="}}),
    elementary({unary::tanh, {"hyperbolic_tangent($0)", "="}}),
    elementary({unary::erf, {"erf($0)", "="}, is_float64}),
    elementary({unary::sigmoid, {"sigmoid($0)", "="}}),
    elementary({unary::silu, {"$0 * sigmoid($0)", "="}}),
    elementary({unary::gelu, {"gelu($0)", "="}, is_float64}),
    elementary({unary::gelu_tanh, {"gelu_tanh($0)", "="}}),
    {unary::hardswish, {"hardswish($0)", "="}},
    {unary::logical_not, {"", "", "", "", "!$0"}},
    {binary::add, {"$0 + $1", "=", "=", "long_add($0, $1)", "$0 || $1"}},
    {binary::sub, {"$0 - $1", "=", "=", "long_sub($0, $1)"}},
    {binary::mul, {"$0 * $1", "=", "=", "long_mul($0, $1)", "$0 && $1"}},
    {binary::div, {"quotient($0, $1)", "="}},
    elementary({binary::floor_divide,
     {"floor_quotient($0, $1)", "=", "int(long_floor_divide(to_long($0), to_long($1)).x)",
      "long_floor_divide($0, $1).xy"},
     always, divided_by_zero}),
    elementary({binary::remainder,
     {"floor_remainder($0, $1)", "=", "int(long_floor_divide(to_long($0), to_long($1)).z)",
      "long_floor_divide($0, $1).zw"},
     always, divided_by_zero}),
    elementary({binary::fmod,
     {"fmod($0, $1)", "=", "int(long_divide(to_long($0), to_long($1)).z)",
      "long_divide($0, $1).zw"},
     always, divided_by_zero}),
    elementary({binary::pow,
     {"power($0, $1)", "=", "int(long_power(to_long($0), to_long($1)).x)", "long_power($0, $1)"},
     is_integer}),
    {binary::maximum,
     {"maximum($0, $1)", "=", "max($0, $1)", "long_less($0, $1) ? $1 : $0", "$0 || $1"}},
    {binary::minimum,
     {"minimum($0, $1)", "=", "min($0, $1)", "long_less($1, $0) ? $1 : $0", "$0 && $1"}},
    elementary({binary::atan2, {"angle_of($0, $1)", "="}}),
    {binary::bit_and, {"", "", "$0 & $1", "=", "$0 && $1"}},
    {binary::bit_or, {"", "", "$0 | $1", "=", "$0 || $1"}},
    {binary::bit_xor, {"", "", "$0 ^ $1", "=", "$0 != $1"}},
    {comparison::equal, {"$0 == $1 && !is_nan($0)", "=", "$0 == $1", "=", "="}},
    {comparison::not_equal, {"$0 != $1 || is_nan($0)", "=", "$0 != $1", "=", "="}},
    {comparison::less, {"$0 < $1", "=", "=", "long_less($0, $1)", "!$0 && $1"}},
    {comparison::less_equal, {"$0 <= $1", "=", "=", "!long_less($1, $0)", "!$0 || $1"}},
});
// clang-format on

/// The size of the table if there is none.
constexpr std::size_t row_of(std::string_view name) {
  std::size_t row = 0;
  while (row < scalar_formulas.size() && scalar_formulas[row].name.text != name)
    ++row;
  return row;
}

template <class Op> constexpr bool has_row() {
  static_assert(row_of(Op::signature.name) < scalar_formulas.size() ||
                    std::same_as<Op, tensor::clamp_op> || std::same_as<Op, tensor::choose_op> ||
                    std::same_as<Op, tensor::cast_op>,
                "this elementwise function needs a row in vulkan/kernels/scalar_formulas.hpp");
  return true;
}
template <class... Ops> constexpr bool have_rows(list<Ops...>) { return (has_row<Ops>() && ...); }
static_assert(have_rows(tensor::elementwise_operators{}));

inline std::string scalar_expression(function_name function, dtype element,
                                     const std::vector<std::string>& operands) {
  return scalar_formulas[row_of(function.text)].of(element, operands);
}

}
