// The elementwise functions: their names, and what they make of one element.
#pragma once
#include <graft/support/checked.hpp>
#include <graft/support/dtype.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

// A function is a name in one of these lists, and a `definition` of that name below. Its
// enumerator, its operator `name_op` and its word for patterns follow from the list.
// clang-format off
#define GRAFT_DETAIL_UNARY_FUNCTIONS(EACH) \
  EACH(abs) EACH(neg) EACH(sign) EACH(floor) EACH(ceil) EACH(round) EACH(trunc) EACH(sqrt) \
  EACH(rsqrt) EACH(exp) EACH(expm1) EACH(log) EACH(log1p) EACH(sin) EACH(cos) EACH(tanh) \
  EACH(erf) EACH(sigmoid) EACH(silu) EACH(gelu) EACH(gelu_tanh) EACH(hardswish) EACH(logical_not)

#define GRAFT_DETAIL_BINARY_FUNCTIONS(EACH) \
  EACH(add) EACH(sub) EACH(mul) EACH(div) EACH(floor_divide) EACH(remainder) EACH(fmod) EACH(pow) \
  EACH(maximum) EACH(minimum) EACH(atan2) EACH(bit_and) EACH(bit_or) EACH(bit_xor)

#define GRAFT_DETAIL_COMPARISONS(EACH) EACH(equal) EACH(not_equal) EACH(less) EACH(less_equal)
// clang-format on

