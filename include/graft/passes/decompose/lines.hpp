// What the decompositions that work along an axis share.
#pragma once
#include <graft/passes/decompose/formula.hpp>

namespace graft::inline v0::tensor::decompose {

/// As [everything before the axis, the axis, everything after it].
inline expr around(const expr& x, std::int64_t axis) {
  const std::span<const size_expr> sizes = x.shape();
  return x.reshape({product(sizes.first(axis)), sizes[axis], product(sizes.subspan(axis + 1))});
}

/// The same as `positions`. Many are computed from an element of `data`, which must have one:
/// otherwise they, and all that follows from them alone, would be folded and stored in the file.
inline expr unfolded_positions(const expr& data, const size_expr& length) {
  constexpr std::int64_t width = 256;
  const std::int64_t count = length.known().value_or(0);
  if (count <= detail::small_constant || count > limits::folded_growth)
    return positions(data.graph(), length);
  const expr element = data.reshape({data.type().count()}).slice(0, 0, 1);
  const expr columns = (element < element).cast(dtype::int32) + positions(data.graph(), width);
  const expr rows = positions(data.graph(), ceil_div(length, width)) * width;
  return (rows.unsqueeze(1) + columns).flatten(0, 1).slice(0, 0, length);
}

/// At each position what lies `distance` before it, or else the scalar `fill`. A static axis must
/// be longer than that distance.
inline expr delayed(const expr& x, std::int64_t axis, std::int64_t distance, const expr& fill) {
  const size_expr& size = x.size(axis);
  const expr margin = fill.expand(replaced(x.shape(), axis, size.is_static() ? distance : 1));
  if (size.is_static())
    return make_concat({margin, x.slice(axis, 0, size - distance)}, axis);
  const expr earlier = at_least(positions(x.graph(), size) + (1 - distance), 0);
  return make_concat({margin, x}, axis).take(axis, earlier);
}

/// The most that `size` can be for an axis whose positions are int32.
inline std::int64_t longest_of(const size_expr& size) {
  return std::min(size.range().high, highest_integer(dtype::int32));
}

/// float32 holds every position of an axis up to this length.
inline constexpr std::int64_t most_float_positions = 1 << 24;

}
