// The operators that have formulas of their own for complex tensors.
#pragma once
#include <graft/pt2/aten/complex_parts.hpp>
#include <graft/pt2/aten/reductions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The first argument, which must be complex, in the precision of the result.
inline complex_expr complex_self(call& c) {
  return split_pairs(own_pairs(c).cast(opmath_type(c.result().element)));
}

inline converter of_complex(complex_expr (*function)(const complex_expr&)) {
  return {[function](call& c) { return exprs{join_pairs(function(complex_self(c)))}; }};
}

/// PyTorch gives a real operand an imaginary part, which decides the sign of a zero in the result,
/// and so the side of a branch cut.
inline complex_expr promoted_argument(call& c, call::key k) { return complex_of(c, k).promoted(); }

inline complex_expr times_argument(call& c, const complex_expr& z, call::key k) {
  return c.has(k) ? z * complex_of(c, k) : z;
}

/// The argument at `left`, 0 or 1, and alpha times the other.
inline converter complex_sum(binary function, int left = 0) {
  return {[=](call& c) {
    const complex_expr a = promoted_argument(c, left);
    const complex_expr b = times_argument(c, promoted_argument(c, 1 - left), "alpha");
    return exprs{join_pairs(function == binary::add ? a + b : a - b)};
  }};
}

inline expr complex_power(call& c) {
  constexpr double most_multiplied = 64;
  const complex_expr z = promoted_argument(c, 0);
  const std::optional<double> fixed = c.any(1).is_complex ? std::nullopt : c.any(1).literal();
  if (fixed && std::abs(*fixed) <= most_multiplied && *fixed == std::round(*fixed))
    return join_pairs(whole_power(z, static_cast<std::int64_t>(*fixed)));
  const complex_expr exponent = complex_of(c, 1);
  if (fixed)
    return join_pairs(fixed == 0.5 ? complex_sqrt(z) : complex_pow(z, exponent));
  // In PyTorch, 0⁰ is 1 only for a literal exponent.
  const expr is_open = equals(modulus(z) + modulus(exponent), 0);
  return join_pairs(complex_pow(z, exponent).each([&](expr x) {
    return is_open.choose(std::numeric_limits<double>::quiet_NaN(), x);
  }));
}

inline expr complex_is_close(call& c) {
  const dtype element = promote(c.self().element(), dtype::float32);
  const complex_expr a = complex_of(c.any(0), element).promoted();
  const complex_expr b = complex_of(c.any(1), element).promoted();
  const expr error = modulus(a - b);
  const expr allowed = c.real("atol", 1e-8) + c.real("rtol", 1e-5) * modulus(b);
  const expr close =
      (equals(a.re, b.re) & equals(a.im, b.im)) | ((error <= allowed) & (error < infinity));
  return c.flag("equal_nan") ? close | (is_nan(modulus(a)) & is_nan(modulus(b))) : close;
}

/// Between a complex dtype and that of its parts, where the last axis doubles or halves.
inline expr view_as_dtype(call& c) {
  if (c.self().element() != c.result().element)
    fail("complex numbers can only be viewed in the dtype of their parts");
  return c.self().reshape(c.result().shape);
}

inline void add_complex_arithmetic(spelling_table& t) {
  t.add("real", view([](call& c) { return part_of_pairs(own_pairs(c), 0); }));
  t.add("view.dtype", view(view_as_dtype));
  t.add("conj_physical", [](call& c) { return conjugate_pairs(own_pairs(c)); });
  t.add("abs absolute", [](call& c) { return modulus(complex_self(c)); });
  t.add("angle", [](call& c) { return phase(complex_self(c)); });
  t.add("isreal", [](call& c) { return equals(split_pairs(own_pairs(c)).im, 0); });
  t.add("isclose", complex_is_close);

  t.add("add", complex_sum(binary::add));
  t.add("sub subtract", complex_sum(binary::sub));
  t.add("rsub", complex_sum(binary::sub, 1));
  t.add("mul multiply",
        [](call& c) { return join_pairs(promoted_argument(c, 0) * promoted_argument(c, 1)); });
  t.add("div divide true_divide",
        [](call& c) { return join_pairs(complex_of(c, 0) / complex_of(c, 1)); });
  t.add("pow float_power", complex_power);
  t.add("addcmul", [](call& c) {
    const complex_expr term = times_argument(c, complex_of(c, 1), "value") * complex_of(c, 2);
    return join_pairs(complex_of(c, 0) + term);
  });
  t.add("addcdiv", [](call& c) {
    const complex_expr term = times_argument(c, complex_of(c, 1), "value") / complex_of(c, 2);
    return join_pairs(complex_of(c, 0) + term);
  });
  t.add("lerp", [](call& c) {
    const complex_expr start = complex_of(c, 0);
    return join_pairs(start + times_argument(c, complex_of(c, 1) - start, 2));
  });
}

