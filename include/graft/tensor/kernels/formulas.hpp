// The elementwise functions: their names, and what they make of one element.
#pragma once
#include <graft/support/checked.hpp>
#include <graft/support/dtype.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <variant>

namespace graft::inline v0::tensor {

/// The functions of one element. `abs`, `neg` and `sign` take integers and floats, `logical_not`
/// takes booleans, and the others take floats. `round` takes ties to the even number, and
/// `gelu_tanh` is GELU's approximation by tanh.
enum class unary : std::uint8_t {
  abs,
  neg,
  sign,
  floor,
  ceil,
  round,
  trunc,
  sqrt,
  rsqrt,
  exp,
  expm1,
  log,
  log1p,
  sin,
  cos,
  tanh,
  erf,
  sigmoid,
  silu,
  gelu,
  gelu_tanh,
  hardswish,
  logical_not,
};

/// The functions of two elements of one dtype. `div` and `atan2` take only floats, and the bitwise
/// ones only integers and booleans. Of the rest, `add`, `mul`, `maximum` and `minimum` also take
/// booleans. Integers wrap. `remainder` has the sign of the divisor, and `fmod` that of the
/// dividend. `maximum` and `minimum` pass NaN on.
enum class binary : std::uint8_t {
  add,
  sub,
  mul,
  div,
  floor_divide,
  remainder,
  fmod,
  pow,
  maximum,
  minimum,
  atan2,
  bit_and,
  bit_or,
  bit_xor,
};

/// The comparisons, which take any one dtype. For "greater", swap the operands.
enum class comparison : std::uint8_t { equal, not_equal, less, less_equal };

namespace detail {

/// The kinds of element that a function takes.
enum class takes : std::uint8_t { floats, numbers, integers_and_bools, bools, anything };

constexpr bool admits(takes kinds, dtype element) {
  const bool is_bool = element == dtype::boolean;
  const std::array answers{is_floating(element), !is_bool, !is_floating(element), is_bool, true};
  return answers[static_cast<std::size_t>(kinds)];
}

/// A function of one operand ignores the second.
struct scalar_function {
  std::variant<unary, binary, comparison> key;
  std::string_view name;
  takes kinds = takes::floats;
  double (*real)(double, double) = nullptr;
  std::int64_t (*integer)(std::int64_t, std::int64_t) = nullptr;
  bool commutative = false;
};

namespace formula {

using real = double;
using whole = std::int64_t;
using wrapping = std::uint64_t;

inline whole negated(whole x, whole) { return whole(0 - wrapping(x)); }
inline whole sum(whole a, whole b) { return whole(wrapping(a) + wrapping(b)); }
inline whole times(whole a, whole b) { return whole(wrapping(a) * wrapping(b)); }
inline real logistic(real x, real) { return 1 / (1 + std::exp(-x)); }
inline real gelu(real x, real) { return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2; }

inline real gelu_tanh(real x, real) {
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

inline whole integer_ratio(whole a, whole b) {
  return b == -1 ? negated(a, 0) : floor_quotient(a, b);
}
inline whole integer_fmod(whole a, whole b) { return floor_remainder(a, b) == 0 ? 0 : a % b; }

inline whole integer_power(whole base, whole exponent) {
  if (exponent < 0 && base != 1 && base != -1)
    return 0;
  whole power = 1;
  for (auto bits = wrapping(exponent); bits != 0; bits /= 2, base = times(base, base))
    power = bits % 2 == 1 ? times(power, base) : power;
  return power;
}

using enum takes;

// clang-format off
inline constexpr auto unary_functions = std::to_array<scalar_function>({
    {unary::abs, "abs", numbers,
     [](real x, real) { return std::abs(x); },
     [](whole x, whole) { return x < 0 ? negated(x, 0) : x; }},
    {unary::neg, "neg", numbers, [](real x, real) { return -x; }, negated},
    {unary::sign, "sign", numbers,
     [](real x, real) { return real((x > 0) - (x < 0)); },
     [](whole x, whole) { return whole((x > 0) - (x < 0)); }},
    {unary::floor, "floor", floats, [](real x, real) { return std::floor(x); }},
    {unary::ceil, "ceil", floats, [](real x, real) { return std::ceil(x); }},
    {unary::round, "round", floats, [](real x, real) { return std::nearbyint(x); }},
    {unary::trunc, "trunc", floats, [](real x, real) { return std::trunc(x); }},
    {unary::sqrt, "sqrt", floats, [](real x, real) { return std::sqrt(x); }},
    {unary::rsqrt, "rsqrt", floats, [](real x, real) { return 1 / std::sqrt(x); }},
    {unary::exp, "exp", floats, [](real x, real) { return std::exp(x); }},
    {unary::expm1, "expm1", floats, [](real x, real) { return std::expm1(x); }},
    {unary::log, "log", floats, [](real x, real) { return std::log(x); }},
    {unary::log1p, "log1p", floats, [](real x, real) { return std::log1p(x); }},
    {unary::sin, "sin", floats, [](real x, real) { return std::sin(x); }},
    {unary::cos, "cos", floats, [](real x, real) { return std::cos(x); }},
    {unary::tanh, "tanh", floats, [](real x, real) { return std::tanh(x); }},
    {unary::erf, "erf", floats, [](real x, real) { return std::erf(x); }},
    {unary::sigmoid, "sigmoid", floats, logistic},
    {unary::silu, "silu", floats, [](real x, real) { return x * logistic(x, 0); }},
    {unary::gelu, "gelu", floats, gelu},
    {unary::gelu_tanh, "gelu_tanh", floats, gelu_tanh},
    {unary::hardswish, "hardswish", floats,
     [](real x, real) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }},
    {unary::logical_not, "logical_not", bools, nullptr, [](whole x, whole) { return 1 - x; }},
});

inline constexpr auto binary_functions = std::to_array<scalar_function>({
    {binary::add, "add", anything, [](real a, real b) { return a + b; }, sum, true},
    {binary::sub, "sub", numbers,
     [](real a, real b) { return a - b; },
     [](whole a, whole b) { return sum(a, negated(b, 0)); }},
    {binary::mul, "mul", anything, [](real a, real b) { return a * b; }, times, true},
    {binary::div, "div", floats, [](real a, real b) { return a / b; }},
    {binary::floor_divide, "floor_divide", numbers, floor_ratio, integer_ratio},
    {binary::remainder, "remainder", numbers, floor_rest, floor_remainder},
    {binary::fmod, "fmod", numbers, [](real a, real b) { return std::fmod(a, b); }, integer_fmod},
    {binary::pow, "pow", numbers, [](real a, real b) { return std::pow(a, b); }, integer_power},
    {binary::maximum, "maximum", anything,
     [](real a, real b) { return a < b || std::isnan(b) ? b : a; },
     [](whole a, whole b) { return std::max(a, b); }, true},
    {binary::minimum, "minimum", anything,
     [](real a, real b) { return b < a || std::isnan(b) ? b : a; },
     [](whole a, whole b) { return std::min(a, b); }, true},
    {binary::atan2, "atan2", floats, [](real a, real b) { return std::atan2(a, b); }},
    {binary::bit_and, "bit_and", integers_and_bools,
     nullptr, [](whole a, whole b) { return a & b; }, true},
    {binary::bit_or, "bit_or", integers_and_bools,
     nullptr, [](whole a, whole b) { return a | b; }, true},
    {binary::bit_xor, "bit_xor", integers_and_bools,
     nullptr, [](whole a, whole b) { return a ^ b; }, true},
});

inline constexpr auto comparisons = std::to_array<scalar_function>({
    {comparison::equal, "equal", anything,
     [](real a, real b) { return real(a == b); },
     [](whole a, whole b) { return whole(a == b); }, true},
    {comparison::not_equal, "not_equal", anything,
     [](real a, real b) { return real(a != b); },
     [](whole a, whole b) { return whole(a != b); }, true},
    {comparison::less, "less", anything,
     [](real a, real b) { return real(a < b); },
     [](whole a, whole b) { return whole(a < b); }},
    {comparison::less_equal, "less_equal", anything,
     [](real a, real b) { return real(a <= b); },
     [](whole a, whole b) { return whole(a <= b); }},
});
// clang-format on

template <class Kind> constexpr bool follows_enum(std::span<const scalar_function> table) {
  for (std::size_t i = 0; i < table.size(); ++i)
    if (std::get<Kind>(table[i].key) != static_cast<Kind>(i))
      return false;
  return true;
}

static_assert(follows_enum<unary>(unary_functions) && follows_enum<binary>(binary_functions) &&
                  follows_enum<comparison>(comparisons),
              "graft: each function needs a row, in the order of its enum");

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

/// The name of the function's operator, such as "log1p".
constexpr std::string_view to_string(unary function) { return detail::function_of(function).name; }
constexpr std::string_view to_string(binary function) { return detail::function_of(function).name; }
constexpr std::string_view to_string(comparison function) {
  return detail::function_of(function).name;
}

}
