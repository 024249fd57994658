// Spares each source file from compiling the operators and the driver again. A program works
// without this; it only builds more slowly.
#pragma once
#include <graft/tensor.hpp>

// clang-format off
#define GRAFTC_OPERATORS(EACH) \
  EACH(constant) EACH(iota) EACH(sym_size) EACH(abs) EACH(neg) EACH(sign) EACH(floor) EACH(ceil) \
  EACH(round) EACH(trunc) EACH(sqrt) EACH(rsqrt) EACH(exp) EACH(expm1) EACH(log) EACH(log1p) \
  EACH(sin) EACH(cos) EACH(tanh) EACH(erf) EACH(sigmoid) EACH(silu) EACH(gelu) EACH(gelu_tanh) \
  EACH(hardswish) EACH(logical_not) EACH(add) EACH(sub) EACH(mul) EACH(div) EACH(floor_divide) \
  EACH(remainder) EACH(fmod) EACH(pow) EACH(maximum) EACH(minimum) EACH(atan2) EACH(bit_and) \
  EACH(bit_or) EACH(bit_xor) EACH(equal) EACH(not_equal) EACH(less) EACH(less_equal) EACH(clamp) \
  EACH(choose) EACH(cast) EACH(reshape) EACH(permute) EACH(expand) EACH(slice) \
  EACH(update_slice) EACH(concat) EACH(pad) EACH(bitcast) EACH(take) EACH(gather) EACH(scatter) \
  EACH(reduce) EACH(scan) EACH(argmax) EACH(top_k) EACH(softmax) EACH(log_softmax) EACH(matmul) \
  EACH(linear) EACH(attention) EACH(batch_norm) EACH(layer_norm) EACH(rms_norm) EACH(conv) \
  EACH(conv_transpose) EACH(max_pool) EACH(max_pool_indices) EACH(avg_pool) EACH(resize) \
  EACH(rnn) EACH(gru) EACH(lstm) EACH(quantize) EACH(dequantize) EACH(state) EACH(set_state) \
  EACH(variable) EACH(load) EACH(store) EACH(copy) EACH(cond) EACH(assertion) EACH(dropout)
// clang-format on

// Each use comes after `extern` here, and without it in precompiled.cpp.
#define GRAFTC_OPERATOR(name)                                                                      \
  template const detail::op_info<tensor::domain>&                                                  \
  detail::info_of<tensor::name##_op, tensor::domain>();
#define GRAFTC_RUN_RULES                                                                           \
  template bool detail::run_rules<tensor::domain>(                                                 \
      tensor::tensor_graph&, std::span<const detail::rule_set<tensor::domain>* const>,             \
      const context<tensor::domain>&);
#define GRAFTC_RUN_PASSES                                                                          \
  template bool detail::run_passes<tensor::domain>(                                                \
      std::span<const detail::pass_info<tensor::domain>* const>, tensor::tensor_module&,           \
      context<tensor::domain>&, std::string_view, detail::property_names);

namespace graft::inline v0 {

// clang-format off
GRAFTC_OPERATORS(extern GRAFTC_OPERATOR)
extern GRAFTC_RUN_RULES
extern GRAFTC_RUN_PASSES
// clang-format on

}
