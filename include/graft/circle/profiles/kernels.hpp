// The kernels of the three profiles, side by side.
#pragma once
#include <graft/circle/profiles/capabilities.hpp>

namespace graft::inline v0::circle::detail::kernel_table {

using namespace sets;

/// As in `kernel`. An empty one is an operator that the profile lacks.
struct cell {
  dtype_set types = {};
  std::uint8_t rank = 0;
  dtype_set quantized = {};
  flaw fault = flaw::sound;
  bool needs_static_graph = false;
};

/// ONE takes counts and margins only as constants, and onert fails on some dynamic sizes.
constexpr cell if_static(dtype_set types, std::uint8_t rank) {
  return {.types = types, .rank = rank, .needs_static_graph = true};
}

struct row {
  builtin code;
  cell onert;
  cell full;
  cell litert;
};

inline constexpr dtype_set full_types = plain | bytes | dtype::int16 | dtype::float16;
inline constexpr dtype_set grids = bytes | int16s;
inline constexpr dtype_set litert_types = full_types | dtype::float64;

// Left out for floats: MAXIMUM and MINIMUM lose NaN in onert and LiteRT. LiteRT's SIGN does too,
// and its RSQRT fails on zero.
// clang-format off
inline constexpr auto rows = std::to_array<row>({
    // Elementwise.
    {builtin::ceil, {}, {floats, 8}, {floats, 6}},
    {builtin::cos, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::floor, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::gelu, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::hard_swish, {}, {floats, 8}, {floats, 6}},
    {builtin::leaky_relu, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::logistic, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::relu, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::relu6, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::relu_n1_to_1, {}, {floats, 8}, {floats, 6}},
    {builtin::round, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::sin, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::sqrt, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::rsqrt, {floats, 6}, {floats, 8}, {}},
    {builtin::tanh, {floats, 6}, {floats, 8}, {floats, 6}},
    {builtin::exp, {floats, 6}, {floats, 8}, {floats, 6, none_of, flaw::drops_nan}},
    {builtin::log, {floats, 6}, {floats, 8}, {floats, 6, none_of, flaw::drops_nan_and_infinity}},
    {builtin::abs, {floats, 6}, {numbers, 8}, {floats | int32s, 6}},
    {builtin::sign, {}, {floats, 8}, {int32s, 6}},
    {builtin::neg, {numbers, 6}, {numbers, 8}, {numbers, 6}},
    {builtin::cast, {plain | uint8s, 6}, {full_types, 8}, {litert_types, 6}},
    {builtin::bitcast, {}, {}, {floats | int32s, 6}},
    {builtin::add, {numbers, 6, uint8s, flaw::saturates_in_general_broadcasts}, {numbers, 8, grids},
     {numbers, 6, int8s}},
    {builtin::sub, {numbers, 6, uint8s, flaw::saturates_in_general_broadcasts}, {numbers, 8, grids},
     {numbers, 6, int8s}},
    {builtin::mul, {numbers, 6, uint8s, flaw::saturates_in_general_broadcasts}, {numbers, 8, grids},
     {numbers, 6, int8s}},
    {builtin::div, {floats, 6, none_of, flaw::saturates}, {floats, 8}, {floats, 6}},
    {builtin::pow, {floats, 6, none_of, flaw::saturates}, {floats, 8}, {floats, 6}},
    {builtin::floor_div, {int32s, 4}, {int32s | int64s, 8}, {int32s, 6}},
    {builtin::floor_mod, {floats | int64s, 4}, {numbers, 8}, {numbers, 6}},
    {builtin::maximum, {}, {numbers, 8}, {int32s | int64s, 6}},
    {builtin::minimum, {int32s, 4}, {numbers, 8}, {int32s | int64s, 6}},
    {builtin::bitwise_xor, {}, {}, {int32s, 4}},
    {builtin::equal, {plain, 4}, {plain, 8}, {plain, 6}},
    {builtin::not_equal, {plain, 4}, {plain, 8}, {plain, 6}},
    {builtin::less, {numbers, 4}, {numbers, 8}, {numbers, 6}},
    {builtin::less_equal, {numbers, 4}, {numbers, 8}, {numbers, 6}},
    {builtin::logical_and, {bools, 4}, {bools, 8}, {bools, 6}},
    {builtin::logical_or, {bools, 4}, {bools, 8}, {bools, 6}},
    {builtin::logical_not, {bools, 6}, {bools, 8}, {bools, 6}},
    {builtin::select_v2, {floats, 4}, {plain, 8}, {plain, 6}},

    // Data movement.
    {builtin::reshape, {plain | bytes, 6, bytes}, {full_types, 8, grids}, {litert_types, 6, grids}},
    {builtin::transpose, {floats | int32s, 6, uint8s}, {plain, 8, grids},
     {plain, 6, int8s | int16s}},
    {builtin::concatenation, {numbers, 6, uint8s}, {plain, 8, grids}, {plain, 6, int8s}},
    {builtin::slice, {floats, 4, uint8s}, {}, {plain, 6, int8s}},
    {builtin::strided_slice, {numbers, 5}, {plain, 5, grids}, {plain, 6, int8s}},
    {builtin::pad, {floats, 4, uint8s}, {plain, 8, grids}, {plain, 5, int8s | int16s}},
    {builtin::padv2, {floats, 4, uint8s}, {plain, 8, grids}, {plain, 5, int8s}},
    {builtin::mirror_pad, {}, if_static(plain, 8), {plain, 6}},
    {builtin::reverse_v2, {floats, 6}, {plain, 8}, {plain, 6}},
    {builtin::broadcast_to, {floats | int32s, 5}, {plain, 8}, {plain, 6}},
    {builtin::gather, {floats | int32s | bools, 6, uint8s}, {plain, 8, grids}, {plain, 6, int8s}},
    {builtin::embedding_lookup, {}, {}, {floats, 2}},
    {builtin::dynamic_update_slice, if_static(floats, 6), {}, {plain, 6}},
    {builtin::scatter_nd, {}, {}, {numbers, 2}},
    {builtin::sparse_to_dense, {}, {}, {int32s, 1}},
    {builtin::range, {int32s, 1}, {int32s, 1}, {int32s, 1}},
    {builtin::shape, {plain | bytes, 6}, {full_types, 8}, {litert_types, 6}},

    // Reductions.
    {builtin::sum, {floats | int32s, 4}, {numbers, 8}, {numbers, 6}},
    {builtin::reduce_prod, {floats | int32s, 4}, {numbers, 8}, {numbers, 6}},
    {builtin::reduce_max, {floats | int32s, 4, none_of, flaw::drops_nan}, {numbers, 8},
     {numbers, 6, none_of, flaw::drops_nan}},
    {builtin::reduce_min, {}, {numbers, 8}, {numbers, 6, none_of, flaw::drops_nan}},
    {builtin::mean, {}, {floats, 8, grids}, {floats, 6, int8s}},
    {builtin::reduce_any, {bools, 4}, {bools, 8}, {bools, 6}},
    {builtin::reduce_all, {bools, 4}, {}, {bools, 6}},
    {builtin::arg_max, {floats | int32s, 6}, {numbers, 8}, {floats | int32s, 6}},
    {builtin::arg_min, {floats | int32s, 6}, {numbers, 8}, {floats | int32s, 6}},
    {builtin::topk_v2, if_static(floats | int32s, 6), {numbers, 8}, {numbers, 6}},
    {builtin::cumsum, {}, {numbers, 8}, {numbers, 6}},
    {builtin::softmax, {floats, 5}, {floats, 8}, {floats, 5}},
    {builtin::log_softmax, if_static(floats, 5), {floats, 8}, {floats, 5}},

    // Layers.
    {builtin::fully_connected, {floats, 5, uint8s}, {floats, 8, grids},
     {floats, 5, int8s | int16s}},
    {builtin::batch_matmul, {floats, 4}, {floats, 5}, {floats, 5}},
    {builtin::conv_2d, {floats, 4, uint8s}, {floats, 4, grids}, {floats, 4, int8s | int16s}},
    {builtin::depthwise_conv_2d, {floats, 4, uint8s}, {floats, 4, grids},
     {floats, 4, int8s | int16s}},
    {builtin::transpose_conv, {}, {floats, 4, grids}, {floats, 4, int8s}},
    {builtin::max_pool_2d, {floats, 4, uint8s}, {floats, 4, grids}, {floats, 4, int8s}},
    {builtin::average_pool_2d, {floats, 4, uint8s}, {floats, 4, grids}, {floats, 4, int8s}},
    {builtin::resize_bilinear, {floats, 4}, {floats, 4}, {floats, 4}},
    {builtin::resize_nearest_neighbor, {}, {floats, 4}, {floats, 4}},
    {builtin::space_to_batch_nd, if_static(floats, 4), {}, {}},
    {builtin::batch_to_space_nd, if_static(floats, 4), {}, {}},
    {builtin::prelu, {}, {floats, 4}, {floats, 4}},
    {builtin::instance_norm, {}, {floats, 4}, {}},
    {builtin::rms_norm, {}, {floats, 4}, {}},
    {builtin::quantize, {none_of, 6, uint8s, flaw::overflows_int32}, {none_of, 8, grids},
     {none_of, 6, grids}},
    {builtin::dequantize, {none_of, 6, bytes}, {none_of, 8, grids}, {none_of, 6, grids}},
    {builtin::if_then_else, {bools, 6}, {bools, 8}, {bools, 6}},
});
// clang-format on

template <cell row::* Profile>
inline constexpr auto column = [] {
  constexpr auto is_present = [](const row& each) { return (each.*Profile).rank > 0; };
  std::array<kernel, std::ranges::count_if(rows, is_present)> all{};
  for (auto next = all.begin(); const row& each : rows)
    if (const cell& entry = each.*Profile; is_present(each))
      *next++ = {each.code, entry.types, entry.rank, entry.quantized, entry.fault};
  return all;
}();

template <cell row::* Profile>
inline constexpr auto static_only = [] {
  constexpr auto is_listed = [](const row& each) { return (each.*Profile).needs_static_graph; };
  std::array<builtin, std::ranges::count_if(rows, is_listed)> codes{};
  for (auto next = codes.begin(); const row& each : rows)
    if (is_listed(each))
      *next++ = each.code;
  return codes;
}();

}
