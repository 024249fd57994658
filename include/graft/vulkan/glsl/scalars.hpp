// How GLSL holds an element of each dtype, and how it converts between them.
#pragma once
#include <graft/ir/detail/lexical.hpp>
#include <graft/support/dtype.hpp>
#include <graft/support/error.hpp>

#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan::detail::glsl {

/// Narrow dtypes are computed in 32 bits, and a `uint32` as an `int64`.
enum class scalar : std::uint8_t { real, precise_real, integer, long_integer, truth };

constexpr scalar scalar_of(dtype element) {
  if (is_floating(element))
    return element == dtype::float64 ? scalar::precise_real : scalar::real;
  if (element == dtype::int64 || element == dtype::uint32)
    return scalar::long_integer;
  return element == dtype::boolean ? scalar::truth : scalar::integer;
}

constexpr std::string_view type_name(dtype element) {
  constexpr std::array names{"float", "double", "int", "uvec2", "bool"};
  return names[static_cast<std::size_t>(scalar_of(element))];
}

/// Four elements.
constexpr std::string_view quad_name(dtype element) {
  constexpr std::array names{"vec4", "dvec4", "ivec4", "uvec2[4]", "bvec4"};
  return names[static_cast<std::size_t>(scalar_of(element))];
}

using graft::detail::is_digit;

constexpr bool is_in_name(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Whether it is a name or a number, which needs no parentheses next to any operator.
constexpr bool is_atom(std::string_view expression) {
  for (std::size_t i = 0; i < expression.size(); ++i) {
    const char c = expression[i];
    const bool in_exponent = c == '+' && is_digit(expression[0]) && expression[i - 1] == 'e';
    if (!is_in_name(c) && c != '.' && !in_exponent)
      return false;
  }
  return true;
}

/// Puts `parts` in the place of `$0`, `$1` and so on.
inline std::string fill_in(std::string_view pattern, const std::vector<std::string>& parts) {
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      text += pattern[i];
      continue;
    }
    const std::string_view mark = pattern.substr(i++, 2);
    if (!is_digit(mark.back()) || std::size_t(mark.back() - '0') >= parts.size())
      fail("the GLSL \"", pattern, "\" has nothing to put for ", mark);
    text += parts[mark.back() - '0'];
  }
  return text;
}

inline std::string integer_literal(dtype element, std::int64_t number) {
  if (element == dtype::boolean)
    return message(number != 0);
  if (scalar_of(element) == scalar::long_integer)
    return message("uvec2(", std::uint32_t(number), "u, ", std::uint32_t(number >> 32), "u)");
  return number < 0 ? message('(', number, ')') : message(number);
}

/// For an integer dtype the number is cut to its range.
inline std::string literal(dtype element, double number) {
  if (!is_floating(element)) {
    const std::int64_t low = lowest_integer(element);
    const std::int64_t high = highest_integer(element);
    return integer_literal(element, number <= double(low)   ? low
                                    : number < double(high) ? std::int64_t(number)
                                                            : high);
  }
  const bool precise = element == dtype::float64;
  const auto single = static_cast<float>(number);
  if (!std::isfinite(precise ? number : single))
    return message(type_name(element), '(', number < 0 ? "-" : "",
                   std::isnan(number) ? "not_a_number()" : "infinity()", ')');
  std::string text = precise ? message(number) : message(single);
  text += text.find_first_of(".e") == std::string::npos ? ".0" : "";
  text += precise ? "lf" : "";
  return std::signbit(number) ? message('(', text, ')') : text;
}

/// Rounds or wraps what was computed in a wider type.
inline std::string narrowed(dtype element, const std::string& x) {
  if (element == dtype::float16 || element == dtype::bfloat16)
    return message("round_", element, '(', x, ')');
  if (element == dtype::uint32)
    return message("uvec2((", x, ").x, 0u)");
  if (!is_integer(element) || size_of(element) >= 4)
    return x;
  const std::size_t bits = 8 * size_of(element);
  return is_signed(element) ? message("bitfieldExtract(", x, ", 0, ", bits, ')')
                            : message("((", x, ") & ", (1 << bits) - 1, ')');
}

/// As PyTorch's `to`, but not yet narrowed.
inline std::string converted(dtype from, dtype to, const std::string& x) {
  // clang-format off
  constexpr std::array<std::array<std::string_view, 5>, 5> patterns{{
      {"$0", "double($0)", "int($0)", "truncate_to_long($0)", "($0 != 0.0 || is_nan($0))"},
      {"float($0)", "$0", "int($0)", "truncate_to_long($0)", "($0 != 0.0 || is_nan($0))"},
      {"float($0)", "double($0)", "$0", "to_long($0)", "($0 != 0)"},
      {"long_to_float($0)", "long_to_double($0)", "int($0.x)", "$0", "($0 != uvec2(0))"},
      {"float($0)", "double($0)", "int($0)", "uvec2($0, 0u)", "$0"},
  }};
  // clang-format on
  return fill_in(patterns[std::size_t(scalar_of(from))][std::size_t(scalar_of(to))], {x});
}

/// The bits of an element as memory holds them: a `uint`, or for eight bytes a `uvec2`.
inline std::string to_bits(dtype element, const std::string& x) {
  switch (element) {
  case dtype::float16:
    return message("packHalf2x16(vec2(", x, ", 0.0))");
  case dtype::bfloat16:
    return message("(floatBitsToUint(", x, ") >> 16)");
  case dtype::float32:
    return message("floatBitsToUint(", x, ')');
  case dtype::float64:
    return message("unpackDouble2x32(", x, ')');
  case dtype::int64:
    return x;
  case dtype::int8:
  case dtype::int16:
    return message("uint(", x, " & ", (1 << 8 * size_of(element)) - 1, ')');
  default:
    return message("uint(", x, ')');
  }
}

inline std::string from_bits(dtype element, const std::string& bits) {
  switch (element) {
  case dtype::float16:
    return message("unpackHalf2x16(", bits, ").x");
  case dtype::bfloat16:
    return message("uintBitsToFloat(", bits, " << 16)");
  case dtype::float32:
    return message("uintBitsToFloat(", bits, ')');
  case dtype::float64:
    return message("packDouble2x32(", bits, ')');
  case dtype::int64:
    return bits;
  case dtype::uint32:
    return message("uvec2(", bits, ", 0u)");
  case dtype::boolean:
    return message(bits, " != 0u");
  case dtype::int8:
  case dtype::int16:
    return narrowed(element, message("int(", bits, ')'));
  default:
    return message("int(", bits, ')');
  }
}

}
