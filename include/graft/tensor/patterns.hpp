// The tensor operators as words of patterns.
#pragma once
#include <graft/match/op.hpp>
#include <graft/tensor/operators.hpp>

namespace graft::inline v0::tensor {

// Sources. A constant is matched by the engine's `constant`.
inline constexpr op<iota_op> iota;
inline constexpr op<sym_size_op> sym_size;

// Elementwise: abs, add, equal and the other functions of kernels/formulas.hpp, and three more.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name that is declared.
#define GRAFT_WORD(name) inline constexpr op<name##_op> name;
GRAFT_DETAIL_UNARY_FUNCTIONS(GRAFT_WORD)
GRAFT_DETAIL_BINARY_FUNCTIONS(GRAFT_WORD)
GRAFT_DETAIL_COMPARISONS(GRAFT_WORD)
#undef GRAFT_WORD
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
