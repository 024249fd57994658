// What torch's size expressions stand for, and the functions that they are made of.
#pragma once
#include <graft/support/size_condition.hpp>

#include <cmath>
#include <span>

namespace graft::inline v0::pt2::detail {

/// A number, `top / bottom` with a positive `bottom`, or a `condition`. Floats are followed only
/// while they are exact: once a quotient is `rounded`, it can be compared or cast to int, no more.
struct size_fraction {
  size_expr top;
  size_expr bottom = 1;
  bool rounded = false;
  std::optional<size_condition> condition{};
  /// A rounded number that may still be multiplied, once, by an integer.
  bool is_factor = false;

  static size_fraction of(size_condition truth) {
    return {indicator(truth), 1, false, std::move(truth)};
  }

  static size_fraction of(double number) {
    constexpr double scale = 1 << 20;
    if (!(std::abs(number) < 1e12) || number * scale != std::floor(number * scale))
      return factor_near(number);
    std::int64_t bottom = 1;
    for (; number != std::floor(number); number *= 2)
      bottom *= 2;
    return {static_cast<std::int64_t>(number), bottom};
  }

  /// A factor such as 0.6 acts as its fraction if it is so close that each product which should be
  /// an integer rounds to that. 0.7 is not: `0.7 * 90` is below 63.
  static size_fraction factor_near(double number) {
    for (int bottom = 3; bottom <= 1000 && std::abs(number) < 1000; ++bottom)
      if (const double top = std::round(number * bottom);
          std::abs(std::fma(number, bottom, -top)) <= std::abs(top) * 0x1p-54)
        return {static_cast<std::int64_t>(top), bottom, true, std::nullopt, true};
    fail("arithmetic on sizes with the inexact factor ", number, " is not supported");
  }

