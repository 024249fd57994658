// Positions in tensors, kept as sums so that most divisions are done at compile time.
#pragma once
#include <graft/support/size_expr.hpp>

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

namespace graft::inline v0::vulkan::detail::glsl {

/// `offset + factor * variable + ...`. No part is negative.
struct index {
  struct term {
    /// The name of an `int`, which is less than `bound`.
    std::string variable;
    size_expr bound;
    size_expr factor = 1;
  };

  std::vector<term> terms;
  size_expr offset;

  index() = default;
  index(size_expr fixed) : offset(std::move(fixed)) {}
  index(std::int64_t fixed) : offset(fixed) {}

  static index of(std::string variable, const size_expr& bound) {
    index made;
    if (bound != 1)
      made.terms.push_back({std::move(variable), bound});
    return made;
  }

  /// The index is less than this.
  size_expr bound() const {
    size_expr most = offset + 1;
    for (const term& each : terms)
      most += each.factor * (each.bound - 1);
    return most;
  }

  /// The number, if it is known at compile time.
  std::optional<std::int64_t> known() const {
    return terms.empty() ? offset.known() : std::nullopt;
  }

  friend index operator+(index a, const index& b) {
    a.terms.insert(a.terms.end(), b.terms.begin(), b.terms.end());
    a.offset += b.offset;
    return a;
  }

  friend index operator*(index a, const size_expr& factor) {
    if (factor == 0)
      return {};
    for (term& each : a.terms)
      each.factor *= factor;
    a.offset *= factor;
    return a;
  }
};

struct division {
  index quotient;
  index remainder;
};

/// Takes the multiples of `divisor` out of `whole`. What remains may still exceed the divisor.
inline division take_multiples(const index& whole, const size_expr& divisor) {
  division parts;
  for (const index::term& term : whole.terms)
    if (const auto factor = exact_quotient(term.factor, divisor))
      parts.quotient.terms.push_back({term.variable, term.bound, *factor});
    else
      parts.remainder.terms.push_back(term);
  const size_expr excess = divisor.is_static() ? floor_mod(whole.offset.constant(), divisor) : 0;
  parts.quotient.offset = exact_quotient(whole.offset - excess, divisor).value_or(0);
  parts.remainder.offset = whole.offset - parts.quotient.offset * divisor;
  return parts;
}

/// The greatest number that divides each of `sizes`, and every factor of `at`.
inline std::int64_t common_unit(const index& at, std::vector<size_expr> sizes) {
  if (!at.offset.is_static())
    return 1;
  for (const index::term& term : at.terms)
    sizes.push_back(term.factor);
  std::int64_t unit = 0;
  for (const size_expr& size : sizes) {
    unit = std::gcd(unit, size.constant());
    for (const size_term& term : size.terms())
      unit = std::gcd(unit, term.coefficient);
  }
  return std::max<std::int64_t>(unit, 1);
}

/// One counter that runs over several axes in row-major order, and how far a step of each moves.
struct walk {
  std::vector<size_expr> extents;
  std::vector<size_expr> strides;

  size_expr count() const {
    return std::accumulate(extents.begin(), extents.end(), size_expr(1), std::multiplies<>());
  }

  /// Adds a last axis. It merges with the one before if that changes no position.
  walk& then(const size_expr& extent, const size_expr& stride) {
    if (extent == 1)
      return *this;
    if (!strides.empty() && strides.back() == stride * extent) {
      extents.back() *= extent;
      strides.back() = stride;
    } else {
      extents.push_back(extent);
      strides.push_back(stride);
    }
    return *this;
  }
};

/// The strides of a row-major tensor.
inline std::vector<size_expr> strides_of(const std::vector<size_expr>& shape) {
  std::vector<size_expr> strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

/// Over the given axes of a row-major tensor, in the given order.
inline walk along(const std::vector<size_expr>& shape, const std::vector<std::int64_t>& axes) {
  const std::vector<size_expr> strides = strides_of(shape);
  walk over;
  for (const std::int64_t axis : axes)
    over.then(shape[axis], strides[axis]);
  return over;
}

/// Over axes `first` to `last - 1` of `to`, within a row-major tensor that broadcasts to it.
inline walk broadcast_along(std::vector<size_expr> from, const std::vector<size_expr>& to,
                            std::size_t first, std::size_t last) {
  from.insert(from.begin(), to.size() - from.size(), 1);
  const std::vector<size_expr> strides = strides_of(from);
  walk over;
  for (std::size_t axis = first; axis < last; ++axis)
    over.then(to[axis], from[axis] == 1 ? 0 : strides[axis]);
  return over;
}

}
