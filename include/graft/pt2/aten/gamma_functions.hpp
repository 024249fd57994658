// The logarithm of the gamma function, its derivatives, and the tails of the normal distribution.
#pragma once
#include <graft/pt2/aten/functions.hpp>
#include <graft/pt2/aten/movement.hpp>
#include <graft/pt2/aten/series.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// B₂, B₄, ...
inline constexpr std::array bernoulli_numbers{1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                              5.0 / 66, -691.0 / 2730, 7.0 / 6};

/// From here on, the asymptotic series reach full precision with those.
inline constexpr int asymptotic_from = 8;

inline int asymptotic_terms(expr x) { return by_precision(x, 3, bernoulli_numbers.size()); }

/// π times the distance from the nearest integer, which has no rounding error to magnify.
inline expr reduced_angle(expr x) { return (x - x.apply(unary::round)) * std::numbers::pi; }

inline expr is_pole(expr x) {
  const expr is_whole = equals(x, x.apply(unary::floor));
  return is_whole & (x <= 0);
}

/// For z from 1 to 8. The zeros at 1 and 2 are factors, so they are exact.
inline expr small_log_gamma(expr z) {
  const double middle = std::sqrt(asymptotic_from), reach = (middle - 1) / (middle + 1);
  const expr u = (1 / reach) - (2 * middle / reach) / (z + middle);
  const expr rest = chebyshev_fit(u, by_precision(z, 12, 24), [&](double at) {
    const double t = middle * (1 + at * reach) / (1 - at * reach);
    return std::log(std::tgamma(t)) / ((t - 1) * (t - 2));
  });
  const expr first = rest * (z - 1);
  return first * (z - 2);
}

inline expr stirling_series(expr x) {
  const expr inverse = 1 / x;
  const expr tail = inverse * power_series(inverse * inverse, asymptotic_terms(x), [](int k) {
                      return bernoulli_numbers[k] / ((2 * k + 2) * (2 * k + 1));
                    });
  const expr reduced = logarithm(x) - 1;
  const expr leading = (x - 0.5) * reduced;
  return leading + (tail + (std::log(2 * std::numbers::pi) - 1) / 2);
}

/// A negative argument is reflected: Γ(x)·Γ(1 - x) = π / sin(πx).
inline expr log_gamma(expr x) {
  const expr is_negative = x < 0;
  const expr a = is_negative.choose(1 - x, x);
  const expr is_low = a < 1;
  const expr lowering = is_low.choose(logarithm(a), 0);
  const expr near = small_log_gamma(is_low.choose(a + 1, a)) - lowering;
  const expr far = stirling_series(a);
  const expr direct = (a < asymptotic_from).choose(near, far);
  const expr sine = magnitude(reduced_angle(x).apply(unary::sin));
  const expr either =
      is_negative.choose(std::log(std::numbers::pi) - logarithm(sine) - direct, direct);
  const expr endless = is_pole(x);
  return (endless | equals(x, infinity)).choose(infinity, either);
}

/// ψ(x) = ψ(x + 1) - 1/x, and ψ(x) = ψ(1 - x) - π·cot(πx).
inline expr digamma(expr x) {
  const expr is_negative = x < 0;
  const expr a = is_negative.choose(1 - x, x);
  const expr far = a + asymptotic_from;
  const expr inverse = 1 / far;
  const expr square = inverse * inverse;
  expr total = square * power_series(square, asymptotic_terms(x),
                                     [](int k) { return bernoulli_numbers[k] / (2 * k + 2); });
  total = total + inverse * 0.5;
  for (int k = asymptotic_from - 1; k >= 0; --k)
    total = total + 1 / (k == 0 ? a : a + k);
  total = logarithm(far) - total;
  const expr angle = reduced_angle(x);
  const expr cosine = angle.apply(unary::cos) * std::numbers::pi;
  const expr reflected = total - cosine / angle.apply(unary::sin);
  return is_negative.choose(is_pole(x).choose(std::nan(""), reflected), total);
}

/// Σ (q + k)⁻ˢ for a positive q: the first terms, and the rest by Euler and Maclaurin.
inline expr positive_zeta(expr s, expr q) {
  const expr exponent = -s;
  const expr far = q + asymptotic_from;
  const expr last = far.apply(binary::pow, exponent);
  expr rest = far / (s - 1) + 0.5;
  expr rising = s / far;
  for (int k = 0; k < by_precision(q, 4, bernoulli_numbers.size()); ++k) {
    rest = rest + rising * (bernoulli_numbers[k] / factorial(2 * k + 2));
    for (const int step : {1, 2})
      rising = rising * ((s + (2 * k + step)) / far);
  }
  expr total = last * rest;
  total = equals(last, 0).choose(0, total);
  for (int k = asymptotic_from - 1; k >= 0; --k)
    total = total + (q + k).apply(binary::pow, exponent);
  return total;
}

