// Binary search in tensor operators: all that is sought takes each step at once.
#pragma once
#include <graft/tensor/expr.hpp>

namespace graft::inline v0::tensor::detail {

/// Whether the search for `sought` goes no further than `element`.
using search_test = expr (*)(const expr& element, const expr& sought);

inline expr is_above(const expr& element, const expr& sought) { return sought < element; }
inline expr is_at_least(const expr& element, const expr& sought) { return sought <= element; }
inline expr is_at_most(const expr& element, const expr& sought) { return element <= sought; }

/// The first position in each row of `sorted` that `stops`, or else the row's length, as int32.
/// `sought` is a matrix with as many rows, or with one. The probes are those of PyTorch, so a NaN
/// in a row misleads both alike.
inline expr bisect(const expr& sorted, const expr& sought, search_test stops) {
  constexpr std::int64_t longest = (1 << 30) - 1;
  tensor_graph& g = sorted.graph();
  const size_expr& rows = sorted.size(0);
  // A search that has ended goes on probing its result, which may lie just past the row.
  const expr padded = make_concat({sorted, sorted.scalar(0).expand({rows, 1})}, 1);
  const expr elements = padded.flatten(0, 1);
  const expr length = make_size(g, sorted.size(1)).cast(dtype::int32);
  const expr first = make_iota(g, rows).cast(dtype::int32).unsqueeze(1) * (length + 1);
  expr low = first;
  expr high = first + length;
  for (auto left = std::clamp<std::int64_t>(sorted.size(1).range().high, 1, longest); left > 0;
       left /= 2) {
    const expr middle = (low + high).apply(binary::floor_divide, 2);
    const expr is_reached = stops(elements.take(0, middle), sought);
    high = is_reached.choose(middle, high);
    low = is_reached.choose(low, middle + 1);
  }
  return rows == 1 ? high : high - first;
}

}
