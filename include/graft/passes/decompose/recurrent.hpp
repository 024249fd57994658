// Recurrent layers, unrolled. The input's share of the gates is one product for all steps.
#pragma once
#include <graft/passes/decompose/formula.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

/// Calls `step` with each [1, batch, gates] of `inputs` in turn, and joins what it returns.
inline expr unrolled(const expr& inputs, bool reverse,
                     const std::function<expr(const expr&)>& step) {
  if (!inputs.size(0).is_static())
    fail("the layer must be unrolled, but it takes ", inputs.size(0), " steps; pin that size");
  const std::int64_t steps = detail::unrolled(inputs.size(0));
  std::vector<expr> outputs(steps);
  for (std::int64_t i = 0; i < steps; ++i) {
    const std::int64_t time = reverse ? steps - 1 - i : i;
    outputs[time] = step(inputs.slice(0, time, 1));
  }
  return make_concat(outputs, 0);
}

inline std::vector<expr> rnn_steps(const rnn_op& op, const expr& x, const expr& first,
                                   const expr& w_ih, const expr& w_hh, const expr& b_ih,
                                   const expr& b_hh) {
  expr h = first.unsqueeze(0);
  const expr y = unrolled(x.apply(linear_op{}, w_ih, b_ih), op.reverse, [&](const expr& input) {
    const expr sum = input + h.apply(linear_op{}, w_hh, b_hh);
    return h = op.relu ? sum.clamp(0, infinity) : sum.apply(unary::tanh);
  });
  return {y, h.squeeze(0)};
}

inline std::vector<expr> gru_steps(const gru_op& op, const expr& x, const expr& first,
                                   const expr& w_ih, const expr& w_hh, const expr& b_ih,
                                   const expr& b_hh) {
  const size_expr& width = first.size(1);
  const auto gate = [&](const expr& gates, int i) { return gates.slice(2, i * width, width); };
  expr h = first.unsqueeze(0);
  const expr y = unrolled(x.apply(linear_op{}, w_ih, b_ih), op.reverse, [&](const expr& input) {
    const expr hidden = h.apply(linear_op{}, w_hh, b_hh);
    const expr open = (input + hidden).apply(unary::sigmoid);
    const expr fresh = (gate(input, 2) + gate(open, 0) * gate(hidden, 2)).apply(unary::tanh);
    return h = fresh + gate(open, 1) * (h - fresh);
  });
  return {y, h.squeeze(0)};
}

inline std::vector<expr> lstm_steps(const lstm_op& op, const expr& x, const expr& first,
                                    const expr& first_cell, const expr& w_ih, const expr& w_hh,
                                    const expr& b_ih, const expr& b_hh, const expr& w_hr) {
  const size_expr& width = first_cell.size(1);
  const auto gate = [&](const expr& gates, int i) { return gates.slice(2, i * width, width); };
  expr h = first.unsqueeze(0);
  expr cell = first_cell.unsqueeze(0);
  const expr y = unrolled(x.apply(linear_op{}, w_ih, b_ih), op.reverse, [&](const expr& input) {
    const expr sum = input + h.apply(linear_op{}, w_hh, b_hh);
    const expr open = sum.apply(unary::sigmoid);
    cell = gate(open, 1) * cell + gate(open, 0) * gate(sum, 2).apply(unary::tanh);
    h = gate(open, 3) * cell.apply(unary::tanh);
    return h = w_hr.is_present() ? h.apply(linear_op{}, w_hr) : h;
  });
  return {y, h.squeeze(0), cell.squeeze(0)};
}

} // namespace decompose

namespace decompositions {

// h ← tanh(W·x + U·h)
inline constexpr rule unroll_rnn{"unroll-rnn", rnn(many(xs, maybe(any))), by<decompose::rnn_steps>};

// r, z = σ(W·x + U·h);  n = tanh(W·x + r·U·h);  h ← n + z·(h - n)
inline constexpr rule unroll_gru{"unroll-gru", gru(many(xs, maybe(any))), by<decompose::gru_steps>};

// i, f, g, o = W·x + U·h;  c ← σ(f)·c + σ(i)·tanh(g);  h ← σ(o)·tanh(c)
inline constexpr rule unroll_lstm{"unroll-lstm", lstm(many(xs, maybe(any))),
                                  by<decompose::lstm_steps>};

} // namespace decompositions

}