  const size_fraction& exact() const {
    if (rounded)
      fail("arithmetic on a rounded quotient of sizes is not supported");
    return *this;
  }
  const size_expr& size() const {
    if (bottom != 1)
      fail("an integer is needed, not (", top, ") / (", bottom, ')');
    return top;
  }
  size_condition truth() const { return condition.value_or(size_condition::not_equal(top, 0)); }
};

namespace size_functions {

using operand = const size_fraction&;

inline size_fraction negate(operand a) { return {-a.top, a.bottom, a.rounded}; }
inline size_fraction add(operand a, operand b) {
  // torch guards against overflow with `x <= INT64_MAX - y`. Half of that is as far from any size.
  const auto with_room = [](operand x) {
    return x.exact().top == size_range::unbounded ? size_range::unbounded / 2 : x.top;
  };
  return {with_room(a) * b.bottom + with_room(b) * a.bottom, a.bottom * b.bottom};
}
inline size_fraction subtract(operand a, operand b) { return add(a, negate(b)); }
inline size_fraction multiply(operand a, operand b) {
  if (a.is_factor || b.is_factor)
    return {(a.is_factor ? b : a).exact().size() * (a.is_factor ? a : b).top, a.bottom * b.bottom,
            true};
  return {a.exact().top * b.exact().top, a.bottom * b.bottom};
}
inline size_fraction divide(operand a, operand b) {
  if (provably(b.top < 0))
    return divide(negate(a), negate(b));
  if (!provably(b.top >= 0) || b.top == 0)
    fail("the divisor ", b.top, " is not known to be positive");
  const size_expr top = a.exact().top * b.bottom;
  const size_expr bottom = a.bottom * b.exact().top;
  if (const auto quotient = exact_quotient(top, bottom))
    return {*quotient};
  const std::int64_t fixed = bottom.known().value_or(3);
  return {top, bottom, (fixed & (fixed - 1)) != 0};
}
inline size_fraction power(operand a, operand b) {
  constexpr std::int64_t highest = 62;
  const std::int64_t exponent = floor_div(b.top, b.bottom).fixed();
  if (exponent * b.bottom != b.top || exponent < -highest || exponent > highest)
    fail("this power of a size is not supported");
  size_fraction product{1};
  for (std::int64_t i = 0; i < std::abs(exponent); ++i)
    product = multiply(product, a);
  return exponent < 0 ? divide({1}, product) : product;
}

inline size_fraction same(operand a) { return a; }
inline size_fraction floor(operand a) { return {floor_div(a.top, a.bottom)}; }
inline size_fraction ceil(operand a) { return {ceil_div(a.top, a.bottom)}; }
inline size_fraction truncate(operand a) {
  return {floor_div(max_size(a.top, 0), a.bottom) - floor_div(max_size(-a.top, 0), a.bottom)};
}
/// Halves go to the even neighbor.
inline size_fraction round(operand a) {
  const size_expr raised = 2 * a.top + a.bottom;
  const auto tie_below_odd = size_condition::equal(floor_mod(raised, 4 * a.bottom), 2 * a.bottom);
  return {floor_div(raised, 2 * a.bottom) - indicator(tie_below_odd)};
}
inline size_fraction absolute(operand a) { return {max_size(a.top, -a.top), a.bottom, a.rounded}; }
inline size_fraction floor_divide(operand a, operand b) { return {floor_div(a.size(), b.size())}; }
inline size_fraction ceil_divide(operand a, operand b) { return {ceil_div(a.size(), b.size())}; }
inline size_fraction modulo(operand a, operand b) { return {floor_mod(a.size(), b.size())}; }
inline size_fraction shift_left(operand a, operand b) { return multiply(a, power({2}, b)); }
inline size_fraction shift_right(operand a, operand b) { return floor_divide(a, power({2}, b)); }
/// One operand must be fixed. Each run of ones in it picks a field of the other's bits.
inline size_fraction bit_and(operand a, operand b) {
  const size_expr& bits = b.size().is_static() ? a.size() : b.size();
  const std::int64_t mask = (b.size().is_static() ? b : a).size().fixed();
  size_expr picked;
  for (auto rest = static_cast<std::uint64_t>(mask < 0 ? ~mask : mask); rest != 0;) {
    const std::uint64_t lowest = rest & (~rest + 1);
    const std::uint64_t field = rest & ~(rest + lowest);
    picked += floor_mod(floor_div(bits, lowest), size_expr(field / lowest) + 1) * lowest;
    rest -= field;
  }
  return {mask < 0 ? bits - picked : picked};
}

inline size_fraction bit_or(operand a, operand b) {
  return {a.size() + b.size() - bit_and(a, b).top};
}
inline size_fraction bit_xor(operand a, operand b) {
  return {bit_or(a, b).top - bit_and(a, b).top};
}

inline size_fraction greatest(operand a, operand b) {
  return {max_size(a.top * b.bottom, b.top * a.bottom), a.bottom * b.bottom,
          a.rounded || b.rounded};
}
inline size_fraction least(operand a, operand b) { return negate(greatest(negate(a), negate(b))); }

template <size_condition::kind Relation, bool Mirrored = false>
size_fraction compare(operand a, operand b) {
  const size_expr left = a.top * b.bottom;
  const size_expr right = b.top * a.bottom;
  return size_fraction::of(
      size_condition{Relation, Mirrored ? right : left, Mirrored ? left : right, {}});
}
template <size_condition::kind Connective> size_fraction join(operand a, operand b) {
  size_condition junction = a.truth();
  if (junction.what != Connective)
    junction = {Connective, {}, {}, {junction}};
  junction.parts.push_back(b.truth());
  return size_fraction::of(std::move(junction));
}
inline size_fraction invert(operand a) { return size_fraction::of(!a.truth()); }
inline size_fraction choose(operand test, operand yes, operand no) {
  return add(multiply({indicator(test.truth())}, subtract(yes, no)), no);
}

/// One function under the names that sympy, torch and Python give it. A binary one folds any
/// number of operands.
struct function {
  std::array<std::string_view, 6> names;
  size_fraction (*unary)(operand) = nullptr;
  size_fraction (*binary)(operand, operand) = nullptr;
};

using enum size_condition::kind;

inline constexpr auto functions = std::to_array<function>({
    {{"Integer", "Float", "ToFloat", "Identity", "float", "sym_float"}, same},
    {{"FloorToInt", "floor"}, floor},
    {{"CeilToInt", "ceiling", "ceil"}, ceil},
    {{"TruncToInt", "TruncToFloat", "trunc", "int", "sym_int"}, truncate},
    {{"RoundToInt", "round"}, round},
    {{"Abs", "abs"}, absolute},
    {{"Not", "not", "sym_not"}, invert},
    {{"Add", "+"}, nullptr, add},
    {{"-"}, negate, subtract},
    {{"Mul", "*"}, nullptr, multiply},
    {{"IntTrueDiv", "FloatTrueDiv", "Rational", "/"}, nullptr, divide},
    {{"FloorDiv", "CleanDiv", "//"}, nullptr, floor_divide},
    {{"CeilDiv"}, nullptr, ceil_divide},
    {{"Mod", "PythonMod", "%"}, nullptr, modulo},
    {{"Pow", "PowByNatural", "FloatPow", "pow", "**"}, nullptr, power},
    {{"LShift", "<<"}, nullptr, shift_left},
    {{"RShift", ">>"}, nullptr, shift_right},
    {{"BitwiseFn_bitwise_and", "&"}, nullptr, bit_and},
    {{"BitwiseFn_bitwise_or", "|"}, nullptr, bit_or},
    {{"BitwiseFn_bitwise_xor", "^"}, nullptr, bit_xor},
    {{"Max", "max", "sym_max"}, nullptr, greatest},
    {{"Min", "min", "sym_min"}, nullptr, least},
    {{"Equality", "Eq", "=="}, nullptr, compare<equal>},
    {{"Unequality", "Ne", "!="}, nullptr, compare<not_equal>},
    {{"StrictLessThan", "Lt", "<"}, nullptr, compare<less>},
    {{"LessThan", "Le", "<="}, nullptr, compare<less_equal>},
    {{"StrictGreaterThan", "Gt", ">"}, nullptr, compare<less, true>},
    {{"GreaterThan", "Ge", ">="}, nullptr, compare<less_equal, true>},
    {{"And", "and"}, nullptr, join<all>},
    {{"Or", "or"}, nullptr, join<any>},
});

inline size_fraction apply(std::string_view name, std::span<const size_fraction> operands) {
  if ((name == "Where" || name == "sym_ite") && operands.size() == 3)
    return choose(operands[0], operands[1], operands[2]);
  if (name == "ModularIndexing" && operands.size() == 3)
    return modulo(floor_divide(operands[0], operands[1]), operands[2]);
  for (const auto& [names, unary, binary] : functions) {
    if (name.empty() || std::find(names.begin(), names.end(), name) == names.end())
      continue;
    if (operands.size() == 1 && unary != nullptr)
      return unary(operands[0]);
    if (operands.size() < 2 || binary == nullptr)
      break;
    size_fraction total = operands[0];
    for (const size_fraction& next : operands.subspan(1))
      total = binary(total, next);
    return total;
  }
  fail("the function ", name, " of ", operands.size(), " sizes is not supported");
}

}
/// Follows an expression in polynomials, and fails where those would not be exact.
struct exact_arithmetic {
  using number = size_fraction;

  static number of(const size_expr& size) { return {size}; }
  static number of(double floating) { return size_fraction::of(floating); }
  static number of(bool truth) {
    return size_fraction::of(truth ? size_condition::all({}) : size_condition::any({}));
  }
  static number apply(std::string_view name, std::span<const number> operands) {
    return size_functions::apply(name, operands);
  }
};

}
