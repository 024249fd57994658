// Interval arithmetic, with which operators answer `interfaces::range`.
#pragma once
#include <graft/tensor/interfaces.hpp>
#include <graft/tensor/kernels/elementwise.hpp>

namespace graft::inline v0::tensor::detail {

using interfaces::integer_range;

inline integer_range range_of(dtype element) {
  if (is_floating(element))
    return std::nullopt;
  return size_range{std::max(lowest_integer(element), -size_range::unbounded),
                    highest_integer(element)};
}

inline integer_range range_of(double number) {
  if (!(std::abs(number) < 0x1p62) || number != std::floor(number))
    return std::nullopt;
  return size_range{static_cast<std::int64_t>(number), static_cast<std::int64_t>(number)};
}

/// Of the positions along an axis, or of their number. No axis is longer than int32 counts.
inline size_range range_of_positions(const size_expr& size) {
  return {0, std::min(size.range().high, highest_integer(dtype::int32))};
}

inline integer_range hull(const integer_range& a, const integer_range& b) {
  if (!a || !b)
    return std::nullopt;
  return size_range{std::min(a->low, b->low), std::max(a->high, b->high)};
}

inline integer_range negated(const integer_range& a) {
  return a ? integer_range({-a->high, -a->low}) : a;
}

inline integer_range range_of(binary function, const integer_range& a, const integer_range& b) {
  if (!a || !b)
    return std::nullopt;
  switch (function) {
  case binary::add:
    return graft::detail::add_ranges(*a, *b);
  case binary::sub:
    return graft::detail::add_ranges(*a, *negated(b));
  case binary::mul:
    return graft::detail::multiply_ranges(*a, *b);
  case binary::floor_divide:
    return b->low < 0 ? hull(a, negated(a)) : graft::detail::quotient_range(*a, *b);
  case binary::remainder:
    return b->low < 0 ? hull(b, size_range{0, 0}) : graft::detail::remainder_range(*a, *b);
  case binary::maximum:
    return size_range{std::max(a->low, b->low), std::max(a->high, b->high)};
  case binary::minimum:
    return size_range{std::min(a->low, b->low), std::min(a->high, b->high)};
  default:
    return std::nullopt;
  }
}

}
