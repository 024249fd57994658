// The two 16-bit floating-point formats. They only store; arithmetic is done in `float`.
#pragma once
#include <bit>
#include <cstdint>

namespace graft::inline v0 {

/// IEEE 754 binary16.
struct float16 {
  std::uint16_t bits = 0;

  float16() = default;

  /// Rounds to the nearest value, and ties to the even one.
  constexpr explicit float16(float number) {
    const auto word = std::bit_cast<std::uint32_t>(number);
    const std::uint32_t magnitude = word & 0x7fffffff;
    std::uint32_t half = 0;
    if (magnitude > 0x7f800000) {
      half = 0x7e00;
    } else if (magnitude >= 0x47800000) { // 65536 and above
      half = 0x7c00;
    } else if (magnitude < 0x38800000) {
      // Subnormal: floats near 0.5 have the same spacing, so the addition does the rounding.
      half = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000;
    } else {
      const std::uint32_t odd = (magnitude >> 13) & 1;
      half = (magnitude - 0x38000000 + 0xfff + odd) >> 13;
    }
    bits = static_cast<std::uint16_t>(((word >> 16) & 0x8000) | half);
  }

  constexpr explicit operator float() const {
    const std::uint32_t magnitude = bits & 0x7fffU;
    std::uint32_t word = (magnitude << 13) + 0x38000000;
    if (magnitude >= 0x7c00)
      word |= 0x7f800000;
    else if (magnitude < 0x400)
      word = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    return std::bit_cast<float>(word | ((bits & 0x8000U) << 16));
  }
};

/// The upper half of a `float`.
struct bfloat16 {
  std::uint16_t bits = 0;

  bfloat16() = default;

  /// Rounds to the nearest value, and ties to the even one.
  constexpr explicit bfloat16(float number) {
    const auto word = std::bit_cast<std::uint32_t>(number);
    const bool is_nan = (word & 0x7fffffff) > 0x7f800000;
    const std::uint32_t odd = (word >> 16) & 1;
    bits = static_cast<std::uint16_t>(is_nan ? 0x7fc0 : (word + 0x7fff + odd) >> 16);
  }

  constexpr explicit operator float() const {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16);
  }
};

}
