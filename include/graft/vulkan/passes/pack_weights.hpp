// Stores quantised weights in as few bits as they have, and a tied table only once.
#pragma once
#include <graft/passes/detail/centered_weights.hpp>
#include <graft/vulkan/passes/rules.hpp>
#include <graft/vulkan/profile.hpp>

namespace graft::inline v0::vulkan {
namespace detail {

using tensor::expr, tensor::lazy_array, tensor::rewrite_result, tensor::root_expr;
using tensor::detail::quantized_weights, tensor::detail::weights_of;

/// The kernels multiply by float32 inputs, which is as fast here as rounding them would be.
inline rewrite_result keep_inputs_exact(const root_expr& y) {
  quantized_weights weights = weights_of(y);
  if (!std::exchange(weights.dynamic, false))
    return decline("the weights are not dynamic");
  return make_weights(y.graph(), weights);
}

inline rewrite_result in_words(const profile& target, const root_expr& y) {
  using namespace tensor::detail;
  const quantized_weights given = weights_of(y);
  const auto rows = is_byte(given.codes.element()) && given.codes.size() > small_constant
                        ? as_rows(given)
                        : std::nullopt;
  if (!rows)
    return decline("they are few, are no bytes, or have no blocks along their rows");
  const centered_weights w = centered(*rows);
  if (w.bits == 8 && y.op().is<tensor::dequantize_op>() &&
      all_equal(w.zero_points, first_element(w.zero_points)))
    return decline("the layers take such bytes as they are");
  const bool in_blocks = w.scales.size(1) > 1;
  if ((in_blocks && w.block[1] % 4 != 0) || !w.has_byte_zero_points())
    return decline("a block ends within a quad, or a zero point is no byte");
  dequantize_pack_op op{w.shape()[0],
                        w.shape()[1],
                        (w.block[1] + 3) / 4 * 4,
                        w.bits,
                        is_exact_in_float16(w.scales) ? 16 : 32,
                        !w.is_symmetric(),
                        false};
  op.streams = target.streams_weights && op.can_stream() && is_worth_streaming(op.rows, op.columns);
  const lazy_array words = lazy_array::derived_by(
      dtype::int32, {op.word_count()}, op, 0, {w.codes, w.scales, w.zero_points},
      [op](std::span<const array> parts) { return op.words_of(parts[0], parts[1], parts[2]); });
  return make_constant(y.graph(), words)
      .apply(op)
      .apply(unpack_op{op.rows, op.columns})
      .reshape(y.shape());
}

/// The constant, read from the pack that a linear layer will make of it too.
inline expr through_pack(const expr& table) {
  return rules::packed_matrix(table).apply(unpack_op{table.size(0).fixed(), table.size(1).fixed()});
}

inline rewrite_result take_from_pack(const root_expr& y, const expr& table, const expr& ids) {
  tensor_graph& g = y.graph();
  const auto multiplies = [&](node_id user) {
    const auto m = match_at(g, {user, 0}, tensor::words::linear(any, captures::w, maybe(any)));
    return m && (*m)[captures::w] == table.id();
  };
  if (std::ranges::none_of(g.users(table.id()), multiplies) ||
      table.type().count().fixed() <= tensor::detail::small_constant)
    return decline("the table is small, or no linear layer has it as its weights");
  if (constant_of(g, table) != nullptr)
    return y.on({through_pack(table), ids});
  return y.on({make_blocks(weights_of(table), through_pack(rules::operand_of(table))), ids});
}

} // namespace detail

namespace rules {

// dequantize(w){dynamic} → dequantize(w)
inline constexpr rule keep_inputs_exact{"keep-inputs-exact", float32_weights,
                                        by<vulkan::detail::keep_inputs_exact>};

// dequantize(w) → unpack(vulkan.dequantize(words)), so that pack(unpack(p)) can become p
inline constexpr rule weights_in_words{"weights-in-words", float32_weights,
                                       by<vulkan::detail::in_words>};

// take(w, i) → take(unpack(pack(w)), i), if a linear layer has w too
inline constexpr rule take_from_pack{"take-from-pack",
                                     take(one_of(constant(any), float32_weights), any),
                                     by<vulkan::detail::take_from_pack>};

} // namespace rules

struct pack_weights
    : functional_rewrite<"pack-weights", rules::keep_inputs_exact, rules::weights_in_words> {
  static constexpr std::string_view summary =
      "Packs 4-bit weights, and those in blocks or with zero points, into words";
};

struct share_tables : functional_rewrite<"share-tables", rules::take_from_pack> {
  static constexpr std::string_view summary =
      "Reads a tied embedding from the pack of its linear layer";
};

}
