// Whether a rewrite may change the last bit of a value. It may not if the model rounds or compares
// a result that is exact: `(x / 9).int()` is one less wherever `x * (1 / 9)` falls a bit short.
#pragma once
#include <graft/tensor/operators.hpp>

#include <cmath>
#include <unordered_set>

namespace graft::inline v0::tensor::detail {

template <class... Ops> bool is_one_of(const tensor_operation& op) { return (op.is<Ops>() || ...); }

/// Whether some of the weights span more than 16 bits, as trained ones do. A layer with such
/// weights rounds whatever it is given, where a box filter or a Sobel filter is exact on pixels.
inline bool has_inexact_weights(const tensor_graph& g, node_id layer) {
  const lazy_array* weights = constant_of(g, g.operand(layer, 1));
  if (weights == nullptr || weights->size() == 0)
    return false;
  const std::int64_t rows = weights->shape().front();
  const std::int64_t sampled = std::min(rows, 1 + 1024 * rows / weights->size());
  const auto sample = weights->get().sliced(0, 0, sampled).to_vector<double>();
  double largest = 0;
  for (const double weight : sample)
    largest = std::max(largest, std::abs(weight));
  const double step = std::exp2(std::ceil(std::log2(largest)) - 16);
  return largest > 0 &&
         std::ranges::any_of(sample, [&](double weight) { return std::fmod(weight, step) != 0; });
}

/// Whether the last bit of its result is open, whatever the operands are.
inline bool is_inexact(const tensor_graph& g, node_id n) {
  const tensor_operation& op = g.op(n);
  if (is_one_of<linear_op, conv_op, conv_transpose_op>(op))
    return has_inexact_weights(g, n);
  return is_one_of<expm1_op, log1p_op, sin_op, cos_op, tanh_op, erf_op, sigmoid_op, silu_op,
                   gelu_op, gelu_tanh_op, softmax_op, log_softmax_op, attention_op, layer_norm_op,
                   rms_norm_op, rnn_op, gru_op, lstm_op>(op);
}

/// Whether its result jumps with an operand, or goes where we cannot follow it.
inline bool is_discontinuous(const tensor_graph& g, node_id n) {
  const tensor_operation& op = g.op(n);
  if (op.is<output_op>())
    return g.attributes.contains(branch_attribute);
  return is_one_of<floor_op, ceil_op, round_op, trunc_op, sign_op, remainder_op, fmod_op,
                   floor_divide_op, cond_op, set_state_op>(op) ||
         std::ranges::any_of(g.results(n),
                             [&](value v) { return !is_floating(g.type_of(v).element); });
}

/// Whether a rounding or a comparison, at any distance, may depend on the last bit of `n`.
inline bool is_sensitive_to_rounding(const tensor_graph& g, node_id n) {
  std::unordered_set<node_id> seen{n};
  for (std::vector<node_id> pending{n}; !pending.empty();) {
    const node_id next = pending.back();
    pending.pop_back();
    for (const node_id user : g.users(next)) {
      if (is_discontinuous(g, user))
        return true;
      if (seen.insert(user).second && !is_inexact(g, user))
        pending.push_back(user);
    }
  }
  return false;
}

}
