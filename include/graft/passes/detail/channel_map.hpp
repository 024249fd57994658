// A scale and a shift for each channel, which is all that a batch norm does at inference.
#pragma once
#include <graft/passes/rules.hpp>

namespace graft::inline v0::tensor::detail {

/// x * scale + shift. Each is a vector, or absent.
struct channel_map {
  expr scale = {};
  expr shift = {};
};

/// scale = weight / √(variance + ε), and shift = bias - scale * mean. Half precision is widened, so
/// that a result is rounded to it only once.
inline channel_map map_of_batch_norm(const batch_norm_op& op, const expr& norm) {
  const auto statistic = [&](std::size_t i) {
    const expr operand = rules::operand_of(norm, i);
    return operand.is_present() ? operand.cast(accumulator_of(norm.element())) : operand;
  };
  const expr mean = statistic(1), variance = statistic(2);
  const expr weight = statistic(3), bias = statistic(4);
  const expr inverse = (variance + op.epsilon).apply(unary::rsqrt);
  const expr scale = rules::precomputed(weight.is_present() ? weight * inverse : inverse);
  return {scale, rules::precomputed(bias.is_present() ? bias - scale * mean : -(scale * mean))};
}

}
