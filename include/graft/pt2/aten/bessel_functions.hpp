// Bessel functions of the orders 0 and 1: a power series near 0, and beyond it a polynomial in 1/x
// times the asymptotic form.
#pragma once
#include <graft/pt2/aten/functions.hpp>
#include <graft/pt2/aten/series.hpp>

#include <complex>

namespace graft::inline v0::pt2::detail::aten {

/// The functions J and Y, or if `is_modified` I and K.
struct bessel_family {
  int order;
  bool is_modified;

  /// Beyond this, the series for Y or K would cancel.
  double series_limit() const { return is_modified ? 2 : 4; }

  /// Σ weight(k)·(±x²/4)ᵏ·(x/2)ⁿ / (k!·(k + n)!), where n is the order.
  expr series(expr x, int terms, const std::function<double(int)>& weight) const {
    const expr sum = power_series(x * x * (is_modified ? 0.25 : -0.25), terms, [&](int k) {
      return weight(k) / (factorial(k) * factorial(k + order));
    });
    return order == 0 ? sum : sum * (x * 0.5);
  }

  expr first_kind_near(expr x, int terms) const {
    return series(x, terms, [](int) { return 1.0; });
  }

  expr second_kind_near(expr x) const {
    const int terms = by_precision(x, 10, 16);
    const auto digamma_after = [](int k) {
      double sum = -std::numbers::egamma;
      while (k > 0)
        sum += 1.0 / k--;
      return sum;
    };
    const expr first = first_kind_near(x, terms);
    expr sum = first * logarithm(x * 0.5);
    sum = sum - series(x, terms,
                       [&](int k) { return (digamma_after(k) + digamma_after(k + order)) / 2; });
    if (order == 1)
      sum = sum + (is_modified ? 1 : -1) / x;
    sum = sum * (!is_modified ? 2 / std::numbers::pi : order == 0 ? -1 : 1);
    return equals(x, 0).choose(is_modified ? infinity : -infinity, sum);
  }

  /// Hankel's integral, which tends to 1. For w = 1/x it is K over its asymptotic form, and for
  /// w = i/x it is J + iY over theirs. The trapezoid rule converges fast on such an integrand.
  std::complex<double> correction(std::complex<double> w) const {
    constexpr int points = 56;
    constexpr double step = 0.125;
    std::complex<double> sum = order == 0 ? 0.5 : 0;
    for (int i = 1; i < points; ++i) {
      const double square = i * step * i * step;
      const std::complex<double> factor = std::sqrt(1.0 + w * (square / 2));
      sum += std::exp(-square) * (order == 0 ? 1.0 / factor : 2 * square * factor);
    }
    return sum * (2 * step * std::numbers::inv_sqrtpi);
  }

  /// Follows `f(1/x)` for every x from `limit` on, and divides by √x.
  static expr fitted_far(expr x, double limit, const std::function<double(double)>& f) {
    const expr fit = chebyshev_fit(2 * limit / x - 1, by_precision(x, 9, 24),
                                   [&](double u) { return f((u + 1) / (2 * limit)); });
    return fit / root(x);
  }

  /// J, or if `second` Y. The phase turns the coefficients, so that x itself is not rounded.
  expr oscillating_far(expr x, bool second) const {
    using std::numbers::pi;
    const auto turn = std::polar(std::sqrt(2 / pi), -pi / 4 - pi / 2 * (order + (second ? 1 : 0)));
    const auto wave = [&](double w) { return turn * correction({0, w}); };
    const expr even = fitted_far(x, series_limit(), [&](double w) { return wave(w).real(); });
    const expr odd = fitted_far(x, series_limit(), [&](double w) { return wave(w).imag(); });
    const expr first = even * x.apply(unary::cos);
    return first - odd * x.apply(unary::sin);
  }

  /// I(x)·exp(-x), as the mean of exp(x·(cos t - 1))·cos(nt).
  double scaled_first_kind(double x) const {
    const int points = 32 + 8 * static_cast<int>(std::sqrt(x));
    double sum = 0;
    for (int i = 0; i < points; ++i) {
      const double t = std::numbers::pi * (i + 0.5) / points;
      sum += std::exp(-2 * x * std::pow(std::sin(t / 2), 2)) * std::cos(order * t);
    }
    return sum / points;
  }

  /// Of a negative argument, the first kind is even or odd as its order is.
  expr with_parity(expr x, expr of_magnitude) const {
    return order == 0 ? of_magnitude : x.apply(unary::sign) * of_magnitude;
  }
};

inline int bessel_order(const call& c) {
  return c.name().find('1') != std::string_view::npos ? 1 : 0;
}

inline expr bessel_j(call& c, expr x) {
  const bessel_family family{bessel_order(c), false};
  const expr a = magnitude(x);
  const exprs sides{family.first_kind_near(a, by_precision(x, 10, 16)),
                    family.oscillating_far(a, false)};
  return family.with_parity(x, (a < family.series_limit()).choose(sides[0], sides[1]));
}

inline expr bessel_y(call& c, expr x) {
  const bessel_family family{bessel_order(c), false};
  const exprs sides{family.second_kind_near(x), family.oscillating_far(x, true)};
  return (x < family.series_limit()).choose(sides[0], sides[1]);
}

/// The series has no negative term, so it serves further out.
inline expr bessel_i(call& c, expr x) {
  constexpr double limit = 8;
  const bessel_family family{bessel_order(c), true};
  const expr a = magnitude(x);
  expr near = family.first_kind_near(a, by_precision(x, 15, 23));
  expr far = bessel_family::fitted_far(
      a, limit, [&](double w) { return family.scaled_first_kind(1 / w) / std::sqrt(w); });
  if (c.name().ends_with('e'))
    near = near * exponential(-a);
  else
    far = far * exponential(a);
  return family.with_parity(x, (a < limit).choose(near, far));
}

inline expr bessel_k(call& c, expr x) {
  const bessel_family family{bessel_order(c), true};
  expr near = family.second_kind_near(x);
  expr far = bessel_family::fitted_far(x, family.series_limit(), [&](double w) {
    return family.correction(w).real() * std::sqrt(std::numbers::pi / 2);
  });
  if (c.name().starts_with("special_scaled"))
    near = near * exponential(x);
  else
    far = far * exponential(-x);
  return (x < family.series_limit()).choose(near, far);
}

inline void add_bessel_functions(spelling_table& t) {
  t.add("special_bessel_j0 special_bessel_j1", composite(bessel_j));
  t.add("special_bessel_y0 special_bessel_y1", composite(bessel_y));
  t.add("i0 special_i0 special_i0e special_i1 special_i1e special_modified_bessel_i0 "
        "special_modified_bessel_i1",
        composite(bessel_i));
  t.add("special_modified_bessel_k0 special_modified_bessel_k1 special_scaled_modified_bessel_k0 "
        "special_scaled_modified_bessel_k1",
        composite(bessel_k));
  t.add("special_spherical_bessel_j0", composite([](expr x) {
          const expr ratio = x.apply(unary::sin) / x;
          const expr finite = equals(x, 0).choose(1, ratio);
          return is_infinite(x).choose(0, finite);
        }));
}

}
