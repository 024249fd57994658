// The tensor operators as words of patterns.
#pragma once
#include <graft/match/op.hpp>
#include <graft/tensor/edge_values.hpp>
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::tensor {

// Sources. A constant is matched by the engine's `constant`.
inline constexpr op<iota_op> iota;
inline constexpr op<sym_size_op> sym_size;

// Elementwise.
inline constexpr op<neg_op> neg;
inline constexpr op<sign_op> sign;
inline constexpr op<sigmoid_op> sigmoid;
inline constexpr op<silu_op> silu;
inline constexpr op<gelu_op> gelu;
inline constexpr op<gelu_tanh_op> gelu_tanh;
inline constexpr op<hardswish_op> hardswish;
inline constexpr op<logical_not_op> logical_not;
inline constexpr op<add_op> add;
inline constexpr op<sub_op> sub;
inline constexpr op<mul_op> mul;
inline constexpr op<div_op> div;
inline constexpr op<floor_divide_op> floor_divide;
inline constexpr op<maximum_op> maximum;
inline constexpr op<minimum_op> minimum;
inline constexpr op<bit_and_op> bit_and;
inline constexpr op<bit_or_op> bit_or;
inline constexpr op<bit_xor_op> bit_xor;
inline constexpr op<equal_op> equal;
inline constexpr op<not_equal_op> not_equal;
inline constexpr op<less_op> less;
inline constexpr op<less_equal_op> less_equal;
inline constexpr op<clamp_op> clamp;
inline constexpr op<choose_op> choose;
inline constexpr op<cast_op> cast;

// Those that C has too. They are functions, since an object would be ambiguous with C's after
// `using namespace`. To capture one or pass it on, write `op<exp_op>{}`.
constexpr auto abs(pattern auto... operands) { return op<abs_op>{}(operands...); }
constexpr auto floor(pattern auto... operands) { return op<floor_op>{}(operands...); }
constexpr auto ceil(pattern auto... operands) { return op<ceil_op>{}(operands...); }
constexpr auto round(pattern auto... operands) { return op<round_op>{}(operands...); }
constexpr auto trunc(pattern auto... operands) { return op<trunc_op>{}(operands...); }
constexpr auto sqrt(pattern auto... operands) { return op<sqrt_op>{}(operands...); }
constexpr auto rsqrt(pattern auto... operands) { return op<rsqrt_op>{}(operands...); }
constexpr auto exp(pattern auto... operands) { return op<exp_op>{}(operands...); }
constexpr auto expm1(pattern auto... operands) { return op<expm1_op>{}(operands...); }
constexpr auto log(pattern auto... operands) { return op<log_op>{}(operands...); }
constexpr auto log1p(pattern auto... operands) { return op<log1p_op>{}(operands...); }
constexpr auto sin(pattern auto... operands) { return op<sin_op>{}(operands...); }
constexpr auto cos(pattern auto... operands) { return op<cos_op>{}(operands...); }
constexpr auto tanh(pattern auto... operands) { return op<tanh_op>{}(operands...); }
constexpr auto erf(pattern auto... operands) { return op<erf_op>{}(operands...); }
constexpr auto remainder(pattern auto... operands) { return op<remainder_op>{}(operands...); }
constexpr auto fmod(pattern auto... operands) { return op<fmod_op>{}(operands...); }
constexpr auto pow(pattern auto... operands) { return op<pow_op>{}(operands...); }
constexpr auto atan2(pattern auto... operands) { return op<atan2_op>{}(operands...); }

// Movement and indexing.
inline constexpr op<reshape_op> reshape;
inline constexpr op<permute_op> permute;
inline constexpr op<expand_op> expand;
inline constexpr op<slice_op> slice;
inline constexpr op<update_slice_op> update_slice;
inline constexpr op<concat_op> concat;
inline constexpr op<pad_op> pad;
inline constexpr op<bitcast_op> bitcast;
inline constexpr op<take_op> take;
inline constexpr op<gather_op> gather;
inline constexpr op<scatter_op> scatter;

// Reductions.
inline constexpr op<reduce_op> reduce;
inline constexpr op<scan_op> scan;
inline constexpr op<argmax_op> argmax;
inline constexpr op<top_k_op> top_k;
inline constexpr op<softmax_op> softmax;
inline constexpr op<log_softmax_op> log_softmax;

// Layers.
inline constexpr op<matmul_op> matmul;
inline constexpr op<linear_op> linear;
inline constexpr op<attention_op> attention;
inline constexpr op<batch_norm_op> batch_norm;
inline constexpr op<layer_norm_op> layer_norm;
inline constexpr op<rms_norm_op> rms_norm;
inline constexpr op<conv_op> conv;
inline constexpr op<conv_transpose_op> conv_transpose;
inline constexpr op<max_pool_op> max_pool;
inline constexpr op<max_pool_indices_op> max_pool_indices;
inline constexpr op<avg_pool_op> avg_pool;
inline constexpr op<resize_op> resize;
inline constexpr op<rnn_op> rnn;
inline constexpr op<gru_op> gru;
inline constexpr op<lstm_op> lstm;
inline constexpr op<quantize_op> quantize;
inline constexpr op<dequantize_op> dequantize;

// State and control.
inline constexpr op<state_op> state;
inline constexpr op<set_state_op> set_state;
inline constexpr op<variable_op> variable;
inline constexpr op<load_op> load;
inline constexpr op<store_op> store;
inline constexpr op<copy_op> copy;
inline constexpr op<cond_op> cond;
inline constexpr op<assertion_op> assertion;
inline constexpr op<dropout_op> dropout;

}
