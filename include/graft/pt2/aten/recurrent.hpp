// Recurrent layers, as one operator for each layer and direction, and their single steps.
#pragma once
#include <graft/pt2/aten/movement.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// Runs one layer in one direction. `states` are the hidden state and, for an LSTM, the cell state.
/// `weights` are those of the input and the state, their biases, and an LSTM's projection.
inline expr recurrence(const call& c, expr x, const exprs& states,
                       const std::array<expr, 5>& weights, bool reverse) {
  const auto& [input, hidden, input_bias, hidden_bias, projection] = weights;
  const bool has_cell = c.name().starts_with("lstm");
  if (states.size() != (has_cell ? 2 : 1))
    fail("it has ", states.size(), " initial states");
  if (has_cell)
    return x.apply(lstm_op{reverse}, states[0], states[1], input, hidden, input_bias, hidden_bias,
                   projection);
  if (c.name().starts_with("gru"))
    return x.apply(gru_op{reverse}, states[0], input, hidden, input_bias, hidden_bias);
  return x.apply(rnn_op{reverse, c.name().starts_with("rnn_relu")}, states[0], input, hidden,
                 input_bias, hidden_bias);
}

/// From the list `params`, which leaves out what is absent.
inline std::array<expr, 5> layer_weights(std::span<const expr> parameters, bool has_biases) {
  const std::size_t without_projection = has_biases ? 4 : 2;
  if (parameters.size() != without_projection && parameters.size() != without_projection + 1)
    fail("a layer has ", parameters.size(), " weights");
  std::array<expr, 5> weights{};
  std::copy_n(parameters.begin(), without_projection, weights.begin());
  weights.back() = parameters.size() > without_projection ? parameters.back() : expr{};
  return weights;
}

inline exprs recurrent_layers(call& c) {
  const std::int64_t layers = c.integer("num_layers");
  const std::int64_t directions = c.flag("bidirectional") ? 2 : 1;
  const exprs initial = c.tensors("hx");
  const exprs weights = c.tensors("params");
  if (const double rate = c.real("dropout"); c.flag("train") && rate > 0 && layers > 1)
    refuse_training();
  if (layers < 1 || layers > std::ssize(weights))
    fail("it has ", weights.size(), " weights for ", layers, " layers");
  const std::size_t each = weights.size() / (layers * directions);

  expr x = c.flag("batch_first") ? c.self().transpose(0, 1) : c.self();
  std::vector<exprs> finals(initial.size());
  for (std::int64_t layer = 0; layer < layers; ++layer) {
    exprs outputs;
    for (std::int64_t run = layer * directions; run < (layer + 1) * directions; ++run) {
      exprs states;
      for (const expr state : initial)
        states.push_back(state.at(0, run));
      const auto own =
          layer_weights(std::span(weights).subspan(run * each, each), c.flag("has_biases"));
      outputs.push_back(recurrence(c, x, states, own, !outputs.empty()));
      for (std::uint32_t i = 0; i < finals.size(); ++i)
        finals[i].push_back(outputs.back().result(i + 1));
    }
    x = make_concat(outputs, 2);
  }
  exprs results{c.flag("batch_first") ? x.transpose(0, 1) : x};
  for (const exprs& states : finals)
    results.push_back(stack(states, 0));
  return results;
}

/// A sequence of one step.
inline exprs recurrent_cell(call& c) {
  exprs states = c.tensors("hx");
  const expr run = recurrence(
      c, c.self().unsqueeze(0), states,
      {c.tensor("w_ih"), c.tensor("w_hh"), c.maybe("b_ih"), c.maybe("b_hh"), expr{}}, false);
  for (std::uint32_t i = 0; i < states.size(); ++i)
    states[i] = run.result(i + 1);
  return states;
}

inline void add_recurrent(spelling_table& t) {
  t.add("lstm gru rnn_tanh rnn_relu", recurrent_layers);
  t.add("lstm_cell gru_cell rnn_tanh_cell rnn_relu_cell", recurrent_cell);
}

}
