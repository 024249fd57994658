// The numbers at which rules go wrong, in the order in which they are worth trying.
#pragma once
#include <graft/support/version.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <set>
#include <vector>

namespace graft::inline v0::detail::proving {

inline constexpr int widest_whole_type = 8;
inline constexpr int seeded_values = 32;

constexpr std::uint64_t low_bits(int count) { return ~std::uint64_t{0} >> (64 - count); }

/// Fills the bits above `width` with the sign.
constexpr std::int64_t sign_extended(std::uint64_t bits, int width) {
  return static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width);
}

/// The extremes, the shift amounts, the powers of two, their neighbours and negations, all from
/// -128 to 256, and seeded ones. That is every value of a narrow type.
inline std::vector<std::uint64_t> edge_bits(int width) {
  std::vector<std::uint64_t> all;
  std::set<std::uint64_t> seen;
  const auto add = [&](std::initializer_list<std::uint64_t> numbers) {
    for (const std::uint64_t number : numbers)
      if (seen.insert(number & low_bits(width)).second)
        all.push_back(number & low_bits(width));
  };
  const std::uint64_t one = 1;
  const std::uint64_t size = width;
  const std::uint64_t sign = one << (width - 1);
  add({0, 1, -one, 2, sign, sign - 1, 3, size - 1, size, size + 1, -one - 1, sign + 1});
  for (std::uint64_t amount = 4; amount < size; ++amount)
    add({amount});
  for (int exponent = 0; exponent < width; ++exponent)
    add({one << exponent});
  for (int exponent = 0; exponent < width; ++exponent)
    add({(one << exponent) - 1, -(one << exponent)});
  for (int exponent = 0; exponent < width; ++exponent)
    add({(one << exponent) + 1, -(one << exponent) - 1, -(one << exponent) + 1});
  for (std::uint64_t number = 0; number <= 128; ++number)
    add({number, -number, 256 - number});
  std::mt19937_64 random(size);
  for (int i = 0; i < seeded_values; ++i)
    add({random()});
  return all;
}

template <class Float>
using bits_of_float = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

/// The zeros, the extremes, small integers, powers of two and their neighbours, and seeded ones.
template <class Float> std::vector<Float> edge_floats() {
  using limits = std::numeric_limits<Float>;
  std::vector<Float> all;
  std::set<bits_of_float<Float>> seen;
  const auto add = [&](std::initializer_list<Float> magnitudes) {
    for (const Float magnitude : magnitudes)
      for (const Float number : {magnitude, std::isnan(magnitude) ? magnitude : -magnitude})
        if (seen.insert(std::bit_cast<bits_of_float<Float>>(number)).second)
          all.push_back(number);
  };
  add({0, 1, limits::quiet_NaN(), limits::infinity(), 2, 0.5, limits::max(), limits::min(),
       limits::denorm_min(), 3, 1.5, 2.5, limits::epsilon(), 1 / limits::min()});
  for (const int exponent :
       {0, 2, 3, -2, 8, limits::digits - 1, limits::digits, 31, 32, 63, limits::max_exponent - 1}) {
    const Float power = std::ldexp(Float{1}, exponent);
    add({power, std::nextafter(power, Float{0}), std::nextafter(power, limits::infinity())});
  }
  std::mt19937_64 random(sizeof(Float));
  for (int i = 0; i < seeded_values / 2; ++i) {
    const auto digits = static_cast<Float>(random() >> (64 - limits::digits));
    add({std::ldexp(digits, static_cast<int>(random() % 24) - 12 - limits::digits)});
  }
  return all;
}

}
