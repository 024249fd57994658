// A search among equal forms, for what rules that are applied greedily hide from each other.
#pragma once
#include "rules.hpp"

#include <graft/saturation.hpp>

namespace midend {

// (x * c) / c → x. With greedy rules, mul-to-shl has taken the product by then.
inline constexpr auto cannot_overflow = guard<"the product cannot overflow">([](auto m) {
  const std::int64_t most = ~fact_of<known_bits>(m, x).zeros;
  return m.number(c) > 0 && most * m.number(c) < sign_of(m.type(x));
});

inline constexpr rule cancel_factor{
    "cancel-factor", where(sdiv(mul(x, constant(c)), constant(c)), cannot_overflow), x};

// x << c → x * (1 << c), which undoes mul-to-shl
inline word factor_of_shift(word amount) { return shl_op{}.evaluate(wrap(amount.type, 1), amount); }

inline constexpr rule shl_to_mul{"shl-to-mul", shl(x, constant(c)),
                                 mul(x, computed<factor_of_shift>(c))};

/// A rough latency.
struct cycles {
  int operator()(const function& g, node_id n) const {
    if (g.is<sdiv_op>(n) || g.is<srem_op>(n) || g.is<divrem_op>(n))
      return 20;
    return g.is<int_op>(n) ? 0 : g.is<mul_op>(n) ? 3 : 1;
  }
};

using search = saturate<cycles, constant_folding, mul_to_shl, shl_to_mul, cancel_factor, factor,
                        join_constants, add_zero, shift_zero, needless_mask>;

} // namespace midend
