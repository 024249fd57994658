// Integer arithmetic that refuses to overflow, and divides as Python does.
#pragma once
#include <cstdint>
#include <graft/support/error.hpp>
#include <limits>
#include <optional>

namespace graft::inline v0 {

namespace detail {

inline constexpr std::int64_t int64_min = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t int64_max = std::numeric_limits<std::int64_t>::max();

constexpr std::optional<std::int64_t> try_add(std::int64_t a, std::int64_t b) {
  if (b > 0 ? a > int64_max - b : a < int64_min - b)
    return std::nullopt;
  return a + b;
}

constexpr std::optional<std::int64_t> try_multiply(std::int64_t a, std::int64_t b) {
  const auto wrapped =
      static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
  const auto is_short = [](std::int64_t n) { return n == static_cast<std::int32_t>(n); };
  if ((is_short(a) && is_short(b)) || a == 0)
    return wrapped;
  if (a == -1 ? b == int64_min : wrapped / a != b)
    return std::nullopt;
  return wrapped;
}

} // namespace detail

/// `a + b`. Throws an `error` on overflow.
inline std::int64_t checked_add(std::int64_t a, std::int64_t b) {
  if (const auto sum = detail::try_add(a, b))
    return *sum;
  fail("a size overflows: ", a, " + ", b);
}

/// `a * b`. Throws an `error` on overflow.
inline std::int64_t checked_multiply(std::int64_t a, std::int64_t b) {
  if (const auto product = detail::try_multiply(a, b))
    return *product;
  fail("a size overflows: ", a, " * ", b);
}

/// Python's `a // b`. Throws an `error` if `b` is 0, or on overflow.
inline std::int64_t floor_quotient(std::int64_t a, std::int64_t b) {
  if (b == 0)
    fail("division by zero");
  if (b == -1)
    return checked_multiply(a, -1);
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

/// Python's `a % b`, which has the sign of `b`. Throws an `error` if `b` is 0.
inline std::int64_t floor_remainder(std::int64_t a, std::int64_t b) {
  if (b == 0)
    fail("division by zero");
  const std::int64_t rest = b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

}
