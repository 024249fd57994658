// Mathematical functions of one tensor.
#pragma once
#include <graft/pt2/aten/special_functions.hpp>

namespace graft::inline v0::pt2::detail::aten {

/// A function of floats, which integers are converted to.
inline converter of_floats(unary function) {
  return {[function](call& c) { return exprs{c.any(0).as(c.result().element).apply(function)}; }};
}

/// A function that changes only the dtypes that `changes` accepts.
inline converter only_for(bool (*changes)(dtype), unary function) {
  return {[=](call& c) {
    const expr x = c.self();
    return exprs{changes(x.element()) ? x.apply(function) : x};
  }};
}

inline bool is_numeric(dtype element) { return element != dtype::boolean; }

inline expr is_infinite(expr x) {
  return is_floating(x.element()) ? equals(magnitude(x), infinity)
                                  : full_like(x, 0).cast(dtype::boolean);
}

inline double largest_float(dtype element) {
  constexpr std::array<double, 4> largest{65504, 0x1.fep127, std::numeric_limits<float>::max(),
                                          std::numeric_limits<double>::max()};
  return largest.at(static_cast<std::size_t>(element) - static_cast<std::size_t>(dtype::float16));
}

inline expr replace_non_finite(call& c) {
  const expr x = c.self();
  c.ignore({"nan", "posinf", "neginf"});
  if (!is_floating(x.element()))
    return x;
  const double largest = largest_float(x.element());
  const expr below = equals(x, infinity).choose(x.scalar(c.real("posinf", largest)), x);
  const expr bounded = equals(x, -infinity).choose(x.scalar(c.real("neginf", -largest)), below);
  return is_nan(x).choose(x.scalar(c.real("nan", 0)), bounded);
}

inline expr round_to_decimals(call& c, expr x) {
  const double decimals = c.real("decimals");
  const double scale = std::pow(10.0, std::abs(decimals));
  return decimals < 0 ? (x / scale).apply(unary::round) * scale
                      : (x * scale).apply(unary::round) / scale;
}

/// x = m·2ᵉ, where |m| is from 0.5 up to 1. The logarithm only has to come near e.
inline exprs mantissa_and_exponent(call& c) {
  const expr x = wide(c, 0);
  const expr is_finite = magnitude(x) < infinity;
  const expr is_split = is_finite & x.apply(comparison::not_equal, 0);
  const expr size = is_split.choose(magnitude(x), 1);
  const expr scale = scale_for_squares(size);
  const expr scaled = logarithm(size * scale);
  const expr near = ((scaled - logarithm(scale)) * std::numbers::log2e).apply(unary::round);
  const expr rest = times_power_of_two(x, -near);
  const expr is_over = is_split & (magnitude(rest) >= 1);
  return {is_over.choose(rest * 0.5, rest).cast(c.result().element),
          is_over.choose(near + 1, near).cast(dtype::int32)};
}

inline void add_functions(spelling_table& t) {
  using namespace std::numbers;
  t.add("abs absolute python::abs", only_for(is_signed, unary::abs));
  t.add("neg negative python::neg", only_for(is_numeric, unary::neg));
  t.add("sign sgn", only_for(is_numeric, unary::sign));
  t.add("floor python::floor", only_for(is_floating, unary::floor));
  t.add("ceil python::ceil", only_for(is_floating, unary::ceil));
  t.add("round special_round python::round", only_for(is_floating, unary::round));
  t.add("trunc fix python::trunc", only_for(is_floating, unary::trunc));
  t.add("round.decimals", composite(round_to_decimals));
  t.add("frexp", mantissa_and_exponent);
  t.add("frac", composite([](expr x) { return x - x.apply(unary::trunc); }));

  t.add("sqrt python::sqrt python::_sym_sqrt", of_floats(unary::sqrt));
  t.add("rsqrt", of_floats(unary::rsqrt));
  t.add("reciprocal", composite([](expr x) { return 1 / x; }));
  t.add("square", composite([](expr x) { return x * x; }));
  t.add("exp", of_floats(unary::exp));
  t.add("expm1 special_expm1", of_floats(unary::expm1));
  t.add("exp2 special_exp2", composite([](expr x) { return x.scalar(2).apply(binary::pow, x); }));
  t.add("log", of_floats(unary::log));
  t.add("log1p special_log1p", of_floats(unary::log1p));
  t.add("log2 python::_sym_log2", composite([](expr x) { return logarithm_to(2, x); }));
  t.add("log10", composite([](expr x) { return logarithm_to(10, x); }));
  t.add("logit special_logit", composite([](call& c, expr x) {
          if (const double margin = c.real("eps", -1); margin >= 0)
            x = (x < margin).choose(margin, x.clamp(-infinity, 1 - margin));
          return logarithm(x / (1 - x));
        }));
  t.add("special_entr", composite([](expr x) {
          return (x < 0).choose(-infinity, equals(x, 0).choose(0, -x * logarithm(x)));
        }));
  t.add("erf special_erf", of_floats(unary::erf));
  t.add("erfinv special_erfinv", composite(inverse_erf));
  t.add("erfc special_erfc", composite(complementary_erf));
  t.add("special_ndtr",
        composite([](expr x) { return (1 + (x / sqrt2).apply(unary::erf)) * 0.5; }));

  t.add("sin", of_floats(unary::sin));
  t.add("cos", of_floats(unary::cos));
  t.add("tan", composite([](expr x) { return x.apply(unary::sin) / x.apply(unary::cos); }));
  t.add("asin arcsin",
        composite([](expr x) { return x.apply(binary::atan2, root((1 - x) * (1 + x))); }));
  t.add("acos arccos",
        composite([](expr x) { return root((1 - x) * (1 + x)).apply(binary::atan2, x); }));
  t.add("atan arctan", composite([](expr x) { return x.apply(binary::atan2, 1); }));
  t.add("sinc special_sinc", composite([](expr x) {
          const expr angle = x * pi;
          return equals(x, 0).choose(1, angle.apply(unary::sin) / angle);
        }));
  t.add("angle", composite([](expr x) { return (x < 0).choose(pi, is_nan(x).choose(x, 0)); }));
  t.add("deg2rad", composite([](expr x) { return x * (pi / 180); }));
  t.add("rad2deg", composite([](expr x) { return x * (180 / pi); }));

  t.add("sinh", composite(hyperbolic_sine));
  t.add("cosh", composite(hyperbolic_cosine));
  t.add("tanh", of_floats(unary::tanh));
  t.add("asinh arcsinh", composite(inverse_sinh));
  t.add("acosh arccosh", composite(inverse_cosh));
  t.add("atanh arctanh",
        composite([](expr x) { return (x.apply(unary::log1p) - (-x).apply(unary::log1p)) * 0.5; }));

  t.add("isreal", [](call& c) { return full_like(c.self(), 1).cast(dtype::boolean); });
  t.add("isnan", [](call& c) { return is_nan(c.self()); });
  t.add("isinf", [](call& c) { return is_infinite(c.self()); });
  t.add("isposinf", [](call& c) {
    return equals(c.self().cast(promote(c.self().element(), dtype::float32)), infinity);
  });
  t.add("isneginf", [](call& c) {
    return equals(c.self().cast(promote(c.self().element(), dtype::float32)), -infinity);
  });
  t.add("isfinite", [](call& c) { return !(is_infinite(c.self()) | is_nan(c.self())); });
  t.add("nan_to_num", replace_non_finite);
}

}
