// Recurrent layers, step by step. The input's share of the gates is one product for all steps.
#pragma once
#include <graft/passes/decompose/formula.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

/// What a step multiplies by. The bias and the projection may be absent.
struct cell_weights {
  expr hidden;
  expr bias;
  expr projection;

  expr gates_from(const expr& h) const { return h.apply(linear_op{}, hidden, bias); }
};

/// One of the gates that lie along the last axis, each as wide as `state`.
inline expr gate_of(const expr& gates, int number, const expr& state) {
  const std::int64_t last = state.rank() - 1;
  return gates.slice(last, number * state.size(last), state.size(last));
}

// A step makes the next states from the input's share of the gates.

inline std::vector<expr> tanh_step(const expr& input, const std::vector<expr>& states,
                                   const cell_weights& weights) {
  return {(input + weights.gates_from(states[0])).apply(unary::tanh)};
}

inline std::vector<expr> relu_step(const expr& input, const std::vector<expr>& states,
                                   const cell_weights& weights) {
  return {(input + weights.gates_from(states[0])).clamp(0, infinity)};
}

inline std::vector<expr> gru_step(const expr& input, const std::vector<expr>& states,
                                  const cell_weights& weights) {
  const expr& h = states[0];
  const auto gate = [&](const expr& gates, int i) { return gate_of(gates, i, h); };
  const expr hidden = weights.gates_from(h);
  const expr open = (input + hidden).apply(unary::sigmoid);
  const expr fresh = (gate(input, 2) + gate(open, 0) * gate(hidden, 2)).apply(unary::tanh);
  return {fresh + gate(open, 1) * (h - fresh)};
}

inline std::vector<expr> lstm_step(const expr& input, const std::vector<expr>& states,
                                   const cell_weights& weights) {
  const auto gate = [&](const expr& gates, int i) { return gate_of(gates, i, states[1]); };
  const expr sum = input + weights.gates_from(states[0]);
  const expr open = sum.apply(unary::sigmoid);
  const expr cell = gate(open, 1) * states[1] + gate(open, 0) * gate(sum, 2).apply(unary::tanh);
  const expr h = gate(open, 3) * cell.apply(unary::tanh);
  return {weights.projection.is_present() ? h.apply(linear_op{}, weights.projection) : h, cell};
}

inline auto step_of(detail::recurrence::cell_kind cell) {
  constexpr std::array in_the_order_of_kinds{tanh_step, relu_step, gru_step, lstm_step};
  return in_the_order_of_kinds[cell];
}

/// An `rnn`, a `gru` or an `lstm`, with its operands by their roles.
struct recurrent_layer {
  bool reverse = false;
  decltype(&lstm_step) step = lstm_step;
  std::vector<expr> states;
  expr input_weight;
  expr input_bias;
  cell_weights weights;

  recurrent_layer(const tensor_operation& op, const std::vector<expr>& operands) {
    const detail::recurrence kind = *ask<detail::recurrent>(op, graft::detail::no_options);
    reverse = kind.reverse;
    step = step_of(kind.cell);
    const bool has_cell = kind.cell == detail::recurrence::lstm;
    const auto rest = operands.begin() + 1 + static_cast<std::ptrdiff_t>(kind.states());
    states.assign(operands.begin() + 1, rest);
    input_weight = rest[0];
    input_bias = rest[2];
    weights = {rest[1], rest[3], has_cell ? rest[4] : expr()};
  }

  expr gates_from(const expr& x) const { return x.apply(linear_op{}, input_weight, input_bias); }
};

inline std::vector<expr> unrolled_layer(const root_expr& y) {
  const recurrent_layer layer(y.op(), y.operands());
  if (!y.size(0).is_static())
    fail("the layer must be unrolled, but it takes ", y.size(0), " steps; pin that size");
  const std::int64_t steps = detail::unrolled(y.size(0));
  const expr inputs = layer.gates_from(y.operand(0));
  std::vector<expr> states = layer.states;
  for (expr& state : states)
    state = state.unsqueeze(0);
  std::vector<expr> outputs(steps);
  for (std::int64_t i = 0; i < steps; ++i) {
    const std::int64_t time = layer.reverse ? steps - 1 - i : i;
    states = layer.step(inputs.slice(0, time, 1), states, layer.weights);
    outputs[time] = states[0];
  }
  std::vector<expr> results{make_concat(outputs, 0)};
  for (const expr& state : states)
    results.push_back(state.squeeze(0));
  return results;
}

} // namespace decompose

namespace decompositions {

/// h ← tanh(W·x + U·h)
inline constexpr rule unroll_rnn{"unroll-rnn", rnn(many(xs, maybe(any))),
                                 by<decompose::unrolled_layer>};

/// r, z = σ(W·x + U·h);  n = tanh(W·x + r·U·h);  h ← n + z·(h - n)
inline constexpr rule unroll_gru{"unroll-gru", gru(many(xs, maybe(any))),
                                 by<decompose::unrolled_layer>};

/// i, f, g, o = W·x + U·h;  c ← σ(f)·c + σ(i)·tanh(g);  h ← σ(o)·tanh(c)
inline constexpr rule unroll_lstm{"unroll-lstm", lstm(many(xs, maybe(any))),
                                  by<decompose::unrolled_layer>};

} // namespace decompositions

}
