// Quantized weights in the fewest bits that hold them, as kernels take them.
#pragma once
#include <graft/passes/detail/quantization.hpp>
#include <graft/passes/detail/quantized_weights.hpp>

namespace graft::inline v0::tensor::detail {

/// The least and the greatest of 8-bit codes, or nothing as soon as they span more than 4 bits.
inline std::optional<size_range> nibble_range(const lazy_array& codes) {
  constexpr std::size_t stretch = 4096;
  const array all = codes.get().contiguous();
  // Flipping the sign bit orders int8 as uint8.
  const auto lowest = static_cast<std::uint8_t>(lowest_integer(all.element()));
  std::uint8_t least = 255, most = 0;
  for (std::span<const std::byte> rest = all.bytes(); !rest.empty();
       rest = rest.subspan(std::min(stretch, rest.size()))) {
    for (const std::byte code : rest.first(std::min(stretch, rest.size()))) {
      const auto rank = static_cast<std::uint8_t>(static_cast<std::uint8_t>(code) ^ lowest);
      least = std::min(least, rank);
      most = std::max(most, rank);
    }
    if (most - least > 15)
      return std::nullopt;
  }
  return size_range{least + lowest_integer(all.element()), most + lowest_integer(all.element())};
}

/// The same weights on int8 codes that are `shift` less.
inline quantized_weights shifted(quantized_weights w, std::int64_t shift) {
  if (shift == 0 && w.codes.element() == dtype::int8)
    return w;
  w.codes = moved_codes(w.codes, [&](const expr& codes) {
    return codes.cast(dtype::int8) - codes.scalar(shift).cast(dtype::int8);
  });
  w.zero_points = w.zero_points - array::scalar(dtype::int32, shift);
  return w;
}

/// Weights whose codes are int8, and lie from -8 to 7 if they have 4 bits. They are symmetric
/// wherever that takes no more bits.
struct centered_weights : quantized_weights {
  int bits = 8;
};

/// The codes must have 8 bits.
inline centered_weights centered(const quantized_weights& w) {
  const std::optional<size_range> range = nibble_range(w.codes);
  if (!range)
    return {shifted(w, lowest_integer(w.codes.element()) + 128), 8};
  const auto zero = static_cast<std::int64_t>(first_element(w.zero_points));
  const std::int64_t wanted = all_equal(w.zero_points, double(zero)) ? zero : 0;
  return {shifted(w, std::clamp(wanted, range->high - 7, range->low + 8)), 4};
}

/// As [the first axes, the rest], with a scale for each row or for each block of a row. Of the
/// ways to part the axes it takes the first that keeps the blocks.
inline std::optional<quantized_weights> as_rows(const quantized_weights& w) {
  for (std::int64_t axis = 1; axis < w.rank(); ++axis) {
    const std::int64_t rows = product(std::span(w.shape()).first(axis));
    const auto matrix = reshaped(w, {rows, w.codes.size() / rows});
    // A scale for each column would become one for each weight.
    if (matrix && (matrix->block[0] == 1 ||
                   matrix->block[1] >= std::min<std::int64_t>(16, matrix->shape()[1])))
      return matrix->refined({1, matrix->block[1]});
  }
  return std::nullopt;
}

inline bool is_exact_in_float16(const array& scales) {
  return all_elements(scales, [](double scale) { return float(float16(float(scale))) == scale; });
}

}
