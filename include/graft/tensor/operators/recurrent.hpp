// Recurrent layers: one layer in one direction, with PyTorch's order of gates.
//
// `x` is [time, batch, in] and `h` is [batch, hidden]. The results are `h` at every step and then
// the final states. With `reverse` the steps run from last to first.
#pragma once
#include <graft/tensor/kernels/gemm.hpp>
#include <graft/tensor/layer_interfaces.hpp>

namespace graft::inline v0::tensor {

namespace detail {

/// What every cell has, as types or as arrays.
template <class T> struct cell_operands {
  const T& x;
  const T& h;
  const T& input_weight;
  const T& hidden_weight;
  const T* input_bias;
  const T* hidden_bias;
};

/// `width` is the size of all gates together.
inline std::vector<tensor_type> infer_cell(const cell_operands<tensor_type>& cell,
                                           const size_expr& width) {
  const tensor_type& x = cell.x;
  check_floating(x);
  check_rank(x, 3, "the input");
  check_type(&cell.h, x.with({x.size(1), cell.h.size(1)}), "the hidden state");
  check_type(&cell.input_weight, x.with({width, x.size(2)}), "the input weight");
  check_type(&cell.hidden_weight, x.with({width, cell.h.size(1)}), "the hidden weight");
  check_type(cell.input_bias, x.with(dimensions{width}), "the input bias");
  check_type(cell.hidden_bias, x.with(dimensions{width}), "the hidden bias");
  return {x.with(replaced(x.shape, 2, cell.h.size(1))), cell.h};
}

/// Makes the next `h` from the input's share of the gates, `h`'s share, and `h`.
using cell_step = std::function<array(const array&, const array&, const array&)>;

inline std::vector<array> run_cell(const cell_operands<array>& cell, bool reverse,
                                   const cell_step& step) {
  const array inputs = affine_map(cell.x, cell.input_weight, cell.input_bias);
  const array all(cell.x.element(), replaced(cell.x.shape(), 2, cell.h.size(1)));
  array h = cell.h.to(inputs.element());
  for (std::int64_t i = 0; i < all.size(0); ++i) {
    const std::int64_t time = reverse ? all.size(0) - 1 - i : i;
    h = step(inputs.at(0, time), affine_map(h, cell.hidden_weight, cell.hidden_bias), h);
    all.at(0, time).assign(h);
  }
  return {all, h.to(all.element())};
}

inline array gate(const array& gates, std::int64_t number, std::int64_t count) {
  const std::int64_t size = gates.size(1) / count;
  return gates.sliced(1, number * size, size);
}

} // namespace detail

/// h = tanh(x W + b + h U + c), or with ReLU.
struct rnn_op {
  static constexpr op_signature signature{
      .name = "rnn", .operands = 4, .optional = 2, .pure = true};
  using traits = list<interfaces::precision, detail::recurrent>;
  BOOST_HANA_DEFINE_STRUCT(rnn_op, (bool, reverse), (bool, relu));

  static std::vector<tensor_type> infer(const tensor_type& x, const tensor_type& h,
                                        const tensor_type& w_ih, const tensor_type& w_hh,
                                        const tensor_type* b_ih, const tensor_type* b_hh) {
    return detail::infer_cell({x, h, w_ih, w_hh, b_ih, b_hh}, h.size(1));
  }
  std::vector<array> evaluate(const array& x, const array& h, const array& w_ih, const array& w_hh,
                              const array* b_ih, const array* b_hh) const {
    const auto step = [this](const array& input, const array& hidden, const array&) {
      return relu ? clamped(input + hidden, 0, HUGE_VAL) : compute(unary::tanh, input + hidden);
    };
    return detail::run_cell({x, h, w_ih, w_hh, b_ih, b_hh}, reverse, step);
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::approximate; }
  detail::recurrence implement(detail::recurrent) const {
    return {relu ? detail::recurrence::relu : detail::recurrence::tanh, reverse};
  }
};

/// A GRU layer. The gates are reset, update and new.
struct gru_op {
  static constexpr op_signature signature{
      .name = "gru", .operands = 4, .optional = 2, .pure = true};
  using traits = list<interfaces::precision, detail::recurrent>;
  BOOST_HANA_DEFINE_STRUCT(gru_op, (bool, reverse));

