// Between floats and quantised integers.
#pragma once
#include <graft/tensor/interfaces.hpp>
#include <graft/tensor/kernels/lines.hpp>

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

/// How many blocks lie along each axis. The last may be cut short.
inline dimensions block_counts(dimensions shape, const int_list& block) {
  if (shape.empty() || block.size() != shape.size() || std::ranges::min(block) < 1)
    fail("blocks of ", list_text(block), " do not suit the shape ", list_text(shape));
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] = ceil_div(shape[axis], block[axis]);
  return shape;
}

/// A number for each block, repeated until `axis` has `size` of them.
inline array repeated_in_blocks(const array& numbers, std::int64_t axis, std::int64_t block,
                                std::int64_t size) {
  if (numbers.size(axis) == 1 || numbers.size(axis) == size)
    return numbers.expanded(replaced(numbers.shape(), axis, size));
  int_list owners = axis_range(0, size);
  for (std::int64_t& position : owners)
    position /= block;
  return take_along(numbers, axis, array::of({size}, std::move(owners)));
}

} // namespace detail

/// clamp(round(x / scale) + zero_point, low, high), with ties to even. Scale and zero point have
/// rank 0, or run along `axis`.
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
  using traits = list<interfaces::precision, decompresses>;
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

/// (x - zero_point) * scale in float32, with a scale and a zero point for each block of `x`, which
/// holds integers or float16. If `dynamic` is set, a layer that takes the result as its weights may
/// use a dynamic-range kernel, which rounds its input to 8 bits and the scales to 16.
struct dequantize_blocks_op {
  static constexpr op_signature signature{.name = "dequantize_blocks", .operands = 3, .pure = true};
  using traits = list<interfaces::precision, decompresses>;
  BOOST_HANA_DEFINE_STRUCT(dequantize_blocks_op, (int_list, block), (bool, dynamic));

  tensor_type infer(const tensor_type& x, const tensor_type& scale,
                    const tensor_type& zero_point) const {
    if (!is_integer(x.element) && x.element != dtype::float16)
      fail("the blocks must hold integers or float16, but are ", x);
    const dimensions counts = detail::block_counts(x.shape, block);
    check_type(&scale, {dtype::float32, counts}, "the scale");
    check_type(&zero_point, {dtype::int32, counts}, "the zero point");
    return x.with(dtype::float32);
  }

  /// It works in place, since the result may be the largest tensor of its model.
  array evaluate(const array& x, const array& scale, const array& zero_point) const {
    const auto for_each_row = [&](array numbers) {
      for (std::int64_t axis = 0; axis + 1 < x.rank(); ++axis)
        numbers = detail::repeated_in_blocks(numbers, axis, block[axis], x.size(axis));
      return numbers.to_vector<float>();
    };
    const std::vector<float> scales = for_each_row(scale), zeros = for_each_row(zero_point);
    const std::int64_t width = x.shape().back();
    array y = x.copy(dtype::float32);
    float* next = y.writable<float>().data();
    for (std::int64_t i = 0, column = 0; i < std::ssize(scales); ++i, column %= width)
      for (const std::int64_t end = column + std::min(block.back(), width - column); column < end;
           ++column, ++next)
        *next = (*next - zeros[i]) * scales[i];
    return y;
  }
  static auto implement(interfaces::precision) { return interfaces::numerics::converts; }
};

/// This header's operators, for a `registry`.
using quantization_operators = list<quantize_op, dequantize_op, dequantize_blocks_op>;

namespace words::inline objects {
/// The words by which patterns name these operators.
/// @{
inline constexpr op<quantize_op> quantize;
inline constexpr op<dequantize_op> dequantize;
inline constexpr op<dequantize_blocks_op> dequantize_blocks;
/// @}
} // namespace words::inline objects

}
