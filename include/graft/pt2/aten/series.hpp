// Polynomials whose coefficients are worked out here, to the precision of their argument.
#pragma once
#include <graft/pt2/aten/special_functions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// The first for float32, and the second for float64.
inline int by_precision(expr x, int single, int twice) {
  return x.element() == dtype::float64 ? twice : single;
}

/// Σ coefficient(k)·xᵏ for k below `terms`, by Horner's rule.
inline expr power_series(expr x, int terms, const std::function<double(int)>& coefficient) {
  expr total = x.scalar(coefficient(terms - 1));
  for (int k = terms - 2; k >= 0; --k) {
    total = total * x;
    total = total + coefficient(k);
  }
  return total;
}

/// The polynomial that agrees with `f` at Chebyshev's points. `u` runs from -1 to 1.
inline expr chebyshev_fit(expr u, int terms, const std::function<double(double)>& f) {
  const auto angle = [&](int i) { return std::numbers::pi * (i + 0.5) / terms; };
  std::vector<double> samples(terms), powers(terms), previous(terms + 1), current(terms + 1);
  for (int i = 0; i < terms; ++i)
    samples[i] = f(std::cos(angle(i)));
  current[0] = 1; // The coefficients of Chebyshev's polynomial of degree k.
  for (int k = 0; k < terms; ++k) {
    const double doubling = k == 0 ? 1 : 2;
    double weight = 0;
    for (int i = 0; i < terms; ++i)
      weight += doubling * samples[i] * std::cos(k * angle(i)) / terms;
    for (int j = 0; j <= k; ++j)
      powers[j] += weight * current[j];
    for (int j = 0; j <= k + 1; ++j)
      previous[j] = (j > 0 ? doubling * current[j - 1] : 0) - previous[j];
    previous.swap(current);
  }
  return power_series(u, terms, [&](int k) { return powers[k]; });
}

inline double factorial(std::int64_t n) { return std::tgamma(static_cast<double>(n) + 1); }

}
