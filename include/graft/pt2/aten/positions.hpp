// Elements by their row-major positions, for what no slice or permute can reach.
#pragma once
#include <graft/pt2/aten/conventions.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline expr flat(expr x) { return x.reshape({product(x.shape())}); }

inline expr positions_in(expr x) {
  return make_iota(x.graph(), product(x.shape())).reshape(x.shape());
}

/// 0, `step`, 2 * `step`, ...
inline expr steps(tensor_graph& g, const size_expr& count, const size_expr& step) {
  const expr counted = make_iota(g, count);
  return step == 1 ? counted : counted * number(g, step);
}

/// 0, 1, 2, ... along one axis of `x`, in a shape that broadcasts to that of `x`.
inline expr coordinate(expr x, std::int64_t axis) {
  return make_iota(x.graph(), x.size(axis)).along(axis, x.rank());
}

/// Whether the indices come from an `arange`, an `argmax` or a sort that stays within `length`.
inline bool provably_within(expr indices, const size_expr& length) {
  const tensor_graph& g = indices.graph();
  value source = indices;
  while (g.op(source).has<view_like>())
    source = g.operand(source, 0);
  if (const auto* best = g.get_if<argmax_op>(source))
    return provably(g.type_of(g.operand(source, 0)).size(best->axis) <= length);
  if (const auto* best = g.get_if<top_k_op>(source); best != nullptr && source.index == 1)
    return provably(g.type_of(g.operand(source, 0)).size(best->axis) <= length);
  const auto* counted = g.get_if<iota_op>(source);
  return counted != nullptr && provably(counted->length <= length);
}

/// A negative index counts from the end.
inline expr wrap_indices(expr indices, const size_expr& length) {
  indices = indices.cast(dtype::int64);
  if (provably_within(indices, length))
    return indices;
  return (indices < 0).choose(indices + number(indices.graph(), length), indices);
}

/// The same indices, but a run fails on one that is out of range. That is for indices which go
/// into a sum, where it would no longer show.
inline expr checked_indices(expr indices, const size_expr& length) {
  return provably_within(indices, length) ? indices
                                          : make_iota(indices.graph(), length).take(0, indices);
}

/// `x` with `contents`, which broadcast, at the positions `where`.
inline expr put(expr x, expr where, expr contents, std::optional<reduction> combine = {}) {
  const expr source = flat(contents.expand(where.shape()));
  return flat(x).apply(scatter_op{0, combine}, flat(where), source).reshape(x.shape());
}

/// Windows of `length` elements that lie `dilation` apart. The axis becomes two: the windows, and
/// the elements in each.
inline expr windows(expr x, std::int64_t axis, const size_expr& length, const size_expr& step,
                    const size_expr& dilation = 1) {
  if (provably(step <= 0) || provably(dilation <= 0))
    fail("steps and dilations must be positive, but are ", step, " and ", dilation);
  const size_expr count = floor_div(x.size(axis) - (length - 1) * dilation - 1, step) + 1;
  if (step == length && dilation == 1)
    return unflatten(x.slice(axis, 0, count * length), axis, {count, length});
  const expr starts = steps(x.graph(), count, step).unsqueeze(1);
  return x.take(axis, starts + steps(x.graph(), length, dilation));
}

/// The two axes make way for a last one that runs along their diagonal.
inline expr diagonal(expr x, std::int64_t rows, std::int64_t columns, std::int64_t offset = 0) {
  if (offset < 0)
    return diagonal(x, columns, rows, checked_multiply(offset, -1));
  const size_expr& width = x.size(columns);
  const size_expr length = max_size(min_size(x.size(rows), width - offset), 0);
  const std::int64_t last = x.rank() - 1;
  const expr square = x.move_axis(rows, last).move_axis(columns - (columns > rows ? 1 : 0), last);
  const expr line = square.flatten(last - 1, last);
  if (width.is_static())
    return line.slice(last - 1, length == 0 ? 0 : offset, length, width.fixed() + 1);
  return line.take(last - 1, steps(x.graph(), length, width + 1) + number(x.graph(), offset));
}

}
