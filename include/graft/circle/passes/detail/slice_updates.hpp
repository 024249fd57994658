// A scatter that writes whole slices, as into a cache, by DYNAMIC_UPDATE_SLICE.
#pragma once
#include <graft/circle/passes/detail/selection.hpp>
#include <graft/passes/decompose/indexing.hpp>

namespace graft::inline v0::circle::detail {

/// Whether each of the integers is one more than the one before it.
inline bool is_consecutive(const tensor_graph& g, value v) {
  using captures::x, captures::y;
  const auto is_wide = [&](value each) {
    return g.type_of(each).element == dtype::int32 || g.type_of(each).element == dtype::int64;
  };
  for (;;) {
    if (const auto m = match_at(g, v, one_of(reshape(x), cast(x))); m && is_wide((*m)[x]))
      v = (*m)[x];
    else if (const auto sum = match_at(g, v, add(x, y)); sum && sum->type(x).count() == 1)
      v = (*sum)[y];
    else if (sum && sum->type(y).count() == 1)
      v = (*sum)[x];
    else
      break;
  }
  const lazy_array* known = constant_of(g, v);
  if (known == nullptr)
    return g.is<iota_op>(v);
  const int_list numbers = known->get().to_vector<std::int64_t>();
  return std::ranges::adjacent_find(numbers, [](std::int64_t a, std::int64_t b) {
           return a >= b || a + 1 != b;
         }) == numbers.end();
}

inline rewrite_result update_slices(const target& runtime, const scatter_op& op, const expr& x,
                                    const expr& indices, const expr& source) {
  /// Positions that may lie anywhere are written one by one, if they are few and the axis is long.
  constexpr std::int64_t most_writes = 16;
  const builtin code = builtin::dynamic_update_slice;
  tensor_graph& g = x.graph();
  if (op.combine || !runtime->runs(code, x.element(), x.shape().size()) ||
      needs_static_graph(runtime, g, code) || x.type().count().range().low == 0 ||
      source.type().count().range().low == 0)
    return decline("it combines, may be empty, or the runtime has no kernel for it");
  const size_expr& count = indices.size(op.axis);
  const expr line = shared_line(indices, op.axis);
  const bool is_run = line.is_present() && (count == 1 || is_consecutive(g, line));
  if (!line.is_present() || !(is_run || (count.known().value_or(most_writes + 1) <= most_writes &&
                                         provably(2 * count <= x.size(op.axis)))))
    return decline("it writes no whole slices that are neighbors or few");
  const expr along_axis = make_axes(g, replaced(int_list(x.rank(), 0), op.axis, 1));
  expr y = x;
  for (std::int64_t i = 0; i < (is_run ? 1 : count.fixed()); ++i) {
    const expr start = line.cast(dtype::int32).slice(0, i, 1) * along_axis;
    y = make_builtin(code, x.type(), {y, is_run ? source : source.slice(op.axis, i, 1), start});
  }
  return y;
}

}
