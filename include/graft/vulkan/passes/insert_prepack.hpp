// Splits each layer with weights into a `pack` of them and a `run` on that pack.
#pragma once
#include <graft/passes/detail/channel_map.hpp>
#include <graft/passes/fuse_transpose.hpp>
#include <graft/vulkan/passes/rules.hpp>

namespace graft::inline v0::vulkan {
namespace rules {

// linear(x, w, b) → run_linear(x, pack(w), b)
inline constexpr rule prepack_linear{
    "prepack-linear", linear(x, w, maybe(bias)), [](auto m) {
      return packed_linear(expr_of(m, x), expr_of(m, w), m[bias]).cast(m.type(x).element).id();
    }};

inline expr matmul_as_groups(const matmul_op& flags, const root_expr& result, const expr& a,
                             const expr& b) {
  const tensor_type& type = result.type();
  const auto last_two = [](const expr& e) { return spliced(e.shape(), 0, e.rank() - 2); };
  const auto in_groups = [&](const expr& e) {
    return e.expand(spliced(type.shape, type.rank() - 2, 2, last_two(e)))
        .flatten(0, type.rank() - 3);
  };
  expr left = transposed_if(flags.transpose_a, a);
  expr right = transposed_if(!flags.transpose_b, b);
  if (product(spliced(right.shape(), right.rank() - 2, 2)) == 1) {
    right = right.reshape(last_two(right));
  } else {
    left = in_groups(left);
    right = in_groups(right);
  }
  return packed_linear(left, right, none).cast(type.element).reshape(type.shape);
}

// matmul(x, y) → run_linear(x, pack(yᵀ)), with a group for each matrix of y
inline constexpr rule prepack_matmul{"prepack-matmul", matmul(any, any), by<matmul_as_groups>};

inline constexpr auto run_of_packed_filter = [](auto m) {
  return packed_conv(m[outer], expr_of(m, x), expr_of(m, w), m[bias]).cast(m.type(x).element).id();
};

// conv(x, w, b) → run_conv(x, pack(w), b)
inline constexpr rule prepack_conv{"prepack-conv", conv[outer](x, w, maybe(bias)),
                                   run_of_packed_filter};
inline constexpr rule prepack_conv_transpose{
    "prepack-conv-transpose", conv_transpose[outer](x, w, maybe(bias)), run_of_packed_filter};

inline expr packed_affine(const expr& scale, const expr& shift) {
  return make_concat({scale.unsqueeze(1), shift.unsqueeze(1)}, 1)
      .apply(pack_op{pack_layout::channels});
}

inline expr layer_norm_as_run(const layer_norm_op& op, const expr& input, const expr& weight,
                              const expr& addend) {
  const run_layer_norm_op run{op.epsilon};
  if (!weight.is_present() && !addend.is_present())
    return input.apply(run);
  const tensor_type type{accumulator_of(input.element()), {input.shape().back()}};
  const auto or_else = [&](const expr& parameter, double otherwise) {
    return parameter.is_present() ? parameter.cast(type.element)
                                  : make_full(input.graph(), type, otherwise);
  };
  const expr scale = or_else(weight, 1);
  return input.apply(run, packed_affine(scale, or_else(addend, 0)));
}

// layer_norm(x, w, b) → run_layer_norm(x, pack(w, b))
inline constexpr rule prepack_layer_norm{
    "prepack-layer-norm", layer_norm(any, maybe(any), maybe(any)), by<layer_norm_as_run>};

inline expr batch_norm_as_run(const batch_norm_op& op, const root_expr& norm, const expr& input) {
  const auto [scale, shift] = tensor::detail::map_of_batch_norm(op, norm);
  return input.apply(run_batch_norm_op{}, packed_affine(scale, shift));
}

// batch_norm(x, mean, variance, w, b) → run_batch_norm(x, pack(s, b - s·mean)),
// where s = w / √(variance + ε)
inline constexpr rule prepack_batch_norm{
    "prepack-batch-norm", batch_norm(any, any, any, maybe(any), maybe(any)), by<batch_norm_as_run>};

/// The weights and biases of every cell follow its states, in one order.
inline value recurrent_run(const root_expr& layer, const run_recurrent_op& run) {
  const bool is_lstm = run.kind == cell::lstm;
  const auto parameter = [&](std::size_t i) { return layer.operand((is_lstm ? 3 : 2) + i); };
  const expr gates = packed_linear(layer.operand(0), parameter(0), parameter(2));
  const expr hidden = packed_matrix(parameter(1));
  const expr projection =
      is_lstm && parameter(4).is_present() ? packed_matrix(parameter(4)) : expr();
  return gates.apply(run, layer.operand(1), hidden, parameter(3),
                     is_lstm ? layer.operand(2) : expr(), projection);
}

// gru(x, h, w, u, b, c) → run_recurrent(run_linear(x, pack(w), b), h, pack(u), c),
// and likewise the others
inline constexpr rule prepack_gru{
    "prepack-gru", gru[outer](any, any, any, any, maybe(any), maybe(any)),
    [](auto m) { return recurrent_run({m.graph(), m.root()}, {cell::gru, m[outer].reverse}); }};
inline constexpr rule prepack_rnn{
    "prepack-rnn", rnn[outer](any, any, any, any, maybe(any), maybe(any)), [](auto m) {
      return recurrent_run({m.graph(), m.root()},
                           {m[outer].relu ? cell::relu : cell::tanh, m[outer].reverse});
    }};
inline constexpr rule prepack_lstm{
    "prepack-lstm", lstm[outer](any, any, any, any, any, maybe(any), maybe(any), maybe(any)),
    [](auto m) { return recurrent_run({m.graph(), m.root()}, {cell::lstm, m[outer].reverse}); }};

}

struct insert_prepack
    : functional_rewrite<"insert-prepack", rules::prepack_linear, rules::prepack_matmul,
                         rules::prepack_conv, rules::prepack_conv_transpose,
                         rules::prepack_layer_norm, rules::prepack_batch_norm, rules::prepack_gru,
                         rules::prepack_rnn, rules::prepack_lstm> {
  static constexpr std::string_view summary =
      "Splits each layer into a pack of its weights and a run";
};

}