inline void add_complex_functions(spelling_table& t) {
  using namespace std::numbers;
  using number = const complex_expr&;
  t.add("sgn", of_complex(complex_sign));
  t.add("square", of_complex([](number z) { return z * z; }));
  t.add("reciprocal", of_complex([](number z) { return one_beside(z) / z; }));
  t.add("sqrt", of_complex(complex_sqrt));
  t.add("rsqrt", of_complex([](number z) { return one_beside(z) / complex_sqrt(z); }));
  t.add("exp", of_complex(complex_exp));
  t.add("exp2", of_complex([](number z) { return complex_exp(z * ln2); }));
  t.add("expm1", of_complex(complex_expm1));
  t.add("log", of_complex(complex_log));
  t.add("log2", of_complex([](number z) { return complex_log(z) * log2e; }));
  t.add("log10", of_complex([](number z) { return complex_log(z) * log10e; }));
  t.add("log1p", of_complex(complex_log1p));
  t.add("sigmoid",
        of_complex([](number z) { return one_beside(z) / (one_beside(z) + complex_exp(-z)); }));

  t.add("sinh", of_complex(complex_sinh));
  t.add("cosh", of_complex(complex_cosh));
  t.add("tanh", of_complex(complex_tanh));
  t.add("sin", of_complex([](number z) { return over_i(complex_sinh(times_i(z))); }));
  t.add("cos", of_complex([](number z) { return complex_cosh(times_i(z)); }));
  t.add("tan", of_complex([](number z) { return over_i(complex_tanh(times_i(z))); }));
  t.add("asin arcsin", of_complex(complex_asin));
  t.add("acos arccos", of_complex(complex_acos));
  t.add("atan arctan", of_complex([](number z) { return over_i(complex_atanh(times_i(z))); }));
  t.add("asinh arcsinh", of_complex([](number z) { return over_i(complex_asin(times_i(z))); }));
  t.add("acosh arccosh", of_complex(complex_acosh));
  t.add("atanh arctanh", of_complex(complex_atanh));
}

/// With ones before and after it on one axis.
inline complex_expr among_ones(const complex_expr& z, std::int64_t axis, const size_expr& before,
                               const size_expr& after) {
  return {z.re.pad(axis, before, after, 1), z.im.pad(axis, before, after)};
}

inline complex_expr complex_slice(const complex_expr& z, std::int64_t axis, const size_expr& start,
                                  const size_expr& length) {
  return z.each([&](expr x) { return x.slice(axis, start, length); });
}

inline std::int64_t factor_count(const size_expr& length) {
  if (!length.is_static())
    fail("a product of a dynamic number of complex factors is not supported; export that axis "
         "with a fixed size");
  return length.fixed();
}

/// Each round multiplies one half by the other.
inline expr complex_prod(call& c) {
  complex_expr z = complex_self(c);
  const over_axes over(c, z.re);
  for (const std::int64_t axis : over.axes)
    for (std::int64_t length = factor_count(z.size(axis)); length != 1;) {
      const std::int64_t half = std::max<std::int64_t>(length - length / 2, 1);
      z = among_ones(z, axis, 0, 2 * half - length);
      z = complex_slice(z, axis, 0, half) * complex_slice(z, axis, half, half);
      length = half;
    }
  return join_pairs(z).reshape(c.result().shape);
}

/// Each round doubles how many factors a position has taken in.
inline expr complex_cumprod(call& c) {
  complex_expr z = complex_self(c).each([](expr x) { return with_rank(x, 1); });
  const std::int64_t axis = axis_of(c, z.re);
  const std::int64_t length = factor_count(z.size(axis));
  for (std::int64_t reach = 1; reach < length; reach = checked_multiply(reach, 2))
    z = z * among_ones(complex_slice(z, axis, 0, length - reach), axis, reach, 0);
  return join_pairs(z).reshape(c.result().shape);
}

inline exprs complex_spread_and_mean(call& c) {
  const complex_expr z = complex_self(c);
  const over_axes over =
      c.has("dims") ? over_axes(c.integers("dims"), z.re.rank(), false) : over_axes(c, z.re);
  const double correction = c.real("correction", c.real("unbiased", 1));
  const expr spread = variance(z.re, over, correction) + variance(z.im, over, correction);
  return {c.name().starts_with("std") ? root(spread) : spread,
          join_pairs(z.each([&](expr x) { return over(reduction::mean, x); }))};
}

inline expr complex_dot(call& c) {
  const complex_expr both = complex_of(c, 0).conjugate() * complex_of(c, 1);
  const std::int64_t axis = axis_of(c, both.re, -1);
  return join_pairs(both.each([axis](expr x) { return x.reduce(reduction::sum, {axis}); }));
}

inline void add_complex_reductions(spelling_table& t) {
  t.add("prod", complex_prod);
  t.add("cumprod", complex_cumprod);
  t.add("var std var_mean std_mean prims::var", complex_spread_and_mean);
  t.add("vdot linalg_vecdot", complex_dot);
}

}