  static std::vector<tensor_type> infer(const tensor_type& x, const tensor_type& h,
                                        const tensor_type& w_ih, const tensor_type& w_hh,
                                        const tensor_type* b_ih, const tensor_type* b_hh) {
    return detail::infer_cell({x, h, w_ih, w_hh, b_ih, b_hh}, 3 * h.size(1));
  }
  std::vector<array> evaluate(const array& x, const array& h, const array& w_ih, const array& w_hh,
                              const array* b_ih, const array* b_hh) const {
    const auto step = [](const array& input, const array& hidden, const array& last) {
      using detail::gate;
      const array open = compute(unary::sigmoid, input + hidden);
      const array fresh =
          compute(unary::tanh, gate(input, 2, 3) + gate(open, 0, 3) * gate(hidden, 2, 3));
      return fresh + gate(open, 1, 3) * (last - fresh);
    };
    return detail::run_cell({x, h, w_ih, w_hh, b_ih, b_hh}, reverse, step);
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::approximate; }
  detail::recurrence implement(detail::recurrent) const {
    return {detail::recurrence::gru, reverse};
  }
};

/// An LSTM layer. The gates are input, forget, cell and output. `w_hr` projects `h` to another size
/// than `c`.
struct lstm_op {
  static constexpr op_signature signature{
      .name = "lstm", .operands = 5, .optional = 3, .pure = true};
  using traits = list<interfaces::precision, detail::recurrent>;
  BOOST_HANA_DEFINE_STRUCT(lstm_op, (bool, reverse));

  static std::vector<tensor_type> infer(const tensor_type& x, const tensor_type& h,
                                        const tensor_type& c, const tensor_type& w_ih,
                                        const tensor_type& w_hh, const tensor_type* b_ih,
                                        const tensor_type* b_hh, const tensor_type* w_hr) {
    std::vector<tensor_type> results =
        detail::infer_cell({x, h, w_ih, w_hh, b_ih, b_hh}, 4 * c.size(1));
    check_type(&c, w_hr != nullptr ? h.with({h.size(0), c.size(1)}) : h, "the cell state");
    check_type(w_hr, h.with({h.size(1), c.size(1)}), "the projection");
    results.push_back(c);
    return results;
  }
  std::vector<array> evaluate(const array& x, const array& h, const array& c, const array& w_ih,
                              const array& w_hh, const array* b_ih, const array* b_hh,
                              const array* w_hr) const {
    array memory = c.to(accumulator_of(c.element()));
    const auto step = [&](const array& input, const array& hidden, const array&) {
      using detail::gate;
      const array gates = input + hidden;
      const array open = compute(unary::sigmoid, gates);
      memory =
          gate(open, 1, 4) * memory + gate(open, 0, 4) * compute(unary::tanh, gate(gates, 2, 4));
      const array next = gate(open, 3, 4) * compute(unary::tanh, memory);
      return w_hr != nullptr ? detail::affine_map(next, *w_hr, nullptr) : next;
    };
    std::vector<array> results = detail::run_cell({x, h, w_ih, w_hh, b_ih, b_hh}, reverse, step);
    results.push_back(memory.to(c.element()));
    return results;
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::approximate; }
  detail::recurrence implement(detail::recurrent) const {
    return {detail::recurrence::lstm, reverse};
  }
};

/// This header's operators, for a `registry`.
using recurrent_operators = list<rnn_op, gru_op, lstm_op>;

namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<rnn_op> rnn;
inline constexpr op<gru_op> gru;
inline constexpr op<lstm_op> lstm;
/// @}
} // namespace words::inline objects

}
