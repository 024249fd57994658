// The numbers of the Circle 0.10 schema. TFLite's agrees on all that they share.
#pragma once
#include <array>
#include <cstdint>
#include <graft/support/dtype.hpp>
#include <span>
#include <string_view>

namespace graft::inline v0::circle {

/// The schema's `Padding`: `same` pads until each size is the input's over the stride, rounded up,
/// and `valid` does not pad.
enum class padding_mode : std::int8_t { same, valid };
/// The clamp that an operator applies to its result: none, or to [0, inf], [-1, 1] or [0, 6].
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

/// The built-in operators that graft writes, by their codes in the schema. Each has a record in
/// circle/builtins/.
enum class builtin : std::int32_t {
  rms_norm = -6,
  instance_norm = -2,
  add = 0,
  average_pool_2d = 1,
  concatenation = 2,
  conv_2d = 3,
  depthwise_conv_2d = 4,
  dequantize = 6,
  embedding_lookup = 7,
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
  sparse_to_dense = 68,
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
  while_loop = 119,
  scatter_nd = 122,
  select_v2 = 123,
  batch_matmul = 126,
  cumsum = 128,
  broadcast_to = 130,
  reduce_all = 140,
  gelu = 150,
  dynamic_update_slice = 151,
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

} // namespace detail
}
