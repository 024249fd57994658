// Intervals of integers, and arithmetic that encloses every possible result.
#pragma once
#include <algorithm>
#include <compare>
#include <graft/support/checked.hpp>

namespace graft::inline v0 {

/// From `low` to `high`, both included.
struct size_range {
  /// As `high`, no upper bound; negated as `low`, no lower one.
  static constexpr std::int64_t unbounded = detail::int64_max;

  std::int64_t low = 0;
  std::int64_t high = unbounded;

  constexpr bool contains(std::int64_t number) const { return low <= number && number <= high; }
  friend auto operator<=>(const size_range&, const size_range&) = default;
};

/// "1..64", or "1.." with no upper bound.
inline std::string to_string(size_range range) {
  return message(range.low <= -size_range::unbounded ? "" : message(range.low), "..",
                 range.high == size_range::unbounded ? "" : message(range.high));
}

namespace detail {

inline constexpr std::int64_t no_bound = size_range::unbounded;

constexpr bool is_bound(std::int64_t end) { return end > -no_bound && end < no_bound; }

/// Sizes fit in 64 bits, so an end that overflows is as good as none.
constexpr std::int64_t add_ends(std::int64_t a, std::int64_t b, std::int64_t open) {
  return is_bound(a) && is_bound(b) ? std::max(try_add(a, b).value_or(open), -no_bound) : open;
}

constexpr std::int64_t multiply_ends(std::int64_t a, std::int64_t b) {
  if (a == 0 || b == 0)
    return 0;
  const std::int64_t open = (a < 0) == (b < 0) ? no_bound : -no_bound;
  return is_bound(a) && is_bound(b) ? std::max(try_multiply(a, b).value_or(open), -no_bound) : open;
}

constexpr size_range add_ranges(size_range a, size_range b) {
  return {add_ends(a.low, b.low, -no_bound), add_ends(a.high, b.high, no_bound)};
}

constexpr size_range multiply_ranges(size_range a, size_range b) {
  const auto [low, high] =
      std::minmax({multiply_ends(a.low, b.low), multiply_ends(a.low, b.high),
                   multiply_ends(a.high, b.low), multiply_ends(a.high, b.high)});
  return {low, high};
}

/// A divisor is never 0, so one that is not negative is at least 1.
inline size_range quotient_range(size_range a, size_range b) {
  if (b.low < 0 || b.high < 1)
    return {-no_bound, no_bound};
  const std::int64_t least = std::max<std::int64_t>(b.low, 1);
  return {is_bound(a.low) ? floor_quotient(a.low, a.low < 0 ? least : b.high) : -no_bound,
          is_bound(a.high) ? floor_quotient(a.high, a.high < 0 ? b.high : least) : no_bound};
}

inline size_range remainder_range(size_range a, size_range b) {
  if (b.low < 0 || b.high < 1)
    return {-no_bound, no_bound};
  const std::int64_t high = is_bound(b.high) ? b.high - 1 : no_bound;
  return {0, a.low >= 0 ? std::min(a.high, high) : high};
}

} // namespace detail

}
