// What graft needs to know of the Circle 0.10 schema. TFLite's agrees on all that they share.
#pragma once
#include <array>
#include <cstdint>
#include <graft/support/dtype.hpp>
#include <span>
#include <string_view>

namespace graft::inline v0::circle {

enum class padding_mode : std::int8_t { same, valid };
enum class activation : std::int8_t { none, relu, relu_n1_to_1, relu6 };

/// A field of an options table. It is called `name` in the schema.
struct option_slot {
  enum class scalar : std::uint8_t { boolean, int8, int32, float32 };

  std::string_view name;
  std::uint8_t index;
  scalar type;

  constexpr bool holds(double number) const {
    const double bound = type == scalar::int32 ? 0x1p31 : 0x1p7;
    return type == scalar::float32 ||
           (number >= -bound && number < bound && number == static_cast<std::int32_t>(number));
  }
};

namespace detail::slots {

using enum option_slot::scalar;
template <std::size_t Count> using table = std::array<option_slot, Count>;

inline constexpr table<1> arithmetic{{{"fused_activation_function", 0, int8}}};
inline constexpr table<1> arg_reduce{{{"output_type", 0, int8}}};
inline constexpr table<1> axis{{{"axis", 0, int32}}};
inline constexpr table<2> batch_matmul{{{"adjoint_lhs", 0, boolean}, {"adjoint_rhs", 1, boolean}}};
inline constexpr table<2> branches{
    {{"then_subgraph_index", 0, int32}, {"else_subgraph_index", 1, int32}}};
inline constexpr table<2> cast{{{"in_data_type", 0, int8}, {"out_data_type", 1, int8}}};
inline constexpr table<6> conv{{{"padding", 0, int8},
                                {"stride_w", 1, int32},
                                {"stride_h", 2, int32},
                                {"fused_activation_function", 3, int8},
                                {"dilation_w_factor", 4, int32},
                                {"dilation_h_factor", 5, int32}}};
inline constexpr table<7> depthwise{{{"padding", 0, int8},
                                     {"stride_w", 1, int32},
                                     {"stride_h", 2, int32},
                                     {"depth_multiplier", 3, int32},
                                     {"fused_activation_function", 4, int8},
                                     {"dilation_w_factor", 5, int32},
                                     {"dilation_h_factor", 6, int32}}};
inline constexpr table<1> epsilon{{{"epsilon", 0, float32}}};
inline constexpr table<2> fully_connected{
    {{"fused_activation_function", 0, int8}, {"keep_num_dims", 2, boolean}}};
inline constexpr table<1> gelu{{{"approximate", 0, boolean}}};
inline constexpr table<1> leaky_relu{{{"alpha", 0, float32}}};
inline constexpr table<1> mirror_pad{{{"mode", 0, int8}}};
inline constexpr table<6> pool{{{"padding", 0, int8},
                                {"stride_w", 1, int32},
                                {"stride_h", 2, int32},
                                {"filter_width", 3, int32},
                                {"filter_height", 4, int32},
                                {"fused_activation_function", 5, int8}}};
inline constexpr table<1> reducer{{{"keep_dims", 0, boolean}}};
inline constexpr table<2> resize_bilinear{
    {{"align_corners", 2, boolean}, {"half_pixel_centers", 3, boolean}}};
inline constexpr table<2> resize_nearest{
    {{"align_corners", 0, boolean}, {"half_pixel_centers", 1, boolean}}};
inline constexpr table<1> shape{{{"out_type", 0, int8}}};
inline constexpr table<1> softmax{{{"beta", 0, float32}}};
inline constexpr table<3> transpose_conv{
    {{"padding", 0, int8}, {"stride_w", 1, int32}, {"stride_h", 2, int32}}};

} // namespace detail::slots

/// The built-in operators that graft writes, by their codes in the schema. Each has a row in
/// `detail::builtins`.
enum class builtin : std::int32_t {
  rms_norm = -6,
  instance_norm = -2,
  add = 0,
  average_pool_2d = 1,
  concatenation = 2,
  conv_2d = 3,
  depthwise_conv_2d = 4,
  dequantize = 6,
  floor = 8,
  fully_connected = 9,
  logistic = 14,
  max_pool_2d = 17,
  mul = 18,
  relu = 19,
  relu_n1_to_1 = 20,
  relu6 = 21,
  reshape = 22,
  resize_bilinear = 23,
  softmax = 25,
  tanh = 28,
  custom = 32,
  pad = 34,
  gather = 36,
  batch_to_space_nd = 37,
  space_to_batch_nd = 38,
  transpose = 39,
  mean = 40,
  sub = 41,
  div = 42,
  strided_slice = 45,
  exp = 47,
  topk_v2 = 48,
  log_softmax = 50,
  cast = 53,
  prelu = 54,
  maximum = 55,
  arg_max = 56,
  minimum = 57,
  less = 58,
  neg = 59,
  padv2 = 60,
  less_equal = 63,
  slice = 65,
  sin = 66,
  transpose_conv = 67,
  equal = 71,
  not_equal = 72,
  log = 73,
  sum = 74,
  sqrt = 75,
  rsqrt = 76,
  shape = 77,
  pow = 78,
  arg_min = 79,
  reduce_prod = 81,
  reduce_max = 82,
  logical_or = 84,
  logical_and = 86,
  logical_not = 87,
  reduce_min = 89,
  floor_div = 90,
  reduce_any = 91,
  floor_mod = 95,
  range = 96,
  resize_nearest_neighbor = 97,
  leaky_relu = 98,
  mirror_pad = 100,
  abs = 101,
  ceil = 104,
  reverse_v2 = 105,
  cos = 108,
  quantize = 114,
  round = 116,
  hard_swish = 117,
  if_then_else = 118,
  select_v2 = 123,
  batch_matmul = 126,
  cumsum = 128,
  broadcast_to = 130,
  reduce_all = 140,
  gelu = 150,
  sign = 158,
  bitcast = 159,
  bitwise_xor = 160,
};

namespace detail {

/// The schema's number for an element type.
constexpr std::int8_t code_of(dtype type) {
  constexpr std::array<std::int8_t, dtype_count> codes{6, 3, 9, 16, 7, 15, 2, 4, 1, 18, 0, 10};
  return codes[static_cast<std::size_t>(type)];
}

/// A member of the `BuiltinOptions` union. Tag 0 is none.
struct options_table {
  std::uint8_t tag = 0;
  std::span<const option_slot> slots = {};
};

struct builtin_facts {
  builtin code;
  std::string_view name;
  std::size_t least_operands;
  options_table options;
};

inline constexpr auto builtins = std::to_array<builtin_facts>({
    {builtin::rms_norm, "RMS_NORM", 2, {250, slots::epsilon}},
    {builtin::instance_norm, "INSTANCE_NORM", 3, {254, slots::epsilon}},
    {builtin::add, "ADD", 2, {11, slots::arithmetic}},
    {builtin::average_pool_2d, "AVERAGE_POOL_2D", 1, {5, slots::pool}},
    {builtin::concatenation, "CONCATENATION", 1, {10, slots::axis}},
    {builtin::conv_2d, "CONV_2D", 2, {1, slots::conv}},
    {builtin::depthwise_conv_2d, "DEPTHWISE_CONV_2D", 2, {2, slots::depthwise}},
    {builtin::dequantize, "DEQUANTIZE", 1, {38}},
    {builtin::floor, "FLOOR", 1, {}},
    {builtin::fully_connected, "FULLY_CONNECTED", 2, {8, slots::fully_connected}},
    {builtin::logistic, "LOGISTIC", 1, {}},
    {builtin::max_pool_2d, "MAX_POOL_2D", 1, {5, slots::pool}},
    {builtin::mul, "MUL", 2, {21, slots::arithmetic}},
    {builtin::relu, "RELU", 1, {}},
    {builtin::relu_n1_to_1, "RELU_N1_TO_1", 1, {}},
    {builtin::relu6, "RELU6", 1, {}},
    {builtin::reshape, "RESHAPE", 2, {}},
    {builtin::resize_bilinear, "RESIZE_BILINEAR", 2, {15, slots::resize_bilinear}},
    {builtin::softmax, "SOFTMAX", 1, {9, slots::softmax}},
    {builtin::tanh, "TANH", 1, {}},
    {builtin::custom, "CUSTOM", 0, {}},
    {builtin::pad, "PAD", 2, {22}},
    {builtin::gather, "GATHER", 2, {23, slots::axis}},
    {builtin::batch_to_space_nd, "BATCH_TO_SPACE_ND", 3, {24}},
    {builtin::space_to_batch_nd, "SPACE_TO_BATCH_ND", 3, {25}},
    {builtin::transpose, "TRANSPOSE", 2, {26}},
    {builtin::mean, "MEAN", 2, {27, slots::reducer}},
    {builtin::sub, "SUB", 2, {28, slots::arithmetic}},
    {builtin::div, "DIV", 2, {29, slots::arithmetic}},
    {builtin::strided_slice, "STRIDED_SLICE", 4, {32}},
    {builtin::exp, "EXP", 1, {33}},
    {builtin::topk_v2, "TOPK_V2", 2, {34}},
    {builtin::log_softmax, "LOG_SOFTMAX", 1, {36}},
    {builtin::cast, "CAST", 1, {37, slots::cast}},
    {builtin::prelu, "PRELU", 2, {}},
    {builtin::maximum, "MAXIMUM", 2, {39}},
    {builtin::arg_max, "ARG_MAX", 2, {40, slots::arg_reduce}},
    {builtin::minimum, "MINIMUM", 2, {39}},
    {builtin::less, "LESS", 2, {41}},
    {builtin::neg, "NEG", 1, {42}},
    {builtin::padv2, "PADV2", 3, {43}},
    {builtin::less_equal, "LESS_EQUAL", 2, {46}},
    {builtin::slice, "SLICE", 3, {48}},
    {builtin::sin, "SIN", 1, {}},
    {builtin::transpose_conv, "TRANSPOSE_CONV", 3, {49, slots::transpose_conv}},
    {builtin::equal, "EQUAL", 2, {53}},
    {builtin::not_equal, "NOT_EQUAL", 2, {54}},
    {builtin::log, "LOG", 1, {}},
    {builtin::sum, "SUM", 2, {27, slots::reducer}},
    {builtin::sqrt, "SQRT", 1, {}},
    {builtin::rsqrt, "RSQRT", 1, {}},
    {builtin::shape, "SHAPE", 1, {55, slots::shape}},
    {builtin::pow, "POW", 2, {56}},
    {builtin::arg_min, "ARG_MIN", 2, {57, slots::arg_reduce}},
    {builtin::reduce_prod, "REDUCE_PROD", 2, {27, slots::reducer}},
    {builtin::reduce_max, "REDUCE_MAX", 2, {27, slots::reducer}},
    {builtin::logical_or, "LOGICAL_OR", 2, {60}},
    {builtin::logical_and, "LOGICAL_AND", 2, {62}},
    {builtin::logical_not, "LOGICAL_NOT", 1, {63}},
    {builtin::reduce_min, "REDUCE_MIN", 2, {27, slots::reducer}},
    {builtin::floor_div, "FLOOR_DIV", 2, {65}},
    {builtin::reduce_any, "REDUCE_ANY", 2, {27, slots::reducer}},
    {builtin::floor_mod, "FLOOR_MOD", 2, {72}},
    {builtin::range, "RANGE", 3, {73}},
    {builtin::resize_nearest_neighbor, "RESIZE_NEAREST_NEIGHBOR", 2, {74, slots::resize_nearest}},
    {builtin::leaky_relu, "LEAKY_RELU", 1, {75, slots::leaky_relu}},
    {builtin::mirror_pad, "MIRROR_PAD", 2, {77, slots::mirror_pad}},
    {builtin::abs, "ABS", 1, {78}},
    {builtin::ceil, "CEIL", 1, {}},
    {builtin::reverse_v2, "REVERSE_V2", 2, {81}},
    {builtin::cos, "COS", 1, {84}},
    {builtin::quantize, "QUANTIZE", 1, {89}},
    {builtin::round, "ROUND", 1, {}},
    {builtin::hard_swish, "HARD_SWISH", 1, {91}},
    {builtin::if_then_else, "IF", 1, {92, slots::branches}},
    {builtin::select_v2, "SELECT_V2", 3, {98}},
    {builtin::batch_matmul, "BATCH_MATMUL", 2, {101, slots::batch_matmul}},
    {builtin::cumsum, "CUMSUM", 2, {102}},
    {builtin::broadcast_to, "BROADCAST_TO", 2, {104}},
    {builtin::reduce_all, "REDUCE_ALL", 2, {27, slots::reducer}},
    {builtin::gelu, "GELU", 1, {116, slots::gelu}},
    {builtin::sign, "SIGN", 1, {123}},
    {builtin::bitcast, "BITCAST", 1, {124}},
    {builtin::bitwise_xor, "BITWISE_XOR", 2, {125}},
});

/// Null for a code that the table lacks.
constexpr const builtin_facts* facts_of(builtin code) {
  for (const builtin_facts& facts : builtins)
    if (facts.code == code)
      return &facts;
  return nullptr;
}

} // namespace detail

constexpr std::string_view to_string(builtin code) {
  const detail::builtin_facts* facts = detail::facts_of(code);
  return facts ? facts->name : "an unlisted operator";
}

}
