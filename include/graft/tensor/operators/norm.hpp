// Normalisations. Their statistics and weights may have another floating-point dtype than `x`.
#pragma once
#include <graft/tensor/kernels/lines.hpp>
#include <graft/tensor/layer_interfaces.hpp>

namespace graft::inline v0::tensor {

namespace detail {

inline tensor_type infer_norm(const tensor_type& x, std::int64_t axis,
                              std::initializer_list<const tensor_type*> parameters) {
  check_floating(x);
  check_axis(axis, x.rank());
  for (const tensor_type* parameter : parameters)
    if (parameter != nullptr) {
      check_floating(*parameter, "each parameter");
      check_type(parameter, parameter->with(dimensions{x.size(axis)}), "each parameter");
    }
  return x;
}

/// centered / sqrt(variance + epsilon) * weight + bias
inline array normalize(const array& centered, const array& variance, double epsilon,
                       std::int64_t axis, const array* weight, const array* bias) {
  array y = centered * compute(unary::rsqrt, variance + epsilon);
  if (weight != nullptr)
    y = y * along(*weight, y, axis);
  return bias != nullptr ? y + along(*bias, y, axis) : y;
}

inline array mean_of_rows(const array& x) {
  return reduce_axes(x, reduction::mean, {x.rank() - 1});
}

} // namespace detail

/// Normalises axis 1 by the given statistics.
struct batch_norm_op {
  static constexpr op_signature signature{
      .name = "batch_norm", .operands = 3, .optional = 2, .pure = true};
  using traits = list<interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(batch_norm_op, (double, epsilon));

  static tensor_type infer(const tensor_type& x, const tensor_type& mean,
                           const tensor_type& variance, const tensor_type* weight,
                           const tensor_type* bias) {
    return detail::infer_norm(x, 1, {&mean, &variance, weight, bias});
  }
  array evaluate(const array& x, const array& mean, const array& variance, const array* weight,
                 const array* bias) const {
    const array wide = x.to(accumulator_of(x.element()));
    return detail::normalize(wide - detail::along(mean, wide, 1), detail::along(variance, wide, 1),
                             epsilon, 1, weight, bias)
        .to(x.element());
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::exact; }
};

/// Gives each line along the last axis mean 0 and variance 1.
struct layer_norm_op {
  static constexpr op_signature signature{
      .name = "layer_norm", .operands = 1, .optional = 2, .pure = true};
  using traits = list<interfaces::precision, detail::normalizing>;
  BOOST_HANA_DEFINE_STRUCT(layer_norm_op, (double, epsilon));

  static tensor_type infer(const tensor_type& x, const tensor_type* weight,
                           const tensor_type* bias) {
    return detail::infer_norm(x, x.rank() - 1, {weight, bias});
  }
  array evaluate(const array& x, const array* weight, const array* bias) const {
    const array wide = x.to(dtype::float64);
    const array centered = wide - detail::mean_of_rows(wide);
    return detail::normalize(centered, detail::mean_of_rows(centered * centered), epsilon,
                             x.rank() - 1, weight, bias)
        .to(x.element());
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::approximate; }
  static detail::normalization implement(detail::normalizing, std::int64_t rank) {
    return {rank - 1};
  }
};

/// Gives each line along the last axis a mean square of 1.
struct rms_norm_op {
  static constexpr op_signature signature{
      .name = "rms_norm", .operands = 1, .optional = 1, .pure = true};
  using traits = list<interfaces::precision, detail::normalizing>;
  BOOST_HANA_DEFINE_STRUCT(rms_norm_op, (double, epsilon));

  static tensor_type infer(const tensor_type& x, const tensor_type* weight) {
    return detail::infer_norm(x, x.rank() - 1, {weight});
  }
  array evaluate(const array& x, const array* weight) const {
    const array wide = x.to(dtype::float64);
    return detail::normalize(wide, detail::mean_of_rows(wide * wide), epsilon, x.rank() - 1, weight,
                             nullptr)
        .to(x.element());
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::approximate; }
  static detail::normalization implement(detail::normalizing, std::int64_t rank) {
    return {rank - 1};
  }
};

/// This header's operators, for a `registry`.
using norm_operators = list<batch_norm_op, layer_norm_op, rms_norm_op>;

namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<batch_norm_op> batch_norm;
inline constexpr op<layer_norm_op> layer_norm;
inline constexpr op<rms_norm_op> rms_norm;
/// @}
} // namespace words::inline objects

}
