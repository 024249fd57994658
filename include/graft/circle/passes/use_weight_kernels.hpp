// Gives quantised weights to the kernels that read them packed: lookups, and the layers that may
// round their input.
#pragma once
#include <graft/circle/passes/detail/weight_forms.hpp>
#include <graft/circle/passes/prepare_quantization.hpp>

namespace graft::inline v0::circle {
namespace detail {

inline rewrite_result dynamic_range_linear(const target& runtime, const root_expr& y, const expr& x,
                                           const expr& w, const expr& bias) {
  const quantized_weights weights = weights_of(w);
  const auto form = weights.dynamic ? kernel_form_of(runtime, weights) : std::nullopt;
  if (!form)
    return decline("the input may not be rounded, or no kernel takes this scheme");
  const expr matrix = make_packed(y.graph(), form->encoding, form->weights);
  const std::int64_t last = x.rank() - 1;
  expr rows = x.pad(last, 0, matrix.size(1) - x.size(last));
  if (!is_ggml(form->encoding) && !form->row_factors)
    return rows.apply(linear_op{}, matrix, bias);
  // GGML's kernels take a matrix, and no bias.
  rows = rows.reshape({product(std::span(x.shape()).first(last)), matrix.size(1)});
  const expr sums = rows.apply(linear_op{}, matrix).reshape(y.shape());
  return affine(sums, form->row_factors ? make_constant(y.graph(), *form->row_factors) : expr(),
                bias);
}

inline rewrite_result dynamic_range_conv(const target& runtime, const root_expr& y, const expr& x,
                                         const expr& w, const expr& bias) {
  const quantized_weights given = weights_of(w);
  if (!given.dynamic || !runtime->weights.dynamic_range || x.size(3) != w.size(3) ||
      !tensor::detail::is_byte(given.codes.element()))
    return decline("the input may not be rounded, or no kernel takes this layer");
  const centered_weights weights = centered(given);
  if (weights.bits != 8 || !weights.is_symmetric() || weights.has_blocks() ||
      weights.channel_axis().value_or(0) != 0 || !tensor::detail::are_steps(weights.scales))
    return decline("the weights are not symmetric int8 with a scale for each output");
  const quantized_weights by_channel = weights.refined(replaced(weights.block, 0, 1));
  return y.on({x, make_packed(y.graph(), weight_encoding::int8, by_channel), bias});
}

inline rewrite_result look_up_rows(const target& runtime, const take_op& op, const root_expr& y,
                                   const expr& w, const expr& indices) {
  const quantized_weights given = weights_of(w);
  const auto rows = op.axis == 0 && w.rank() == 2 ? tensor::detail::as_rows(given) : std::nullopt;
  const bool is_half = given.codes.element() == dtype::float16;
  if (!rows || indices.type().count().range().low == 0 ||
      !(is_half ? !runtime->weights.float16 : tensor::detail::is_byte(given.codes.element())))
    return decline("it takes no rows that are packed each on its own");
  const expr ids = indices.reshape({indices.type().count()}).cast(dtype::int32);
  if (is_half && !given.is_unscaled())
    return decline("the halves are scaled");
  if (is_half)
    return halves_from_bytes(runtime, y.graph(), given.codes, ids).reshape(y.shape());
  // A layer with the same weights has this form too. onert looks up no Q8_0.
  const bool reads_kernel_forms = runtime->weights.ggml || runtime->find(builtin::embedding_lookup);
  if (const auto form = reads_kernel_forms ? kernel_form_of(runtime, given) : std::nullopt;
      form && (form->is_exact || given.dynamic) && !form->row_factors &&
      form->encoding != weight_encoding::q8_0)
    return looked_up(runtime, form->encoding, form->weights, ids)
        .slice(1, 0, w.size(1))
        .reshape(y.shape());
  return scaled_codes(runtime, y.graph(), centered(*rows), ids).reshape(y.shape());
}

inline constexpr auto is_computed =
    guard<"it is no constant">([](auto m) { return constant_of(m.graph(), m.root()) == nullptr; });

inline bool has_integer_activations(const tensor_graph& g) {
  const auto found =
      matches(g, one_of(tensor::words::quantize(any, any, any),
                        tensor::words::dequantize(where(any, is_computed), any, any)));
  return found.begin() != found.end();
}

inline rewrite_result expand_exactly(const target& runtime, const root_expr& y) {
  tensor_graph& g = y.graph();
  const quantized_weights given = weights_of(y);
  if (given.codes.element() == dtype::float16) {
    const expr floats = runtime->weights.float16
                            ? unpacked(make_packed(g, weight_encoding::float16,
                                                   quantized_weights::unscaled(given.codes)))
                            : halves_from_bytes(runtime, g, given.codes);
    const expr scales = all_equal(given.scales, 1) ? expr() : y.operand(1);
    return scaled_in_blocks(floats, given.block, scales,
                            given.is_symmetric() ? expr() : y.operand(2).cast(dtype::float32));
  }
  if (!tensor::detail::is_byte(given.codes.element()))
    return decline("the codes have more than 8 bits");
  const centered_weights w = centered(given);
  const bool is_direct = w.bits == 8 && (runtime->per_channel_dequantize ||
                                         w.codes.size() <= tensor::detail::small_constant);
  if (y.op().is<dequantize_op>() && (is_direct || has_integer_activations(g)))
    return decline("one operator does it, or an integer layer may take the weights");
  const bool as_int4 = w.bits == 4 && runtime->weights.int4;
  const bool fits_tensor = !w.has_blocks() && tensor::detail::are_steps(w.scales) &&
                           (w.is_per_tensor() || runtime->per_channel_dequantize) &&
                           (w.bits == 8 || as_int4) && w.is_symmetric();
  if (fits_tensor)
    return unpacked(make_packed(g, as_int4 ? weight_encoding::int4 : byte_encoding(runtime), w));
  return scaled_codes(runtime, g, w);
}

} // namespace detail

namespace rules {

// linear(x, dequantize(w){dynamic}) → linear(x, packed w)
inline constexpr rule dynamic_range_linear{"dynamic-range-linear",
                                           linear(any, float32_weights, maybe(any)),
                                           by<detail::dynamic_range_linear>};
inline constexpr rule dynamic_range_conv{"dynamic-range-conv",
                                         builtins::conv_2d(any, float32_weights, any),
                                         by<detail::dynamic_range_conv>};

// take(dequantize(w), i) → EMBEDDING_LOOKUP(i, packed w), or its codes times their scales
inline constexpr rule look_up_rows{"look-up-rows", take(float32_weights, any),
                                   by<detail::look_up_rows>};

// dequantize(w) → (DEQUANTIZE(packed codes) - zero points)·scales
inline constexpr rule expand_exactly{"expand-exactly", float32_weights, by<detail::expand_exactly>};

} // namespace rules

struct use_weight_kernels
    : tensor::functional_rewrite<"use-weight-kernels", rules::dynamic_range_linear,
                                 rules::dynamic_range_conv, rules::look_up_rows> {
  static constexpr std::string_view summary =
      "Gives packed weights to lookups, and to layers that may round their input";
};

struct expand_weights
    : tensor::functional_rewrite<"expand-weights", rules::expand_exactly, rules::decompose_blocks> {
  static constexpr std::string_view summary =
      "Stores the other quantised weights packed, and widens them when the file runs";
};

}
