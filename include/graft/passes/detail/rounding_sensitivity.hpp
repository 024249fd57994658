// Whether a rewrite may change the last bit of a value. It may not if the model rounds or compares
// a result that is exact: `(x / 9).int()` is one less wherever `x * (1 / 9)` falls a bit short.
#pragma once
#include <graft/ir/analysis.hpp>
#include <graft/tensor/operators.hpp>

#include <cmath>
namespace graft::inline v0::tensor::detail {

/// Whether some of the weights span more than 16 bits, as trained ones do. A layer with such
/// weights rounds whatever it is given, where a box filter or a Sobel filter is exact on pixels.
inline bool has_inexact_weights(const tensor_graph& g, node_id layer) {
  const lazy_array* weights = constant_of(g, g.operand(layer, 1));
  if (weights == nullptr || weights->size() == 0)
    return false;
  const std::int64_t rows = weights->shape().front();
  const std::int64_t sampled = std::min(rows, 1 + 1024 * rows / weights->size());
  const auto sample = weights->get().sliced(0, 0, sampled).to_vector<double>();
  double largest = 0;
  for (const double weight : sample)
    largest = std::max(largest, std::abs(weight));
  const double step = std::exp2(std::ceil(std::log2(largest)) - 16);
  return largest > 0 &&
         std::ranges::any_of(sample, [&](double weight) { return std::fmod(weight, step) != 0; });
}

/// Whether the last bit of its result is open, whatever the operands are.
inline bool is_inexact(const tensor_graph& g, node_id n, const option_set& options) {
  const auto numerics = ask<interfaces::precision>(g.op(n), options);
  return numerics &&
         (numerics->kind == interfaces::numerics::approximate ||
          (numerics->kind == interfaces::numerics::weighted && has_inexact_weights(g, n)));
}

/// Whether its result jumps with an operand, or goes where we cannot follow it.
inline bool is_discontinuous(const tensor_graph& g, node_id n, const option_set& options) {
  if (g.is_input_or_output(n))
    return g.attributes.contains(branch_attribute);
  const auto numerics = ask<interfaces::precision>(g.op(n), options);
  return (numerics ? numerics->kind == interfaces::numerics::stepwise
                   : !g.is_pure(n) || !g.op(n).callees().empty()) ||
         std::ranges::any_of(g.results(n),
                             [&](value v) { return !is_floating(g.type_of(v).element); });
}

/// Whether a rounding or a comparison, at any distance, may depend on the last bit of a value.
struct rounding_sensitivity : backward_analysis<"tensor.rounding-sensitivity", bool> {
  static bool transfer(const tensor_graph& g, node_id user, std::size_t, variadic<bool> results,
                       const option_set& options) {
    return is_discontinuous(g, user, options) ||
           (std::find(results.begin(), results.end(), true) != results.end() &&
            !is_inexact(g, user, options));
  }
  static bool join(bool a, bool b) { return a || b; }
};

}
