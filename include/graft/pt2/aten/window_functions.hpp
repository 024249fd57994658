// The windows of signal processing that are more than one cosine.
#pragma once
#include <graft/pt2/aten/creation.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// `shape` is given positions from -1 to 1. A periodic window lacks the last.
inline expr tabulate_window(call& c, std::function<double(double)> shape) {
  const double length = c.real("window_length");
  const double period = c.flag("periodic", true) ? length : length - 1;
  return tabulate(c, [=, shape = std::move(shape)](double i) {
    return length == 1 ? 1 : shape(2 * i / period - 1);
  });
}

/// The modified Bessel function I₀, by its series.
inline double bessel_i0_series(double x) {
  double sum = 1;
  double term = 1;
  for (int k = 1; term > sum * 0x1p-60; ++k) {
    term *= x * x / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

inline void add_window_functions(spelling_table& t) {
  t.add("bartlett_window",
        [](call& c) { return tabulate_window(c, [](double x) { return 1 - std::abs(x); }); });
  t.add("blackman_window", [](call& c) {
    return tabulate_window(c, [](double x) {
      const double angle = std::numbers::pi * x;
      return 0.42 + 0.5 * std::cos(angle) + 0.08 * std::cos(2 * angle);
    });
  });
  t.add("kaiser_window", [](call& c) {
    return tabulate_window(c, [beta = c.real("beta", 12)](double x) {
      return bessel_i0_series(beta * std::sqrt(1 - x * x)) / bessel_i0_series(beta);
    });
  });
}

}
