// Inverses, determinants and solutions of small matrices.
#pragma once
#include <graft/pt2/aten/elimination.hpp>
#include <graft/pt2/aten/series.hpp>

namespace graft::inline v0::pt2::detail::aten {

inline expr matrix_argument(call& c, call::key k, bool is_square = true) {
  const expr a = c.tensor(k);
  check_floating(a.type());
  if (a.rank() < 2 || (is_square && provably_different(size(a, -1), size(a, -2))))
    fail("it takes ", is_square ? "square " : "", "matrices, not ", a.type());
  return a;
}

/// Stops a run of the evaluator where PyTorch raises. An operator that ends in `_ex` gives `info`.
inline expr checked(call& c, expr info, const char* requirement = "the matrix is not singular") {
  if (c.flag("check_errors", !c.name().ends_with("_ex")))
    c.graph().add(assertion_op{requirement}, equals(info, 0).id());
  return info;
}

inline lu_factors regular_factors(call& c, expr a) {
  const lu_factors factors = lu_factors::of(a);
  checked(c, factors.info());
  return factors;
}

inline expr inverse_of(const lu_factors& a) { return solve(a, identity_like(a.packed)); }

inline exprs matrix_inverse(call& c) {
  const lu_factors a = regular_factors(c, matrix_argument(c, 0));
  return {inverse_of(a), a.info()};
}

inline exprs determinant(call& c) {
  const lu_factors a = lu_factors::of(matrix_argument(c, 0));
  const expr line = a.signed_diagonal();
  return {line.reduce(reduction::prod, {line.rank() - 1}), a.packed, a.pivots + 1};
}

inline exprs sign_and_log_determinant(call& c) {
  const lu_factors a = lu_factors::of(matrix_argument(c, 0));
  const expr line = a.signed_diagonal();
  return {line.apply(unary::sign).reduce(reduction::prod, {line.rank() - 1}),
          logarithm(magnitude(line)).reduce(reduction::sum, {line.rank() - 1}), a.packed,
          a.pivots + 1};
}

/// X·A = B is Aᵀ·Xᵀ = Bᵀ.
inline expr solve_on_either_side(call& c, const lu_factors& a, expr b) {
  const bool of_transpose = c.flag("adjoint");
  return c.flag("left", true) ? solve(a, b, of_transpose)
                              : transposed(solve(a, transposed(b), !of_transpose));
}

/// B is a batch of vectors if it has the shape of A but for the last axis.
inline exprs solve_system(call& c) {
  const lu_factors a = regular_factors(c, matrix_argument(c, 0));
  const expr b = c.tensor(1);
  const bool has_vectors = b.rank() == 1 || c.result().rank() < a.packed.rank();
  expr x = solve_on_either_side(c, a, has_vectors ? b.unsqueeze(b.rank()) : b);
  x = has_vectors ? x.squeeze(x.rank() - 1) : x;
  if (c.name().starts_with('_'))
    return {x, a.packed, a.pivots + 1, a.info()};
  return {x, a.info()};
}

inline triangle_kind triangle_of(bool is_upper) {
  return is_upper ? triangle_kind::upper : triangle_kind::lower;
}

inline expr solve_triangular(call& c) {
  const expr t = matrix_argument(c, 0);
  const expr b = matrix_argument(c, 1, false);
  const bool is_upper = c.flag("upper"), is_unit = c.flag("unitriangular");
  if (c.flag("left", true))
    return substitute(t, b, triangle_of(is_upper), is_unit);
  const expr turned = transposed(t);
  return transposed(substitute(turned, transposed(b), triangle_of(!is_upper), is_unit));
}

inline exprs triangular_solve(call& c) {
  const expr t = matrix_argument(c, 1);
  const bool turns = c.flag("transpose");
  const expr x = substitute(turns ? transposed(t) : t, matrix_argument(c, 0, false),
                            triangle_of(c.flag("upper", true) != turns), c.flag("unitriangular"));
  return {x, t.expand(joined({batch_of(x), {size(t, -2), size(t, -1)}}))};
}

/// The argument `upper` says that a factor is Lᵀ.
inline expr as_lower(call& c, expr factor) { return c.flag("upper") ? transposed(factor) : factor; }

inline exprs cholesky(call& c) {
  const expr lower = cholesky_factor(as_lower(c, matrix_argument(c, 0)));
  return {as_lower(c, lower),
          checked(c, first_failure(!(diagonal_of(lower) > 0)), "the matrix is positive definite")};
}

inline expr cholesky_solve(expr lower, expr b) {
  b = substitute(lower, b, triangle_kind::lower);
  return substitute(transposed(lower), b, triangle_kind::upper);
}

inline lu_factors pivoted_factors(call& c) {
  if (!c.flag("pivot", true))
    fail("a factorization without pivoting is not supported");
  return lu_factors::of(matrix_argument(c, 0, false));
}

/// From LAPACK's form, whose pivots count from 1.
inline lu_factors given_factors(call& c, int position) {
  const expr packed = matrix_argument(c, position, false);
  const expr pivots = c.tensor(position + 1);
  check_rank(pivots.type(), packed.rank() - 1, "the pivots");
  return {packed, pivots.cast(dtype::int32) - 1};
}

inline exprs unpacked(const lu_factors& a) {
  const std::int64_t last = a.packed.rank() - 1;
  const size_expr inner = min_size(size(a.packed, -2), size(a.packed, -1));
  const expr order = transposed(a.order());
  const expr left = a.packed.slice(last, 0, inner);
  const expr top = a.packed.slice(last - 1, 0, inner);
  const expr ones = identity_like(left);
  return {equals(transposed(column_numbers(order)), order).cast(a.packed.element()),
          region(left, comparison::less_equal).choose(ones, left),
          region(top, comparison::less_equal).choose(top, 0)};
}

/// What is not asked for is empty.
inline exprs lu_unpack(call& c) {
  exprs parts = unpacked(given_factors(c, 0));
  for (std::size_t i = 0; i < parts.size(); ++i)
    if (!c.flag(i == 0 ? "unpack_pivots" : "unpack_data", true))
      parts[i] = parts[i].scalar(0).expand({0});
  return parts;
}

inline expr tensor_inverse(call& c) {
  const expr a = c.self();
  const size_expr count = product(sizes(a, 0, c.integer("ind", 2)));
  return inverse_of(regular_factors(c, a.reshape({count, count}))).reshape(c.result().shape);
}

inline expr tensor_solve(call& c) {
  const int_list moved = wrap_axes(c.integers("dims", {}), c.self().rank());
  int_list order = axis_range(0, c.self().rank());
  std::erase_if(order, [&](std::int64_t axis) { return std::ranges::count(moved, axis) > 0; });
  order.insert(order.end(), moved.begin(), moved.end());
  const size_expr count = c.result().count();
  const lu_factors a = regular_factors(c, c.self().permute(order).reshape({count, count}));
  return solve(a, c.tensor(1).reshape({count, 1})).reshape(c.result().shape);
}

/// By repeated squaring.
inline expr matrix_power(call& c) {
  const std::int64_t signed_exponent = c.integer("n");
  expr square = c.self();
  if (signed_exponent < 0)
    square = inverse_of(regular_factors(c, matrix_argument(c, 0)));
  expr total;
  for (std::int64_t exponent = signed_exponent; exponent != 0;
       exponent /= 2, square = square.matmul(square))
    if (exponent % 2 != 0)
      total = total.is_present() ? total.matmul(square) : square;
  return total.is_present() ? total : identity_like(square);
}

/// Taylor's series of the matrix over 2ˢ, squared s times. A norm that would need more squarings
/// than there are gives NaN.
inline expr matrix_exponential(call& c) {
  constexpr int most_squarings = 32;
  expr a = matrix_argument(c, 0).cast(opmath_type(c.result().element));
  if (a.type().count() == 0)
    return c.self();
  const std::int64_t last = a.rank() - 1;
  const expr norm =
      magnitude(a).reduce(reduction::sum, {last}, true).reduce(reduction::max, {last - 1}, true);
  const expr squarings =
      (logarithm((norm > 1).choose(norm, 1)) * std::numbers::log2e).apply(unary::ceil);
  const power_table powers(2, a);
  a = a * powers.of(powers.bounded(-squarings));
  const expr one = identity_like(a);
  expr total = one;
  for (int k = by_precision(a, 10, 18); k > 0; --k)
    total = one + a.matmul(total) * (1.0 / k);
  for (int k = 0; k < most_squarings; ++k) {
    const expr square = total.matmul(total);
    total = (squarings > k).choose(square, total);
  }
  return (squarings <= most_squarings).choose(total, std::nan("")).cast(c.result().element);
}

inline expr vandermonde(call& c) {
  c.ignore({"N"});
  const expr x = c.self().cast(c.result().element).unsqueeze(c.self().rank());
  const std::int64_t last = x.rank() - 1;
  const expr repeated = x.expand(c.result().shape);
  const expr powers = equals(coordinate(repeated, last), 0)
                          .choose(1, repeated)
                          .apply(scan_op{reduction::prod, last});
  return c.flag("increasing", c.name() == "linalg_vander") ? powers : powers.flip(last);
}

/// From (token, operator, arguments...). A decomposed export orders its checks of `info` so.
inline expr check_in_order(call& c) {
  if (!c.text(1).starts_with("torch.ops.aten._linalg_check_errors."))
    fail("the effect of ", c.text(1), " is not supported");
  c.ignore({3, "is_matrix"});
  checked(c, c.tensor(2), "the matrix can be factorized");
  return c.self();
}

inline void add_linear_algebra(spelling_table& t) {
  t.add("linalg_inv linalg_inv_ex inverse", matrix_inverse);
  t.add("linalg_det _linalg_det det", determinant);
  t.add("linalg_slogdet _linalg_slogdet slogdet", sign_and_log_determinant);
  t.add("logdet", [](call& c) {
    const exprs parts = sign_and_log_determinant(c);
    return (parts[0] < 0).choose(std::nan(""), parts[1]);
  });
  t.add("linalg_solve linalg_solve_ex _linalg_solve_ex", solve_system);
  t.add("linalg_solve_triangular", solve_triangular);
  t.add("triangular_solve", triangular_solve);
  t.add("linalg_tensorinv", tensor_inverse);
  t.add("linalg_tensorsolve", tensor_solve);
  t.add("higher_order::with_effects", check_in_order);

  t.add("linalg_cholesky linalg_cholesky_ex", cholesky);
  t.add("cholesky_solve", [](call& c) {
    return cholesky_solve(as_lower(c, matrix_argument(c, 1)), matrix_argument(c, 0, false));
  });
  t.add("cholesky_inverse", [](call& c) {
    const expr lower = as_lower(c, matrix_argument(c, 0));
    return cholesky_solve(lower, identity_like(lower));
  });

  t.add("linalg_lu_factor linalg_lu_factor_ex _lu_with_info", [](call& c) {
    const lu_factors a = pivoted_factors(c);
    return exprs{a.packed, a.pivots + 1, checked(c, a.info())};
  });
  t.add("linalg_lu", [](call& c) { return unpacked(pivoted_factors(c)); });
  t.add("lu_unpack", lu_unpack);
  t.add("linalg_lu_solve", [](call& c) {
    return solve_on_either_side(c, given_factors(c, 0), matrix_argument(c, 2, false));
  });
  t.add("lu_solve",
        [](call& c) { return solve(given_factors(c, 1), matrix_argument(c, 0, false)); });

  t.add("linalg_matrix_power matrix_power", matrix_power);
  t.add("linalg_matrix_exp matrix_exp", matrix_exponential);
  t.add("linalg_vander vander", vandermonde);
}

}
