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

} // namespace random_graphs
