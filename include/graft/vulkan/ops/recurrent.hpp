// The part of a recurrent layer that must go step by step.
#pragma once
#include <graft/vulkan/ops/pack.hpp>

#include <optional>
#include <vector>

namespace graft::inline v0::vulkan {

/// The kind of recurrent layer. The first two are the plain RNN with that activation.
enum class cell : std::uint8_t { tanh, relu, gru, lstm };

/// What the text form calls each enumerator.
constexpr std::array<std::string_view, 4> names_of(cell) { return {"tanh", "relu", "gru", "lstm"}; }

namespace detail {

constexpr std::int64_t gate_count(cell kind) {
  return kind == cell::lstm ? 4 : kind == cell::gru ? 3 : 1;
}

}

/// `gates` is the input's share of them at every step, [time, batch, gates * units]. `pack` and
/// `bias` belong to the hidden state `h`. Only an LSTM has `c`, and may have a packed projection.
/// The results are `h` at every step, the last `h`, and for an LSTM the last `c`.
struct run_recurrent_op {
  static constexpr op_signature signature{
      .name = "vulkan.run_recurrent", .operands = 3, .optional = 3, .pure = true};
  BOOST_HANA_DEFINE_STRUCT(run_recurrent_op, (cell, kind), (bool, reverse));

  std::vector<tensor_type> infer(const tensor_type& gates, const tensor_type& h,
                                 const tensor_type& pack, const tensor_type* bias,
                                 const tensor_type* c, const tensor_type* projection) const {
    tensor::check_floating(gates);
    tensor::check_rank(gates, 3, "the gates");
    if ((kind == cell::lstm) != (c != nullptr) || (projection != nullptr && c == nullptr))
      fail("an LSTM, and nothing else, takes a cell state");
    const size_expr units = (projection != nullptr ? *c : h).size(1);
    tensor::common_size(gates.size(2), detail::gate_count(kind) * units, "the widths of the gates");
    tensor::check_type(&h, gates.with({gates.size(1), h.size(1)}), "the hidden state");
    tensor::check_type(c, gates.with({gates.size(1), units}), "the cell state");
    tensor::check_type(bias, gates.with(dimensions{gates.size(2)}), "the bias");
    detail::check_pack(pack, pack_layout::matrix, {1, gates.size(2), 1, h.size(1)});
    if (projection != nullptr)
      detail::check_pack(*projection, pack_layout::matrix, {1, h.size(1), 1, units});
    std::vector<tensor_type> results{gates.with(tensor::replaced(gates.shape, 2, h.size(1))), h};
    if (c != nullptr)
      results.push_back(*c);
    return results;
  }

  std::vector<array> evaluate(const array& gates, const array& h, const array& pack,
                              const array* bias, const array* c, const array* projection) const {
    const auto matrix = [&](const array& packed, std::int64_t rows, std::int64_t columns) {
      return detail::unpacked(packed, pack_layout::matrix, {1, rows, 1, columns})
          .reshaped({rows, columns})
          .to(h.element());
    };
    const std::int64_t width = gates.size(2);
    const array identity =
        compute(tensor::comparison::equal, array::iota({width, 1}), array::iota({width}))
            .to(h.element());
    const array weight = matrix(pack, width, h.size(1));
    if (kind == cell::gru)
      return tensor::gru_op{reverse}.evaluate(gates, h, identity, weight, nullptr, bias);
    if (kind != cell::lstm)
      return tensor::rnn_op{reverse, kind == cell::relu}.evaluate(gates, h, identity, weight,
                                                                  nullptr, bias);
    const array narrowing =
        projection != nullptr ? matrix(*projection, h.size(1), c->size(1)) : array();
    return tensor::lstm_op{reverse}.evaluate(gates, h, *c, identity, weight, nullptr, bias,
                                             projection != nullptr ? &narrowing : nullptr);
  }
};

}
