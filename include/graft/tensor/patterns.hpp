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
inline constexpr op<abs_op> abs;
inline constexpr op<neg_op> neg;
inline constexpr op<sign_op> sign;
inline constexpr op<floor_op> floor;
inline constexpr op<ceil_op> ceil;
inline constexpr op<round_op> round;
inline constexpr op<trunc_op> trunc;
inline constexpr op<sqrt_op> sqrt;
inline constexpr op<rsqrt_op> rsqrt;
inline constexpr op<exp_op> exp;
inline constexpr op<expm1_op> expm1;
inline constexpr op<log_op> log;
inline constexpr op<log1p_op> log1p;
inline constexpr op<sin_op> sin;
inline constexpr op<cos_op> cos;
inline constexpr op<tanh_op> tanh;
inline constexpr op<erf_op> erf;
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
inline constexpr op<remainder_op> remainder;
inline constexpr op<fmod_op> fmod;
inline constexpr op<pow_op> pow;
inline constexpr op<maximum_op> maximum;
inline constexpr op<minimum_op> minimum;
inline constexpr op<atan2_op> atan2;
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
