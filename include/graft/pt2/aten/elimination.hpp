// Factorizations and substitution for batches of small matrices, unrolled over the columns. Each
// step works on whole matrices under masks, so all steps have the same shapes.
#pragma once
#include <graft/pt2/aten/movement.hpp>
#include <graft/pt2/aten/special_functions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The size of a matrix along an axis that is unrolled.
inline std::int64_t elimination_steps(const size_expr& length) {
  constexpr std::int64_t most = 128;
  if (!length.is_static())
    fail("the size of the matrix is ", length, ", but must be fixed; export it as static");
  if (length.fixed() > most)
    fail("the matrix has ", length, " rows, and the limit is ", most,
         "; if it is constant, work it out before the export");
  return length.fixed();
}

inline expr transposed(expr a) { return a.transpose(a.rank() - 2, a.rank() - 1); }
inline expr row_of(expr a, std::int64_t k) { return a.slice(a.rank() - 2, k, 1); }
inline expr column_of(expr a, std::int64_t k) { return a.slice(a.rank() - 1, k, 1); }
inline expr row_numbers(expr a) { return coordinate(a, a.rank() - 2).cast(dtype::int32); }
inline expr column_numbers(expr a) { return coordinate(a, a.rank() - 1).cast(dtype::int32); }
inline expr diagonal_of(expr a) { return diagonal(a, a.rank() - 2, a.rank() - 1); }
inline dimensions batch_of(expr a) { return sizes(a, 0, a.rank() - 2); }

/// Where `a` has its elements, compared as their row is with their column.
inline expr region(expr a, comparison of_row_to_column) {
  const expr rows = row_numbers(a);
  return rows.apply(of_row_to_column, column_numbers(a));
}

inline expr identity_like(expr a) {
  return region(a, comparison::equal).cast(a.element()).expand(a.shape());
}

/// Row i of the result is row `order[i]` of `a`. `order` is a column, and batches broadcast.
inline expr reorder_rows(expr a, expr order) {
  const dimensions shape = broadcast_shapes(a.shape(), order.shape());
  const expr whole = a.expand(shape);
  return whole.apply(gather_op{std::ssize(shape) - 2}, order.expand(shape));
}

/// Exchanges row `k` with the row that `other` names for each matrix.
inline expr exchange_rows(expr a, std::int64_t k, expr other) {
  const expr rows = row_numbers(a);
  const expr rest = equals(rows, other).choose(k, rows);
  return reorder_rows(a, equals(rows, k).choose(other, rest));
}

/// One more than the first position along the last axis that holds true, or 0: LAPACK's `info`.
inline expr first_failure(expr fails) {
  const std::int64_t last = fails.rank() - 1;
  const expr marks = fails.cast(dtype::int32).pad(last, 1, 0);
  return marks.apply(argmax_op{last, false}).cast(dtype::int32);
}

/// P·L·U, packed as LAPACK packs it.
struct lu_factors {
  /// U, with L below its diagonal.
  expr packed;
  /// Row k was exchanged with row `pivots[k]`, counted from 0.
  expr pivots;

  /// With partial pivoting.
  static lu_factors of(expr a) {
    const std::int64_t down = a.rank() - 2;
    const size_expr height = size(a, -2);
    const std::int64_t count = elimination_steps(min_size(height, size(a, -1)));
    exprs pivots{make_full(a.graph(), {dtype::int32, joined({batch_of(a), {0}})}, 0)};
    const expr rows = row_numbers(a);
    const expr columns = column_numbers(a);
    for (std::int64_t k = 0; k < count; ++k) {
      const expr candidates = magnitude(column_of(a, k).slice(down, k, height - k));
      pivots.push_back(candidates.apply(argmax_op{down, false}).cast(dtype::int32) + k);
      if (height == k + 1)
        break;
      a = exchange_rows(a, k, pivots.back().unsqueeze(down));
      const expr top = row_of(a, k);
      const expr pivot = column_of(top, k);
      const expr divisor = equals(pivot, 0).choose(1, pivot); // All below a zero are zeros.
      const expr factors = column_of(a, k) / divisor;
      const expr reduced = a - factors * top;
      const expr lower = equals(columns, k).choose(factors, reduced);
      const expr is_below = rows > k;
      a = (is_below & (columns >= k)).choose(lower, a);
    }
    return {a, make_concat(pivots, down)};
  }

