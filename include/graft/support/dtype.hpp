// The element types of tensors.
#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

namespace graft::inline v0 {

/// A `boolean` takes one byte. The numbers are stored in compiled files, so new types go last.
enum class dtype : std::uint8_t {
  boolean,
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  int64,
  float16,
  bfloat16,
  float32,
  float64,
};

/// How many there are, for tables that a `dtype` indexes.
inline constexpr std::size_t dtype_count = 12;

/// What the text form calls each dtype, in the order of the enum.
constexpr std::array<std::string_view, dtype_count> names_of(dtype) {
  return {"bool",  "uint8", "int8",    "uint16",   "int16",   "uint32",
          "int32", "int64", "float16", "bfloat16", "float32", "float64"};
}

/// The name in the text form, such as "float32" or "bool".
constexpr std::string_view to_string(dtype type) {
  return names_of(type)[static_cast<std::size_t>(type)];
}

/// The bytes that one element takes.
constexpr std::size_t size_of(dtype type) {
  constexpr std::array<std::uint8_t, dtype_count> sizes{1, 1, 1, 2, 2, 4, 4, 8, 2, 2, 4, 8};
  return sizes[static_cast<std::size_t>(type)];
}

/// True for float16, bfloat16, float32 and float64.
constexpr bool is_floating(dtype type) { return type >= dtype::float16; }

/// False for `boolean`.
constexpr bool is_integer(dtype type) { return type != dtype::boolean && !is_floating(type); }

/// False for `boolean` and the unsigned integers. Every float is signed.
constexpr bool is_signed(dtype type) {
  return type != dtype::boolean && type != dtype::uint8 && type != dtype::uint16 &&
         type != dtype::uint32;
}

/// The greatest value of an integer or boolean type.
constexpr std::int64_t highest_integer(dtype type) {
  if (type == dtype::boolean)
    return 1;
  const std::size_t bits = 8 * size_of(type) - (is_signed(type) ? 1 : 0);
  return std::numeric_limits<std::int64_t>::max() >> (63 - bits);
}

/// The least value of an integer or boolean type.
constexpr std::int64_t lowest_integer(dtype type) {
  return is_signed(type) ? -highest_integer(type) - 1 : 0;
}

/// The type in which PyTorch combines two tensors of these types.
constexpr dtype promote(dtype a, dtype b) {
  if (a == b)
    return a;
  const dtype low = a < b ? a : b;
  const dtype high = a < b ? b : a;
  if (low == dtype::float16 && high == dtype::bfloat16)
    return dtype::float32;
  if (low == dtype::boolean || is_floating(high))
    return high;
  // Two integer types: the first that holds both.
  const auto holds = [](dtype wide, dtype narrow) {
    return lowest_integer(wide) <= lowest_integer(narrow) &&
           highest_integer(wide) >= highest_integer(narrow);
  };
  dtype both = high;
  while (!holds(both, low) || !holds(both, high))
    both = static_cast<dtype>(static_cast<int>(both) + 1);
  return both;
}

}