namespace graft::inline v0::tensor {

#define GRAFT_ENUMERATOR(name) name,
enum class unary : std::uint8_t { GRAFT_DETAIL_UNARY_FUNCTIONS(GRAFT_ENUMERATOR) };
enum class binary : std::uint8_t { GRAFT_DETAIL_BINARY_FUNCTIONS(GRAFT_ENUMERATOR) };
enum class comparison : std::uint8_t { GRAFT_DETAIL_COMPARISONS(GRAFT_ENUMERATOR) };
#undef GRAFT_ENUMERATOR

namespace detail {

/// The kinds of element that a function takes.
enum class takes : std::uint8_t { floats, numbers, integers_and_bools, bools, anything };

constexpr bool admits(takes kinds, dtype element) {
  const bool is_bool = element == dtype::boolean;
  const std::array answers{is_floating(element), !is_bool, !is_floating(element), is_bool, true};
  return answers[static_cast<std::size_t>(kinds)];
}

/// A function of one operand ignores the second.
struct definition {
  takes kinds = takes::floats;
  double (*real)(double, double) = nullptr;
  std::int64_t (*integer)(std::int64_t, std::int64_t) = nullptr;
  bool commutative = false;
};

struct scalar_function : definition {
  std::string_view name;
};

namespace formula {

using real = double;
using whole = std::int64_t;
using wrapping = std::uint64_t;

inline whole negated(whole x, whole) { return whole(0 - wrapping(x)); }
inline whole sum(whole a, whole b) { return whole(wrapping(a) + wrapping(b)); }
inline whole times(whole a, whole b) { return whole(wrapping(a) * wrapping(b)); }
inline real logistic(real x, real) { return 1 / (1 + std::exp(-x)); }
inline real gated_by_erf(real x, real) { return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2; }

inline real gated_by_tanh(real x, real) {
  constexpr real slope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * (1 + std::tanh(slope * (x + 0.044715 * x * x * x))) / 2;
}

inline real floor_rest(real a, real b) {
  const real rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Not floor(a / b), which is 10 for 1 // 0.1: the quotient must agree with the remainder.
inline real floor_ratio(real a, real b) {
  if (b == 0)
    return a / b;
  const real rest = std::fmod(a, b);
  const real ratio = std::round((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  return ratio == 0 ? std::copysign(0.0, a / b) : ratio;
}

inline whole whole_ratio(whole a, whole b) {
  return b == -1 ? negated(a, 0) : floor_quotient(a, b);
}
inline whole whole_fmod(whole a, whole b) { return floor_remainder(a, b) == 0 ? 0 : a % b; }

inline whole whole_power(whole base, whole exponent) {
  if (exponent < 0 && base != 1 && base != -1)
    return 0;
  whole power = 1;
  for (auto bits = wrapping(exponent); bits != 0; bits /= 2, base = times(base, base))
    power = bits % 2 == 1 ? times(power, base) : power;
  return power;
}

using enum takes;

// clang-format off
inline constexpr definition abs{numbers,
    [](real x, real) { return std::abs(x); },
    [](whole x, whole) { return x < 0 ? negated(x, 0) : x; }};
inline constexpr definition neg{numbers, [](real x, real) { return -x; }, negated};
inline constexpr definition sign{numbers,
    [](real x, real) { return real((x > 0) - (x < 0)); },
    [](whole x, whole) { return whole((x > 0) - (x < 0)); }};
inline constexpr definition floor{floats, [](real x, real) { return std::floor(x); }};
inline constexpr definition ceil{floats, [](real x, real) { return std::ceil(x); }};
inline constexpr definition round{floats, [](real x, real) { return std::nearbyint(x); }};
inline constexpr definition trunc{floats, [](real x, real) { return std::trunc(x); }};
inline constexpr definition sqrt{floats, [](real x, real) { return std::sqrt(x); }};
inline constexpr definition rsqrt{floats, [](real x, real) { return 1 / std::sqrt(x); }};
inline constexpr definition exp{floats, [](real x, real) { return std::exp(x); }};
inline constexpr definition expm1{floats, [](real x, real) { return std::expm1(x); }};
inline constexpr definition log{floats, [](real x, real) { return std::log(x); }};
inline constexpr definition log1p{floats, [](real x, real) { return std::log1p(x); }};
inline constexpr definition sin{floats, [](real x, real) { return std::sin(x); }};
inline constexpr definition cos{floats, [](real x, real) { return std::cos(x); }};
inline constexpr definition tanh{floats, [](real x, real) { return std::tanh(x); }};
inline constexpr definition erf{floats, [](real x, real) { return std::erf(x); }};
inline constexpr definition sigmoid{floats, logistic};
inline constexpr definition silu{floats, [](real x, real) { return x * logistic(x, 0); }};
inline constexpr definition gelu{floats, gated_by_erf};
inline constexpr definition gelu_tanh{floats, gated_by_tanh};
inline constexpr definition hardswish{floats,
    [](real x, real) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }};
inline constexpr definition logical_not{bools, nullptr, [](whole x, whole) { return 1 - x; }};

inline constexpr definition add{anything, [](real a, real b) { return a + b; }, sum, true};
inline constexpr definition sub{numbers,
    [](real a, real b) { return a - b; },
    [](whole a, whole b) { return sum(a, negated(b, 0)); }};
inline constexpr definition mul{anything, [](real a, real b) { return a * b; }, times, true};
inline constexpr definition div{floats, [](real a, real b) { return a / b; }};
inline constexpr definition floor_divide{numbers, floor_ratio, whole_ratio};
inline constexpr definition remainder{numbers, floor_rest, floor_remainder};
inline constexpr definition fmod{numbers,
    [](real a, real b) { return std::fmod(a, b); }, whole_fmod};
inline constexpr definition pow{numbers,
    [](real a, real b) { return std::pow(a, b); }, whole_power};
inline constexpr definition maximum{anything,
    [](real a, real b) { return a < b || std::isnan(b) ? b : a; },
    [](whole a, whole b) { return std::max(a, b); }, true};
inline constexpr definition minimum{anything,
    [](real a, real b) { return b < a || std::isnan(b) ? b : a; },
    [](whole a, whole b) { return std::min(a, b); }, true};
inline constexpr definition atan2{floats, [](real a, real b) { return std::atan2(a, b); }};
inline constexpr definition bit_and{integers_and_bools,
    nullptr, [](whole a, whole b) { return a & b; }, true};
inline constexpr definition bit_or{integers_and_bools,
    nullptr, [](whole a, whole b) { return a | b; }, true};
inline constexpr definition bit_xor{integers_and_bools,
    nullptr, [](whole a, whole b) { return a ^ b; }, true};

inline constexpr definition equal{anything,
    [](real a, real b) { return real(a == b); },
    [](whole a, whole b) { return whole(a == b); }, true};
inline constexpr definition not_equal{anything,
    [](real a, real b) { return real(a != b); },
    [](whole a, whole b) { return whole(a != b); }, true};
inline constexpr definition less{anything,
    [](real a, real b) { return real(a < b); },
    [](whole a, whole b) { return whole(a < b); }};
inline constexpr definition less_equal{anything,
    [](real a, real b) { return real(a <= b); },
    [](whole a, whole b) { return whole(a <= b); }};
// clang-format on

#define GRAFT_ROW(name) scalar_function{name, #name},
inline constexpr std::array unary_functions{GRAFT_DETAIL_UNARY_FUNCTIONS(GRAFT_ROW)};
inline constexpr std::array binary_functions{GRAFT_DETAIL_BINARY_FUNCTIONS(GRAFT_ROW)};
inline constexpr std::array comparisons{GRAFT_DETAIL_COMPARISONS(GRAFT_ROW)};
#undef GRAFT_ROW

} // namespace formula

constexpr const scalar_function& function_of(unary f) {
  return formula::unary_functions[static_cast<std::size_t>(f)];
}
constexpr const scalar_function& function_of(binary f) {
  return formula::binary_functions[static_cast<std::size_t>(f)];
}
constexpr const scalar_function& function_of(comparison f) {
  return formula::comparisons[static_cast<std::size_t>(f)];
}

} // namespace detail

constexpr std::string_view to_string(unary function) { return detail::function_of(function).name; }
constexpr std::string_view to_string(binary function) { return detail::function_of(function).name; }
constexpr std::string_view to_string(comparison function) {
  return detail::function_of(function).name;
}

}