  /// A column: the row of the matrix that each row of L·U is.
  expr order() const {
    const std::int64_t last = pivots.rank() - 1;
    const expr places = pivots.unsqueeze(last);
    const dimensions shape = joined({batch_of(places), {size(packed, -2), 1}});
    expr rows = coordinate(make_full(pivots.graph(), {dtype::int32, shape}, 0), last)
                    .cast(dtype::int32)
                    .expand(shape);
    for (std::int64_t k = 0; k < elimination_steps(pivots.size(last)); ++k)
      rows = exchange_rows(rows, k, column_of(places, k));
    return rows;
  }

  /// The diagonal of U, negated at each exchange. Its product is the determinant.
  expr signed_diagonal() const {
    const expr line = diagonal_of(packed);
    const expr kept = equals(pivots, coordinate(pivots, pivots.rank() - 1).cast(dtype::int32));
    return kept.choose(line, -line);
  }

  expr info() const { return first_failure(equals(diagonal_of(packed), 0)); }
};

enum class triangle_kind : std::uint8_t { lower, upper };

/// X for which T·X = `b`. Only one triangle of `t` is read, and if `has_unit_diagonal` not the
/// diagonal.
inline expr substitute(expr t, expr b, triangle_kind kind, bool has_unit_diagonal = false) {
  const std::int64_t count = elimination_steps(size(t, -1));
  b = b.expand(joined({broadcast_shapes(batch_of(t), batch_of(b)), {size(b, -2), size(b, -1)}}));
  const expr rows = row_numbers(b);
  for (std::int64_t step = 0; step < count; ++step) {
    const std::int64_t k = kind == triangle_kind::lower ? step : count - 1 - step;
    const expr column = column_of(t, k);
    expr solved = row_of(b, k);
    if (!has_unit_diagonal) {
      solved = solved / row_of(column, k);
      b = equals(rows, k).choose(solved, b);
    }
    if (step + 1 < count) {
      const expr reduced = b - column * solved;
      b = (kind == triangle_kind::lower ? rows > k : rows < k).choose(reduced, b);
    }
  }
  return b;
}

/// X for which A·X = `b`, or if `of_transpose` Aᵀ·X = `b`.
inline expr solve(const lu_factors& a, expr b, bool of_transpose = false) {
  const expr order = a.order();
  if (!of_transpose) {
    b = substitute(a.packed, reorder_rows(b, order), triangle_kind::lower, true);
    return substitute(a.packed, b, triangle_kind::upper);
  }
  const expr turned = transposed(a.packed);
  b = substitute(turned, substitute(turned, b, triangle_kind::lower), triangle_kind::upper, true);
  const expr is_source = equals(order, transposed(row_numbers(order))).cast(dtype::int32);
  const expr inverse = is_source.apply(argmax_op{order.rank() - 2, false});
  return reorder_rows(b, inverse.unsqueeze(inverse.rank()));
}

/// L for which L·Lᵀ = `a`, of which only the lower triangle is read. From the column on in which
/// `a` turns out not to be positive definite, the diagonal is not positive.
inline expr cholesky_factor(expr a) {
  const expr columns = column_numbers(a);
  for (std::int64_t k = 0; k < elimination_steps(size(a, -1)); ++k) {
    const expr column = column_of(a, k);
    const expr scaled = column / root(row_of(column, k));
    const expr reduced = a - scaled * transposed(scaled);
    a = (columns > k).choose(reduced, a);
    a = equals(columns, k).choose(scaled, a);
  }
  return region(a, comparison::less).choose(0, a);
}

}