/// For a negative q, the sum over all integers k depends only on its fraction f, and so
/// ζ(s, q) = ζ(s, f) + (-1)ˢ·(ζ(s, 1 - f) - ζ(s, 1 - q)).
inline expr hurwitz_zeta(expr s, expr q) {
  q = with_rank(q, s.rank());
  const expr is_negative = q < 0;
  const expr below = q.apply(unary::floor);
  const expr sums =
      positive_zeta(s, stack({is_negative.choose(q - below, q), (below + 1) - q, 1 - q}, 0));
  const exprs parts{sums.at(0, 0), sums.at(0, 1), sums.at(0, 2)};
  const expr sign = 1 - s.apply(binary::remainder, 2) * 2;
  // If both sums overflow, the nearer pole decides.
  const expr nearer = (q - below < 0.5).choose(parts[0], sign * parts[1]);
  const expr smaller = (parts[0] < parts[1]).choose(parts[0], parts[1]);
  const expr reflected =
      equals(smaller, infinity).choose(nearer, parts[0] + sign * (parts[1] - parts[2]));
  const expr defined = equals(s, s.apply(unary::floor)).choose(reflected, std::nan(""));
  expr total = is_negative.choose(defined, parts[0]);
  total = is_pole(q).choose(infinity, total);
  total = (s < 1).choose(std::nan(""), total);
  return equals(s, 1).choose(infinity, total);
}

inline expr polygamma(call& c) {
  const std::int64_t n = c.integer("n");
  if (n < 0)
    fail("the order of a derivative cannot be negative");
  const expr x = wide(c, "self");
  const double factor = n % 2 == 0 ? -factorial(n) : factorial(n);
  const expr y =
      n == 0 ? digamma(x) : hurwitz_zeta(x.scalar(static_cast<double>(n) + 1), x) * factor;
  return y.cast(c.result().element);
}

inline expr multivariate_log_gamma(call& c, expr x) {
  const auto p = static_cast<double>(c.integer("p"));
  const expr halves = make_iota(c.graph(), c.size("p")).cast(x.element()) * 0.5;
  return log_gamma(x.unsqueeze(x.rank()) - halves).reduce(reduction::sum, {x.rank()}) +
         p * (p - 1) / 4 * std::log(std::numbers::pi);
}

/// exp(x²)·erfc(x)
inline expr scaled_complementary_erf(expr x) {
  const expr complement = 1 - x.apply(unary::erf);
  const exprs sides{scaled_erfc_tail(x), exponential(x * x) * complement};
  return (x > 0.5).choose(sides[0], sides[1]);
}

inline expr log_normal_distribution(expr x) {
  const expr t = x * (1 / std::numbers::sqrt2);
  const expr scaled = logarithm(scaled_erfc_tail(-t) * 0.5);
  const exprs sides{scaled - t * t, (complementary_erf(t) * -0.5).apply(unary::log1p)};
  return (x < -1).choose(sides[0], sides[1]);
}

/// Newton's method on the logarithm of the nearer tail, erfc(t) / 2, which is concave.
inline expr normal_quantile(expr p) {
  using namespace std::numbers;
  const expr tail = p.apply(binary::minimum, 1 - p);
  const expr wanted = logarithm(tail * 2);
  expr t = root(ln2 - wanted) - std::sqrt(ln2);
  for (int step = by_precision(p, 3, 5); step > 0; --step) {
    const expr scaled = scaled_complementary_erf(t);
    const expr square = t * t;
    t = t + (logarithm(scaled) - square - wanted) * scaled * (0.5 / inv_sqrtpi);
  }
  t = equals(tail, 0).choose(infinity, t);
  const expr signed_root = (p - 0.5).apply(unary::sign) * sqrt2;
  return ((tail >= 0) & equals(p, p)).choose(t * signed_root, std::nan(""));
}

inline void add_gamma_functions(spelling_table& t) {
  t.add("lgamma special_gammaln", composite(log_gamma));
  t.add("digamma special_digamma special_psi", composite(digamma));
  t.add("polygamma special_polygamma", polygamma);
  t.add("mvlgamma special_multigammaln", composite(multivariate_log_gamma));
  t.add("special_zeta", composite([](call& c, expr s) { return hurwitz_zeta(s, wide(c, 1)); }));
  t.add("special_erfcx", composite(scaled_complementary_erf));
  t.add("special_log_ndtr", composite(log_normal_distribution));
  t.add("special_ndtri", composite(normal_quantile));
}

}
