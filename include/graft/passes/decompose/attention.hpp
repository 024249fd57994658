// Attention from two matrix products and a softmax.
#pragma once
#include <graft/passes/decompose/formula.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

inline bool is_all_true(const expr& x) {
  const std::optional<lazy_array> data = folded(x.graph(), x);
  if (!data)
    return false;
  const std::vector<std::uint8_t> elements = data->get().to_vector<std::uint8_t>();
  return std::find(elements.begin(), elements.end(), 0) == elements.end();
}

/// What is added to `scores`, with -inf for a key that is hidden. Empty if nothing is.
inline expr additive_mask(const attention_op& op, const expr& scores, expr mask) {
  const auto hiding = [&](const expr& seen) { return seen.choose(scores.scalar(0), -infinity); };
  if (mask.is_present() && mask.element() == dtype::boolean)
    mask = is_all_true(mask) ? expr() : hiding(mask);
  else if (mask.is_present())
    mask = mask.cast(scores.element());
  if (!op.causal)
    return mask;
  const expr queries = positions(scores.graph(), scores.size(scores.rank() - 2)).unsqueeze(1);
  const expr future = hiding(positions(scores.graph(), scores.shape().back()) <= queries);
  return mask.is_present() ? mask + future : future;
}

/// The query heads that share a key head become further rows, so that no key is repeated.
inline expr grouped_like(const expr& x, const expr& key) {
  const std::int64_t heads = x.rank() - 3;
  if (heads < 0 || x.size(heads) == key.size(heads))
    return x;
  const size_expr rows = floor_div(x.size(heads), key.size(heads)) * x.size(heads + 1);
  return x.reshape(spliced(x.shape(), heads, 2, {key.size(heads), rows}));
}

inline expr attention_by_products(const attention_op& op, const expr& query, const expr& key,
                                  const expr& content, const expr& given_mask) {
  const auto ungrouped = [&](const expr& x) {
    return x.reshape(replaced(query.shape(), query.rank() - 1, x.shape().back()));
  };
  const auto attend = [&](const expr& logits) {
    const expr weights = logits.apply(softmax_op{logits.rank() - 1, false});
    return ungrouped(grouped_like(weights, key).matmul(content));
  };
  const expr scaled = op.scale == 1 ? query : query * op.scale;
  const expr scores = ungrouped(grouped_like(scaled, key).apply(matmul_op{false, true}, key));
  // The sum broadcasts anyway, so the repeats that an expand put in are left out.
  const expr mask =
      additive_mask(op, scores, {query.graph(), detail::unexpanded(query.graph(), given_mask)});
  if (!given_mask.is_present() || !mask.is_present())
    return attend(mask.is_present() ? scores + mask : scores);

  // A row that sees no key gives zeros. The mask tells which, and is far smaller than the scores.
  const expr seen = mask.apply(comparison::not_equal, -infinity);
  const expr sees_any =
      mask.rank() == 0 ? seen : seen.reduce(reduction::max, {mask.rank() - 1}, true);
  if (is_all_true(sees_any))
    return attend(scores + mask);
  return attend(scores + sees_any.choose(mask, 0)) * sees_any.cast(query.element());
}

/// The scores of half floats may overflow them.
inline expr attention_in_float32(const attention_op& op, const expr& query, const expr& key,
                                 const expr& content, const expr& mask) {
  const dtype wide = accumulator_of(query.element());
  const std::array operands{query.cast(wide), key.cast(wide), content.cast(wide)};
  return attention_by_products(op, operands[0], operands[1], operands[2], mask)
      .cast(query.element());
}

} // namespace decompose

namespace decompositions {

/// attention(q, k, v, mask) → softmax(scale·q @ kᵀ + mask) @ v
inline constexpr rule decompose_attention{"decompose-attention", attention(x, y, z, maybe(any)),
                                          by<decompose::attention_in_float32>};

} // namespace decompositions

}
