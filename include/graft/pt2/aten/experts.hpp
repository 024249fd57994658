// The grouped product of a mixture of experts: the rows before `offs[0]` are multiplied by the
// first matrix, those from there to `offs[1]` by the second, and so on.
#pragma once
#include <graft/pt2/aten/positions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The group of each of `count` positions. Those past the last of the `ends` count to that.
inline expr groups_of(expr ends, const size_expr& count) {
  const expr own = make_iota(ends.graph(), count).cast(dtype::int32).unsqueeze(1);
  const expr passed = ends.slice(0, 0, ends.size(0) - 1) <= own;
  return passed.cast(dtype::int32).reduce(reduction::sum, {1});
}

/// Each of the `tiles` of rows times the matrix of its group. The matrices are looked up as a table
/// with a row for each output, which can be quantised and split like an embedding, and only so many
/// outputs at a time that the copies stay small.
inline expr tile_products(expr tiles, expr matrices, expr groups) {
  constexpr std::int64_t most_copied = 1 << 24;
  const std::int64_t outputs = matrices.size(2).fixed();
  const std::int64_t copies = (tiles.size(0) * matrices.size(1)).range().high;
  const std::int64_t step = std::max<std::int64_t>(most_copied / copies, 1);
  const expr table = matrices.transpose(1, 2).flatten(0, 1);
  const expr starts = (groups * outputs).unsqueeze(1);
  exprs parts;
  for (std::int64_t first = 0; first < outputs; first += step) {
    const expr own = make_iota(tiles.graph(), std::min(step, outputs - first)).cast(dtype::int32);
    parts.push_back(tiles.apply(matmul_op{false, true}, table.take(0, starts + (own + first))));
  }
  return make_concat(parts, 2);
}

/// Each group is cut into tiles of `height` rows, and its last tile is filled up with any others.
inline expr product_in_tiles(expr rows, expr matrices, expr ends, const size_expr& height,
                             const size_expr& tiles) {
  if (height == 1)
    return tile_products(rows.unsqueeze(1), matrices, groups_of(ends, tiles)).squeeze(1);
  tensor_graph& g = rows.graph();
  const auto below = [&](expr at, const size_expr& end) {
    return at.apply(binary::minimum, number(g, end - 1, dtype::int32));
  };
  const expr tall = number(g, height, dtype::int32);
  const expr starts = ends.pad(0, 1, 0).slice(0, 0, ends.size(0));
  const expr counts = (ends - starts + tall - 1).apply(binary::floor_divide, tall);
  const expr tile_ends = counts.apply(scan_op{reduction::sum, 0});
  // How far the filling has moved the rows of each group.
  const expr moves = (tile_ends - counts) * tall - starts;

  const expr groups = groups_of(tile_ends, tiles);
  const expr slots = make_iota(g, tiles * height).cast(dtype::int32).reshape({tiles, height});
  const expr filled = rows.take(0, below(slots - moves.take(0, groups).unsqueeze(1), rows.size(0)));
  const expr products = tile_products(filled, matrices, groups).flatten(0, 1);
  const expr moved = moves.take(0, groups_of(ends, rows.size(0)));
  return products.take(
      0, below(moved + make_iota(g, rows.size(0)).cast(dtype::int32), tiles * height));
}

/// Each matrix meets every row, but none is copied.
inline expr product_with_all(expr rows, expr matrices, expr ends) {
  const expr own = coordinate(rows, 0).cast(dtype::int32);
  expr result = rows.scalar(0).expand({rows.size(0), matrices.size(2)});
  for (std::int64_t group = unrolled(matrices.size(0)); group-- > 0;) {
    const expr product = rows.matmul(matrices.at(0, group));
    result = (own < ends.at(0, group)).choose(product, result);
  }
  return result;
}

/// Whether the copies of the matrices, one for each tile, cost less than the products that they
/// save.
inline bool pays_to_tile(const tensor_type& matrices, const size_expr& rows, const size_expr& tiles,
                         const size_expr& height) {
  constexpr std::int64_t rows_worth_a_copy = 16;
  const size_expr& groups = matrices.size(0);
  if (!matrices.is_static() || matrices.count() == 0 || groups == 1 || rows == 0)
    return false;
  return !rows.is_static() || provably(2 * rows <= groups) ||
         provably(tiles * (height + rows_worth_a_copy) < groups * rows);
}

/// Rows after the last group give zeros.
inline expr grouped_product(call& c) {
  const expr rows = c.self();
  const expr matrices = c.tensor(1);
  if (rows.rank() != 2 || matrices.rank() != 3)
    fail("only groups of rows, with a matrix each, are supported");
  const size_expr& count = rows.size(0);
  const std::int64_t groups = std::max<std::int64_t>(unrolled(matrices.size(0)), 1);
  const expr ends = c.tensor("offs").cast(dtype::int32).reshape({matrices.size(0)});
  // Tiles of a group's mean size waste less than half of the work.
  const size_expr height = provably(count <= groups) ? 1 : max_size(ceil_div(count, groups), 1);
  const size_expr tiles = height == 1 ? count : min_size(count, 2 * groups - 1);
  if (!pays_to_tile(matrices.type(), count, tiles, height))
    return product_with_all(rows, matrices, ends);
  const expr products = product_in_tiles(rows, matrices, ends, height, tiles);
  const expr own = coordinate(rows, 0).cast(dtype::int32);
  return (own < ends.at(0, groups - 1)).choose(products, 0);
}

inline void add_experts(spelling_table& t) {
  t.add("_grouped_mm transformers::grouped_mm_fallback", grouped_product);
}

}
