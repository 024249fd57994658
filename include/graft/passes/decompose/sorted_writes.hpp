// A scatter in gathers. Once its writes are sorted by their targets, those to one target are
// neighbors, and the last of them can hold their outcome.
//
// Tensors here are [outer, axis, inner]. Indices have 1 for a side along which they only repeat.
#pragma once
#include <graft/passes/decompose/lines.hpp>
#include <graft/tensor/bisect.hpp>

namespace graft::inline v0::tensor::decompose {

/// The indices of a scatter in that form, as int32.
inline expr distinct_lines(const expr& indices, std::int64_t axis) {
  const expr stored(indices.graph(), detail::unexpanded(indices.graph(), indices));
  const dimensions own =
      spliced(stored.shape(), 0, 0, dimensions(indices.rank() - stored.rank(), 1));
  const bool repeats_before = product(std::span(own).first(axis)) == 1;
  const bool repeats_after = product(std::span(own).subspan(axis + 1)) == 1;
  dimensions kept = indices.shape();
  for (std::int64_t i = 0; i < indices.rank(); ++i)
    if ((i < axis && repeats_before) || (i > axis && repeats_after))
      kept[i] = 1;
  return around(stored.cast(dtype::int32).reshape(own).expand(kept), axis);
}

/// `x` as a matrix, each of whose rows one of the indices `at` moves as a whole.
inline dimensions as_table(const dimensions& x, const expr& at) {
  return at.size(2) == 1 ? dimensions{x[0] * x[1], x[2]} : dimensions{product(x), 1};
}

/// The rows of that matrix.
inline expr table_rows(const dimensions& x, const expr& at) {
  expr rows = at;
  if (x[0] != 1)
    rows = rows + (positions(at.graph(), x[0]) * size_beside(at, x[1])).along(0, 3);
  if (at.size(2) == 1)
    return rows;
  rows = rows * size_beside(at, x[2]);
  return rows + positions(at.graph(), x[2]);
}

/// As a gather along axis 1.
inline expr rows_at(const expr& x, const expr& at) {
  if (at.size(0) == 1 && at.size(2) == 1)
    return x.take(1, at.flatten(0, 2));
  const expr rows = table_rows(x.shape(), at).flatten(0, 2);
  return x.reshape(as_table(x.shape(), at))
      .take(0, rows)
      .reshape(replaced(x.shape(), 1, at.size(1)));
}

/// For each of `length` targets, the int32 `note` of the last of the ascending `targets` that names
/// it, or else 0.
using note_placement = expr (*)(const expr& targets, const expr& notes, const size_expr& length);

inline expr place_by_search(const expr& targets, const expr& notes, const size_expr& length) {
  const expr own = unfolded_positions(targets, length).cast(targets.element());
  const expr lines = targets.transpose(1, 2).flatten(0, 1);
  const expr counts = detail::bisect(lines, own.unsqueeze(0), detail::is_above)
                          .reshape({targets.size(0), targets.size(2), length})
                          .transpose(1, 2);
  const expr last = counts - (counts > 0).cast(dtype::int32);
  const expr is_named = equals(rows_at(targets, last), own.along(1, 3));
  return rows_at(notes, last) * is_named.cast(dtype::int32);
}

/// A scan along axis 1 that starts anew with each target.
inline expr segmented_scan(reduction kind, expr terms, const expr& targets) {
  const expr identity = neutral(kind, terms);
  for (std::int64_t distance = 1; distance < longest_of(targets.size(1)); distance *= 2) {
    const expr is_shared = equals(delayed(targets, 1, distance, targets.scalar(-1)), targets);
    const expr earlier = delayed(terms, 1, distance, identity);
    terms = is_shared.choose(earlier.apply(step_of(kind), terms), terms);
  }
  return terms;
}

/// `old`, with the rows `order` of `fresh` written to the `targets` in turn.
inline expr last_written(const expr& old, const expr& fresh, const expr& targets, const expr& order,
                         note_placement place) {
  const size_expr& length = old.size(1);
  // In `old` and `fresh` joined, a write lies this far from its target.
  const expr beyond = order + size_beside(order, length);
  const expr distances = place(targets, beyond - targets.cast(dtype::int32), length);
  const expr from = distances + unfolded_positions(targets, length).along(1, 3);
  return rows_at(make_concat({old, fresh}, 1), from);
}

/// There must be a write at every size.
inline expr scatter_by_sorting(const scatter_op& op, const expr& x, const expr& indices,
                               const expr& source, note_placement place) {
  const size_expr& length = x.size(op.axis);
  const size_expr& count = indices.size(op.axis);
  // More backends sort, move and compare floats than integers.
  const dtype key = provably(length <= most_float_positions) ? dtype::float32 : dtype::int32;
  const expr targets = distinct_lines(indices, op.axis).cast(key).apply(top_k_op{1, count, true});
  const expr order = targets.result(1).cast(dtype::int32);
  const expr old = around(x, op.axis);
  const expr fresh = around(source, op.axis);
  if (!op.combine)
    return last_written(old, fresh, targets, order, place).reshape(x.shape());
  const expr totals = segmented_scan(*op.combine, rows_at(fresh, order), targets);
  const expr nothing = neutral(*op.combine, x).expand(replaced(old.shape(), 1, 1));
  const expr from_one = (unfolded_positions(targets, count) + 1).along(1, 3);
  const expr from = place(targets, from_one.expand(targets.shape()), length);
  return old.apply(step_of(*op.combine), rows_at(make_concat({nothing, totals}, 1), from))
      .reshape(x.shape());
}

/// The same scatter with one more write, to one more position, which is then dropped.
inline expr with_spare_write(const scatter_op& op, const expr& x, const expr& indices,
                             const expr& source) {
  const auto extended = [](const expr& lines, const expr& spare) {
    return make_concat({lines, spare.expand(replaced(lines.shape(), 1, 1))}, 1);
  };
  const size_expr& length = x.size(op.axis);
  const expr zero = x.scalar(0);
  const expr old = extended(around(x, op.axis), zero);
  const expr fresh = extended(around(source, op.axis), zero);
  const expr at = distinct_lines(indices, op.axis);
  const expr targets = extended(at, size_beside(at, length)).expand(fresh.shape());
  return old.apply(scatter_op{1, op.combine}, targets, fresh)
      .slice(1, 0, length)
      .reshape(x.shape());
}

}
