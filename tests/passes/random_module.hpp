// Whole random graphs.
#pragma once
#include "random_layers.hpp"

namespace random_graphs {

/// A chain of random steps, some of whose stages are outputs too, and so have a second use.
inline tensor_module random_module(std::uint64_t seed) {
  constexpr std::int64_t most_elements = 300;
  random_source r(seed);
  expr x = r.input(r.shape(2 + r.below(4)));
  for (int steps = 0; steps < 6 && x.type().count().range().high <= most_elements; ++steps) {
    const auto step =
        r.one_in(2)
            ? r.pick({reshaped, reshaped, reshaped, permuted, permuted, expanded, with_tensor,
                      normalised})
            : r.pick({sliced, updated, concatenated, padded, mutated, with_number, activated, gated,
                      attended, with_casts, masked, as_exported, multiplied, linear_layer,
                      convolved, convolved, norm_written_out, attention_decomposed});
    x = step(r, x);
    if (r.one_in(8))
      r.g.output("", x);
  }
  r.g.output("", r.one_in(20) ? with_quantized_weights(r, x) : x);
  r.g.compact();
  return tensor_module(std::move(r.g));
}

/// Reshapes and permutes alone, in runs that the mixed steps are too rare to make.
inline tensor_module random_shuffle(std::uint64_t seed) {
  random_source r(seed);
  expr x = r.input(r.shape(4));
  for (int steps = 0; steps < 8; ++steps)
    x = r.pick({reshaped, reshaped, permuted})(r, x);
  r.g.output("", x);
  return tensor_module(std::move(r.g));
}

/// Attention whose operands have their batch axes merged, with shared heads and any kind of mask.
inline tensor_module random_merged_attention(std::uint64_t seed) {
  random_source r(seed);
  const size_expr batch = r.shape(1)[0], key_heads = 1 + r.below(3);
  const size_expr heads = key_heads * (1 + r.below(2));
  const expr query = r.input({batch, heads, 2, 3}).flatten(0, 1);
  const expr key = r.input({batch, key_heads, 4, 3}).flatten(0, 1);
  const expr content = r.input({batch, key_heads, 4, 3}).flatten(0, 1);
  const expr mask = r.one_in(3)   ? expr()
                    : r.one_in(2) ? r.input({batch, heads, 1, 4}).flatten(0, 1)
                                  : r.input(r.narrowed({batch * heads, 2, 4}));
  r.g.output("",
             query.apply(attention_op{0.5, false}, key, content, mask).reshape({batch, heads * 6}));
  return tensor_module(std::move(r.g));
}

} // namespace random_graphs
