// A tensor whose size depends on data, held in one of a fixed size.
#pragma once
#include <graft/pt2/program/counts.hpp>

namespace graft::inline v0::pt2::detail {

/// `x`, cut or padded to `length` along `axis`.
inline expr resized(expr x, std::int64_t axis, const size_expr& length) {
  const size_expr& present = x.size(axis);
  if (provably(length <= present))
    return x.slice(axis, 0, length);
  if (provably(present <= length))
    return x.pad(axis, 0, length - present);
  const expr last = aten::number(x.graph(), present - 1);
  return x.take(axis, tensor::make_iota(x.graph(), length).apply(tensor::binary::minimum, last));
}

/// The nearest positions within an axis of `length`.
inline expr confined(expr positions, const size_expr& length) {
  if (length.is_static())
    return positions.clamp(0, static_cast<double>(std::max<std::int64_t>(length.fixed() - 1, 0)));
  const expr last = aten::number(positions.graph(), length - 1, positions.element());
  return positions.apply(tensor::binary::minimum, last).clamp(0, aten::infinity);
}

/// On each axis of `data`, the first `shape[axis]` positions hold the elements. The rest, up to the
/// bound of that size, may hold anything, even NaN.
struct padded {
  const count_table* counts = nullptr;
  expr data;
  dimensions shape;

  std::int64_t rank() const { return std::ssize(shape); }
  bool is_counted(std::int64_t axis) const { return size_table::is_counted(shape[axis]); }
  bool is_counted() const { return std::ranges::any_of(shape, size_table::is_counted); }
  padded with(expr other) const { return {counts, other, shape}; }

  /// The same elements under another name for one size, which may have another bound.
  padded aligned(std::int64_t axis, const size_expr& size) const {
    if (shape[axis] == size || (!is_counted(axis) && !size_table::is_counted(size)))
      return *this;
    counts->check_equal(shape[axis], size);
    return {counts, resized(data, axis, counts->bound(size)), tensor::replaced(shape, axis, size)};
  }

  /// Likewise for each axis that does not broadcast to `to`, apart from `except`.
  padded aligned(const dimensions& to, std::int64_t except = -1) const {
    padded x = *this;
    for (std::int64_t axis = 0; axis < rank(); ++axis)
      if (axis != except && shape[axis] != 1)
        x = x.aligned(axis, to[to.size() - shape.size() + axis]);
    return x;
  }

  /// With `fill`, which broadcasts, for the padding along `axis`.
  expr filled(std::int64_t axis, const tensor::expr_or_number& fill) const {
    return is_counted(axis) ? counts->is_element(shape[axis]).along(axis, rank()).choose(data, fill)
                            : data;
  }

  expr filled(const tensor::expr_or_number& fill) const {
    expr x = data;
    for (std::int64_t axis = 0; axis < rank(); ++axis)
      x = with(x).filled(axis, fill);
    return x;
  }

  /// With copies of the first element, which are never the first extreme.
  expr filled_with_first(std::int64_t axis) const {
    return is_counted(axis) ? filled(axis, data.slice(axis, 0, 1)) : data;
  }

  /// With padding that leaves a reduction along `axis` as it is. The extremes of an integer dtype
  /// would keep a backend from holding it in a narrower one.
  expr neutralized(std::int64_t axis, tensor::reduction kind) const {
    if (!is_counted(axis))
      return data;
    if (tensor::detail::is_extremum(kind) && is_integer(data.element()))
      return filled_with_first(axis);
    return filled(axis,
                  tensor::make_constant(data.graph(), tensor::identity_of(kind, data.element())));
  }
};

}
