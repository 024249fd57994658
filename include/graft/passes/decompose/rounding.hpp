// Quantisation, and the rounding of narrow types, in float32 and int32 arithmetic.
#pragma once
#include <graft/passes/decompose/formula.hpp>

namespace graft::inline v0::tensor {

namespace decompose {

inline expr quantization_parameter(const expr& setting, const expr& x,
                                   std::optional<std::int64_t> axis) {
  return (axis ? setting.along(*axis, x.rank()) : setting).cast(dtype::float32);
}

inline expr quantized(const quantize_op& op, const expr& x, const expr& scale,
                      const expr& zero_point) {
  const expr steps = x.cast(dtype::float32) * (1 / quantization_parameter(scale, x, op.axis));
  const expr shifted = steps.apply(unary::round) + quantization_parameter(zero_point, x, op.axis);
  return shifted.clamp(static_cast<double>(op.low), static_cast<double>(op.high)).cast(op.to);
}

inline expr dequantized(const dequantize_op& op, const expr& x, const expr& scale,
                        const expr& zero_point) {
  const expr steps = x.cast(dtype::float32) - quantization_parameter(zero_point, x, op.axis);
  return (steps * quantization_parameter(scale, x, op.axis)).cast(op.to);
}

/// (x - zero point)·scale for floats in blocks. An absent parameter changes nothing.
inline expr scaled_in_blocks(const expr& x, const int_list& block, const expr& scale,
                             const expr& zero_point) {
  const dimensions counts = detail::block_counts(x.shape(), block);
  expr y = x;
  dimensions split, spread;
  for (std::int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool is_split = block[axis] > 1 && counts[axis] != 1;
    y = is_split ? y.pad(axis, 0, counts[axis] * block[axis] - x.size(axis)) : y;
    split.push_back(is_split ? counts[axis] : x.size(axis));
    spread.push_back(counts[axis]);
    if (is_split) {
      split.emplace_back(block[axis]);
      spread.emplace_back(1);
    }
  }
  const dimensions padded = y.shape();
  y = y.reshape(split);
  y = zero_point.is_present() ? y - zero_point.reshape(spread) : y;
  y = (scale.is_present() ? y * scale.reshape(spread) : y).reshape(padded);
  for (std::int64_t axis = 0; axis < x.rank(); ++axis)
    y = y.slice(axis, 0, x.size(axis));
  return y;
}

inline expr dequantized_blocks(const dequantize_blocks_op& op, const expr& x, const expr& scale,
                               const expr& zero_point) {
  const expr steps = x.cast(dtype::float32);
  return scaled_in_blocks(steps, op.block, scale, zero_point.cast(dtype::float32));
}

/// Veltkamp's splitting: the float32 `x`, rounded to its `bits` leading bits.
inline expr leading_bits(const expr& x, int bits) {
  const expr scaled = x * (std::ldexp(1.0, 24 - bits) + 1);
  return scaled - (scaled - x);
}

/// The value that `x` would have in the type `narrow`, held in float32 or int32.
inline expr as_if_cast(const expr& x, dtype narrow) {
  if (is_integer(narrow)) {
    const std::int64_t lowest = lowest_integer(narrow);
    const std::int64_t count = highest_integer(narrow) - lowest + 1;
    const expr wrapped = (x.cast(dtype::int64) - lowest).apply(binary::remainder, count) + lowest;
    return narrow == dtype::uint32 ? wrapped : wrapped.cast(dtype::int32);
  }
  const expr real = x.cast(dtype::float32);
  const expr size = real.apply(unary::abs);
  if (narrow == dtype::bfloat16) {
    // Large numbers are scaled down first, or the splitting would overflow.
    const expr large = (size < infinity).choose(leading_bits(real * 0x1p-20, 8) * 0x1p20, real);
    return (size < 0x1p100).choose(leading_bits(real, 8), large);
  }
  // Subnormal halves are multiples of 2^-24, which is the last bit of 0.75.
  const expr finite = (size < 0x1p-14).choose((real + 0.75) - 0.75, leading_bits(real, 11));
  return (size < 65520).choose(finite, real * infinity);
}

} // namespace decompose

namespace decompositions {

/// quantize(x) → clamp(round(x / scale) + zero point)
inline constexpr rule decompose_quantize{"decompose-quantize", quantize(x, y, z),
                                         by<decompose::quantized>};

/// dequantize(q) → (q - zero point)·scale
inline constexpr rule decompose_dequantize{"decompose-dequantize", dequantize(x, y, z),
                                           by<decompose::dequantized>};

/// dequantize_blocks(q) → (q - zero point)·scale, with the axes split where the blocks end
inline constexpr rule decompose_blocks{"decompose-blocks", dequantize_blocks(x, y, z),
                                       by<decompose::dequantized_blocks>};

} // namespace decompositions

}
