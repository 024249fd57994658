// The grouped product of a mixture of experts.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The rows before `offs[0]` are multiplied by the first matrix, those from there to `offs[1]` by
/// the second, and so on. The stretches depend on data, so each matrix meets every row.
inline expr grouped_product(call& c) {
  const expr rows = c.self();
  const expr matrices = c.tensor(1);
  if (rows.rank() != 2 || matrices.rank() != 3)
    fail("only groups of rows, with a matrix each, are supported");
  const expr ends = c.tensor("offs").cast(dtype::int64);
  expr result = rows.scalar(0).expand({rows.size(0), matrices.size(2)});
  for (std::int64_t group = unrolled(matrices.size(0)); group-- > 0;) {
    const expr product = rows.matmul(matrices.at(0, group));
    result = (coordinate(rows, 0) < ends.at(0, group)).choose(product, result);
  }
  return result;
}

inline void add_experts(spelling_table& t) {
  t.add("_grouped_mm transformers::grouped_mm_fallback", grouped_product);
}

}
