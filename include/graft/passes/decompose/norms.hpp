// Layer and RMS norms from means and elementwise functions.
#pragma once
#include <graft/passes/decompose/formula.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

inline expr row_means(const expr& x) { return x.reduce(reduction::mean, {x.rank() - 1}, true); }

inline expr over_root_mean_square(const expr& x, double epsilon) {
  return x * (row_means(x * x) + epsilon).apply(unary::rsqrt);
}

inline expr layer_norm_by_means(const layer_norm_op& op, const expr& x, const expr& weight,
                                const expr& bias) {
  const expr wide = x.cast(accumulator_of(x.element()));
  const expr normal = over_root_mean_square(wide - row_means(wide), op.epsilon);
  return affine(normal, weight, bias).cast(x.element());
}

inline expr rms_norm_by_mean(const rms_norm_op& op, const expr& x, const expr& weight) {
  const expr normal = over_root_mean_square(x.cast(accumulator_of(x.element())), op.epsilon);
  return affine(normal, weight, {}).cast(x.element());
}

} // namespace decompose

namespace decompositions {

/// layer_norm(x, w, b) → rms_norm(x - mean(x), w) + b
inline constexpr rule decompose_layer_norm{"decompose-layer-norm",
                                           layer_norm(x, maybe(any), maybe(any)),
                                           by<decompose::layer_norm_by_means>};

/// rms_norm(x, w) → x·rsqrt(mean(x²) + ε)·w
inline constexpr rule decompose_rms_norm{"decompose-rms-norm", rms_norm(x, maybe(any)),
                                         by<decompose::rms_norm_by_mean>};

} // namespace decompositions

}
