// Sets of element types, for the tables of kernels and versions.
#pragma once
#include <graft/support/dtype.hpp>

namespace graft::inline v0::circle {

/// A set of element types. A `dtype` converts to one, and `|` joins two.
class dtype_set {
public:
  constexpr dtype_set() = default;
  constexpr dtype_set(dtype type) : bits_(1U << static_cast<unsigned>(type)) {}

  constexpr bool has(dtype type) const { return (bits_ & dtype_set(type).bits_) != 0; }
  friend constexpr dtype_set operator|(dtype_set a, dtype_set b) {
    a.bits_ |= b.bits_;
    return a;
  }

private:
  unsigned bits_ = 0;
};

/// Short names for the columns of a capability table.
namespace sets {
/// `none_of` is empty, `floats` is float32 alone, and `bytes` is int8 and uint8. `numbers` is
/// float32, int32 and int64, and `plain` adds bool.
/// @{
inline constexpr dtype_set none_of, bools = dtype::boolean, floats = dtype::float32;
inline constexpr dtype_set int8s = dtype::int8, uint8s = dtype::uint8, bytes = int8s | uint8s;
inline constexpr dtype_set int16s = dtype::int16, int32s = dtype::int32, int64s = dtype::int64;
inline constexpr dtype_set numbers = floats | int32s | int64s, plain = numbers | bools;
/// @}
} // namespace sets

}
