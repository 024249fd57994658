// Between floats and quantised integers. Scale and zero point have rank 0, or run along `axis`.
#pragma once
#include <graft/tensor/interfaces.hpp>
#include <graft/tensor/kernels/elementwise.hpp>

namespace graft::inline v0::tensor {

namespace detail {

inline void check_quantization(const tensor_type& floats, const tensor_type& integers,
                               const tensor_type& scale, const tensor_type& zero_point,
                               std::optional<std::int64_t> axis) {
  if (!is_floating(floats.element) || !is_integer(integers.element))
    fail(floats.element, " does not quantise to ", integers.element);
  const dimensions shape = axis ? dimensions{floats.size(*axis)} : dimensions{};
  check_type(&scale, {dtype::float32, shape}, "the scale");
  check_type(&zero_point, {dtype::int32, shape}, "the zero point");
}

inline array broadcast_parameter(const array& parameter, dtype element, std::int64_t rank,
                                 std::optional<std::int64_t> axis) {
  return parameter.to(element).reshaped(axis ? replaced(int_list(rank, 1), *axis, parameter.size())
                                             : int_list{});
}

} // namespace detail

/// clamp(round(x / scale) + zero_point, low, high), with ties to even.
struct quantize_op {
  static constexpr op_signature signature{.name = "quantize", .operands = 3, .pure = true};
  using traits = list<interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(quantize_op, (dtype, to), (std::int64_t, low), (std::int64_t, high),
                           (std::optional<std::int64_t>, axis));

  tensor_type infer(const tensor_type& x, const tensor_type& scale,
                    const tensor_type& zero_point) const {
    detail::check_quantization(x, x.with(to), scale, zero_point, axis);
    if (low < lowest_integer(to) || high > highest_integer(to) || low > high)
      fail(low, " to ", high, " is not a range of ", to);
    return x.with(to);
  }
  array evaluate(const array& x, const array& scale, const array& zero_point) const {
    // PyTorch multiplies by the reciprocal, which now and then rounds to another step.
    const array inverse = array::scalar(dtype::float32, 1) /
                          detail::broadcast_parameter(scale, dtype::float32, x.rank(), axis);
    const array steps = compute(unary::round, x.to(dtype::float32) * inverse).to(dtype::float64);
    const array shifted =
        steps + detail::broadcast_parameter(zero_point, dtype::float64, x.rank(), axis);
    return clamped(shifted, static_cast<double>(low), static_cast<double>(high)).to(to);
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::converts; }
};

/// (x - zero_point) * scale
struct dequantize_op {
  static constexpr op_signature signature{.name = "dequantize", .operands = 3, .pure = true};
  using traits = list<interfaces::precision>;
  BOOST_HANA_DEFINE_STRUCT(dequantize_op, (dtype, to), (std::optional<std::int64_t>, axis));

  tensor_type infer(const tensor_type& x, const tensor_type& scale,
                    const tensor_type& zero_point) const {
    detail::check_quantization(x.with(to), x, scale, zero_point, axis);
    return x.with(to);
  }
  array evaluate(const array& x, const array& scale, const array& zero_point) const {
    const dtype wide = accumulator_of(to);
    const array steps = x.to(wide) - detail::broadcast_parameter(zero_point, wide, x.rank(), axis);
    return (steps * detail::broadcast_parameter(scale, wide, x.rank(), axis)).to(to);
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::converts; }
};

using quantization_operators = list<quantize_op, dequantize_op>;

namespace words::inline objects {
inline constexpr op<quantize_op> quantize;
inline constexpr op<dequantize_op> dequantize;
} // namespace words::inline objects

}
