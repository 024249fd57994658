// Which form of a scatter costs a runtime least.
#pragma once
#include <graft/circle/passes/detail/slice_updates.hpp>

namespace graft::inline v0::circle::detail {

/// Up to how many writes, or targets, comparing each with each is quicker than sorting.
inline std::int64_t most_compared(const target& runtime, const scatter_op& op,
                                  const expr& indices) {
  constexpr std::int64_t against_kernel = 16, against_network = 128;
  if (runtime->find(builtin::sparse_to_dense))
    return op.combine ? 0 : 1;
  const std::optional<size_expr> sharing =
      exact_quotient(indices.type().count(), distinct_lines(indices, op.axis).type().count());
  const bool sorts = !needs_static_graph(runtime, indices.graph(), builtin::topk_v2) &&
                     (runtime->computed_top_k || indices.size(op.axis).is_static());
  if (op.combine) // Every line has its own pairs, even if they share their indices.
    return sorts || sharing != 1 ? against_kernel : against_network;
  return std::max(sorts ? against_kernel : against_network, sharing.value_or(1).range().low);
}

/// The rows of `line`, each one more than the last, come from `source`.
inline expr write_run(const scatter_op& op, const expr& x, const expr& line, const expr& source) {
  const expr own = positions(x.graph(), x.size(op.axis));
  const expr offset = own - line.cast(dtype::int32).reduce(reduction::min, {0});
  const expr inside = (offset >= 0) & (offset < size_beside(offset, line.size(0)));
  const expr from = inside.choose(offset + size_beside(offset, x.size(op.axis)), own);
  return make_concat({x, source}, op.axis).take(op.axis, from);
}

/// Takes apart a scatter of few pairs, or of a run. Any other stays until keep-nonempty has been,
/// which knows no builtin. It is left with a write at every size, and with indices whose broadcast
/// no other pass takes apart.
inline rewrite_result scatter_by_choosing(const target& runtime, const scatter_op& op,
                                          const expr& x, const expr& indices, const expr& source) {
  if (has_few_pairs(op, x, indices, most_compared(runtime, op, indices)))
    return scatter_by_comparing(op, x, indices, source);
  if (const expr line = shared_line(indices, op.axis);
      !op.combine && line.is_present() && is_consecutive(x.graph(), line))
    return write_run(op, x, line, source);
  if (indices.size(op.axis).range().low == 0)
    return with_spare_write(op, x, indices, source);
  if (indices.element() == dtype::int32)
    return decline("decompose-missing takes it apart");
  const expr stored(x.graph(), tensor::detail::unexpanded(x.graph(), indices));
  return x.apply(op, stored.cast(dtype::int32).expand(indices.shape()), source);
}

/// Zeros with `length` positions on axis 1, to which SCATTER_ND adds the `terms`.
inline expr summed_at(const expr& at, const expr& terms, const size_expr& length) {
  const dimensions shape = replaced(terms.shape(), 1, length);
  const dimensions table = as_table(shape, at);
  const expr rows = table_rows(shape, at);
  const expr listed = rows.reshape({rows.type().count(), 1});
  const expr updates = terms.reshape(as_table(terms.shape(), at));
  return make_builtin(builtin::scatter_nd, terms.type().with(table),
                      {listed, updates, make_sizes(at.graph(), table)})
      .reshape(shape);
}

/// SPARSE_TO_DENSE writes in order, so the targets need not ascend. It checks no index, so one that
/// is out of range is moved to the nearest end.
inline expr place_by_writing(const expr& targets, const expr& notes, const size_expr& length) {
  const dimensions shape = replaced(targets.shape(), 1, length);
  const expr at = at_most(at_least(targets.cast(dtype::int32), 0), size_beside(notes, length - 1));
  const expr rows = table_rows(shape, at).flatten(0, 2);
  const expr size = make_sizes(at.graph(), {product(shape)});
  return make_builtin(builtin::sparse_to_dense, {dtype::int32, {product(shape)}},
                      {rows, size, notes.flatten(0, 2), notes.scalar(0)})
      .reshape(shape);
}

inline rewrite_result scatter_by_kernel(const target& runtime, const scatter_op& op, const expr& x,
                                        const expr& indices, const expr& source) {
  if (!runtime->find(builtin::sparse_to_dense) || indices.size(op.axis).range().low == 0)
    return decline("the runtime has no SPARSE_TO_DENSE, or there may be no write");
  if (op.combine &&
      (op.combine != reduction::sum || !runtime->runs(builtin::scatter_nd, x.element())))
    return scatter_by_sorting(op, x, indices, source, place_by_writing);
  const expr at = distinct_lines(indices, op.axis);
  if (!op.combine) {
    const expr order = unfolded_positions(at, at.size(1)).along(1, 3);
    return last_written(around(x, op.axis), around(source, op.axis), at, order, place_by_writing)
        .reshape(x.shape());
  }
  return x + summed_at(at, around(source, op.axis), x.size(op.axis)).reshape(x.shape());
}

}
