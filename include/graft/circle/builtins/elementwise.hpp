// The built-in operators that work on each element alone, and the tensor operators that they are.
#pragma once
#include <graft/circle/builtins/operator.hpp>

namespace graft::inline v0::circle {
namespace detail {

inline expr unchanged(const invocation& call) { return call[0]; }
inline expr leak(const expr& x, const expr_or_number& slope) {
  return (x > 0).choose(x, x * slope);
}

template <std::int32_t Version>
std::int32_t broadcasts_beyond_four_axes(const builtin_op& op,
                                         std::span<const tensor_type> operands) {
  return operands[0].shape != operands[1].shape ? beyond_four_axes<Version>(op, operands) : 1;
}

/// A quantised MUL that scales its products up came later.
inline std::int32_t mul_version(const builtin_op& op, std::span<const tensor_type>) {
  const bool magnifies =
      op.operand_grid(0) && op.operand_grid(1) && op.result_grid() &&
      op.grids[0].scales[0] * op.grids[1].scales[0] / op.result_grid().scales[0] >= 1;
  return magnifies ? 3 : 1;
}

} // namespace detail

namespace builtins {

using detail::define, detail::invocation, tensor::binary, tensor::comparison, tensor::unary;

// clang-format off
/// Each is the word by which patterns name the built-in operator of that name, as in
/// `builtins::add(x, y)`. It matches a `builtin_op` with that code.
/// @{
inline constexpr auto abs = define<builtin::abs>("ABS", 1, {78}, unary::abs).since(5, dtype::int32);
inline constexpr define<builtin::ceil> ceil("CEIL", 1, {}, unary::ceil);
inline constexpr define<builtin::cos> cos("COS", 1, {84}, unary::cos);
inline constexpr define<builtin::exp> exp("EXP", 1, {33}, unary::exp);
inline constexpr define<builtin::floor> floor("FLOOR", 1, {}, unary::floor);
inline constexpr define<builtin::hard_swish> hard_swish("HARD_SWISH", 1, {91}, unary::hardswish);
inline constexpr define<builtin::log> log("LOG", 1, {}, unary::log);
inline constexpr define<builtin::logistic> logistic("LOGISTIC", 1, {}, unary::sigmoid);
inline constexpr define<builtin::neg> neg("NEG", 1, {42}, unary::neg);
inline constexpr define<builtin::round> round("ROUND", 1, {}, unary::round);
inline constexpr define<builtin::rsqrt> rsqrt("RSQRT", 1, {}, unary::rsqrt);
inline constexpr define<builtin::sin> sin("SIN", 1, {}, unary::sin);
inline constexpr define<builtin::sqrt> sqrt("SQRT", 1, {}, unary::sqrt);
inline constexpr define<builtin::tanh> tanh("TANH", 1, {}, unary::tanh);
inline constexpr auto sign =
    define<builtin::sign>("SIGN", 1, {123}, unary::sign).since(2, dtype::int32);
inline constexpr define<builtin::gelu> gelu("GELU", 1, {116, option::approximate},
    [](const invocation& call) {
      return call[0].apply(call.options[option::approximate] ? unary::gelu_tanh : unary::gelu);
    });

inline constexpr define<builtin::relu> relu("RELU", 1, {}, activation::relu);
inline constexpr define<builtin::relu6> relu6("RELU6", 1, {}, activation::relu6);
inline constexpr define<builtin::relu_n1_to_1> relu_n1_to_1("RELU_N1_TO_1", 1, {},
    activation::relu_n1_to_1);
inline constexpr define<builtin::leaky_relu> leaky_relu("LEAKY_RELU", 1, {75, option::alpha},
    [](const invocation& call) { return detail::leak(call[0], call.options[option::alpha]); });
inline constexpr define<builtin::prelu> prelu("PRELU", 2, {},
    [](const invocation& call) { return detail::leak(call[0], call[1]); });

inline constexpr auto add =
    define<builtin::add>("ADD", 2, {11, option::fused_activation}, binary::add)
        .since(2, dtype::int8).since(4, dtype::int64);
inline constexpr auto sub =
    define<builtin::sub>("SUB", 2, {28, option::fused_activation}, binary::sub)
        .since(2, dtype::int8).since(4, dtype::int64)
        .versioned_by(detail::broadcasts_beyond_four_axes<3>);
inline constexpr auto mul =
    define<builtin::mul>("MUL", 2, {21, option::fused_activation}, binary::mul)
        .since(2, dtype::int8).since(5, dtype::int64).versioned_by(detail::mul_version);
inline constexpr auto div =
    define<builtin::div>("DIV", 2, {29, option::fused_activation}, binary::div)
        .versioned_by(detail::broadcasts_beyond_four_axes<2>);
inline constexpr auto maximum = define<builtin::maximum>("MAXIMUM", 2, {39}, binary::maximum)
    .versioned_by(detail::broadcasts_beyond_four_axes<3>);
inline constexpr auto minimum = define<builtin::minimum>("MINIMUM", 2, {39}, binary::minimum)
    .versioned_by(detail::broadcasts_beyond_four_axes<3>);
inline constexpr define<builtin::floor_div> floor_div("FLOOR_DIV", 2, {65}, binary::floor_divide);
inline constexpr define<builtin::floor_mod> floor_mod("FLOOR_MOD", 2, {72}, binary::remainder);
inline constexpr define<builtin::pow> pow("POW", 2, {56}, binary::pow);
inline constexpr define<builtin::bitwise_xor> bitwise_xor("BITWISE_XOR", 2, {125}, binary::bit_xor);

inline constexpr define<builtin::equal> equal("EQUAL", 2, {53}, comparison::equal);
inline constexpr define<builtin::not_equal> not_equal("NOT_EQUAL", 2, {54}, comparison::not_equal);
inline constexpr define<builtin::less> less("LESS", 2, {41}, comparison::less);
inline constexpr define<builtin::less_equal> less_equal("LESS_EQUAL", 2, {46},
    comparison::less_equal);
inline constexpr define<builtin::logical_not> logical_not("LOGICAL_NOT", 1, {63},
    unary::logical_not);
inline constexpr auto logical_and =
    define<builtin::logical_and>("LOGICAL_AND", 2, {62}, binary::bit_and).on_booleans();
inline constexpr auto logical_or =
    define<builtin::logical_or>("LOGICAL_OR", 2, {60}, binary::bit_or).on_booleans();
inline constexpr auto select_v2 = define<builtin::select_v2>("SELECT_V2", 3, {98},
    [](const invocation& call) { return call[0].choose(call[1], call[2]); }).with_data_in(1);

inline constexpr auto cast =
    define<builtin::cast>("CAST", 1, {37, option::in_data_type, option::out_data_type},
        [](const invocation& call) { return call[0].cast(call.result); })
        .since(3, dtype::int8).since(5, dtype_set(dtype::float16) | dtype::float64);
inline constexpr define<builtin::bitcast> bitcast("BITCAST", 1, {124},
    [](const invocation& call) { return call[0].apply(tensor::bitcast_op{call.result}); });
inline constexpr auto quantize =
    define<builtin::quantize>("QUANTIZE", 1, {89}, detail::unchanged).since(2, dtype::int16);
inline constexpr auto dequantize =
    define<builtin::dequantize>("DEQUANTIZE", 1, {38}, detail::unchanged).since(2, dtype::int8)
        .since(3, dtype::int16)
        .versioned_by([](const builtin_op& op, std::span<const tensor::tensor_type>) {
          return op.operand_grid(0).per_channel() ? 5 : 1;
        });
/// @}
// clang-format on

} // namespace builtins

namespace detail {

inline constexpr auto elementwise_family =
    family(builtins::abs, builtins::ceil, builtins::cos, builtins::exp, builtins::floor,
           builtins::hard_swish, builtins::log, builtins::logistic, builtins::neg, builtins::round,
           builtins::rsqrt, builtins::sin, builtins::sqrt, builtins::tanh, builtins::sign,
           builtins::gelu, builtins::relu, builtins::relu6, builtins::relu_n1_to_1,
           builtins::leaky_relu, builtins::prelu, builtins::add, builtins::sub, builtins::mul,
           builtins::div, builtins::maximum, builtins::minimum, builtins::floor_div,
           builtins::floor_mod, builtins::pow, builtins::bitwise_xor, builtins::equal,
           builtins::not_equal, builtins::less, builtins::less_equal, builtins::logical_not,
           builtins::logical_and, builtins::logical_or, builtins::select_v2, builtins::cast,
           builtins::bitcast, builtins::quantize, builtins::dequantize);

inline selection select_function(const semantics& function, dtype element) {
  const std::optional<builtin> code = builtin_for(function, element);
  return code ? selection(instruction{*code}) : std::nullopt;
}

inline selection select(unary function, const tensor_type& x) {
  if (function == unary::gelu || function == unary::gelu_tanh)
    return instruction{builtin::gelu, {option::approximate(function == unary::gelu_tanh)}};
  return select_function(function, x.element);
}

inline selection select(binary function, const tensor_type& x) {
  if (x.element == dtype::boolean && function == binary::bit_xor)
    return instruction{builtin::not_equal};
  if (x.element == dtype::boolean && (function == binary::minimum || function == binary::maximum))
    return instruction{function == binary::minimum ? builtin::logical_and : builtin::logical_or};
  return select_function(function, x.element);
}

inline selection select(const clamp_op& op, const tensor_type& x) {
  for (const activation function : {activation::relu, activation::relu6, activation::relu_n1_to_1})
    if (clamp_of(function).low == op.low && clamp_of(function).high == op.high)
      return select_function(function, x.element);
  return std::nullopt;
}

inline selection select(const choose_op&, const tensor_type&) {
  return instruction{builtin::select_v2};
}

inline selection select(const cast_op& op, const tensor_type& x) {
  return instruction{
      builtin::cast,
      {option::in_data_type(code_of(x.element)), option::out_data_type(code_of(op.to))}};
}

inline selection select(const bitcast_op& op, const tensor_type& x) {
  return when(size_of(op.to) == size_of(x.element), {builtin::bitcast});
}

inline expr make_quantize(const expr& x, dtype to, const grid& parameters) {
  return make_builtin(builtin::quantize, x.type().with(to), {x}, {}, {{}, parameters});
}

inline expr make_dequantize(const expr& x, const grid& parameters) {
  return make_builtin(builtin::dequantize, x.type().with(dtype::float32), {x}, {},
                      {parameters, {}});
}

inline expr make_cast(const expr& x, dtype to) {
  return make_instruction(*select(cast_op{to}, x.type()), {x.type().with(to)}, {x});
}

} // namespace detail
}
