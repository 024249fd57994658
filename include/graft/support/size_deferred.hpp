// Size expressions that no polynomial can follow, such as `n ** 0.5 > 2`. Nothing is proved about
// them: they are kept as they were written, and computed once the sizes are known.
#pragma once
#include <graft/support/from_chars.hpp>
#include <graft/support/size_expr.hpp>

#include <charconv>
#include <cmath>
#include <functional>

namespace graft::inline v0::detail {

/// One of Python's operators, or a function of its module `math`.
struct python_function {
  std::string_view name;
  std::size_t operands;
  /// A function of one operand ignores the second. NaN stands for an exception.
  double (*compute)(double, double);

  bool is_infix() const {
    return operands == 2 && (name[0] < 'a' || name == "|" || is_connective());
  }
  bool is_connective() const { return name == "and" || name == "or"; }
};

namespace python {

inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// Python's integers have no limit. Doubles stand for them, and have all their digits below 2^53.
inline bool has_all_digits(double x) { return std::abs(x) < 0x1p53; }

inline double quotient(double a, double b) { return b == 0 ? no_value : a / b; }

inline double remainder(double a, double b) {
  const double rest = has_all_digits(a) ? std::fmod(a, b) : no_value;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

template <class Bitwise> double bitwise(double a, double b) {
  if (!has_all_digits(a) || !has_all_digits(b))
    return no_value;
  return static_cast<double>(Bitwise()(static_cast<std::int64_t>(a), static_cast<std::int64_t>(b)));
}

template <class Relation> double compare(double a, double b) { return Relation()(a, b) ? 1 : 0; }

/// Python rounds the exact decimal expansion, which a product with a power of ten would not keep.
inline double round_to_decimals(double x, double decimals) {
  constexpr double most_decimals = 40;
  if (decimals < 0)
    return std::nearbyint(x / std::pow(10, -decimals)) * std::pow(10, -decimals);
  if (!has_all_digits(x) || decimals > most_decimals)
    return x;
  std::array<char, 64> text{};
  const auto printed = std::to_chars(text.data(), text.data() + text.size(), x,
                                     std::chars_format::fixed, static_cast<int>(decimals));
  detail::from_chars(text.data(), printed.ptr, x);
  return x;
}

/// Longer signs come before their prefixes.
inline constexpr auto functions = std::to_array<python_function>({
    {"+", 2, [](double a, double b) { return a + b; }},
    {"-", 2, [](double a, double b) { return a - b; }},
    {"**", 2, [](double a, double b) { return std::pow(a, b); }},
    {"*", 2, [](double a, double b) { return a * b; }},
    {"//", 2, [](double a, double b) { return std::round(quotient(a - remainder(a, b), b)); }},
    {"/", 2, quotient},
    {"%", 2, remainder},
    {"<<", 2, [](double a, double b) { return a * std::exp2(b); }},
    {">>", 2, [](double a, double b) { return std::floor(a / std::exp2(b)); }},
    {"&", 2, bitwise<std::bit_and<>>},
    {"|", 2, bitwise<std::bit_or<>>},
    {"^", 2, bitwise<std::bit_xor<>>},
    {"==", 2, compare<std::equal_to<>>},
    {"!=", 2, compare<std::not_equal_to<>>},
    {"<=", 2, compare<std::less_equal<>>},
    {">=", 2, compare<std::greater_equal<>>},
    {"<", 2, compare<std::less<>>},
    {">", 2, compare<std::greater<>>},
    {"and", 2, [](double, double b) { return b; }},
    {"or", 2, [](double, double b) { return b; }},
    {"min", 2, [](double a, double b) { return std::min(a, b); }},
    {"max", 2, [](double a, double b) { return std::max(a, b); }},
    {"round", 2, round_to_decimals},
    {"not", 1, [](double x, double) { return x == 0 ? 1.0 : 0.0; }},
    {"abs", 1, [](double x, double) { return std::abs(x); }},
    {"floor", 1, [](double x, double) { return std::floor(x); }},
    {"ceil", 1, [](double x, double) { return std::ceil(x); }},
    {"trunc", 1, [](double x, double) { return std::trunc(x); }},
    {"sqrt", 1, [](double x, double) { return std::sqrt(x); }},
    {"exp", 1, [](double x, double) { return std::exp(x); }},
    {"log", 1, [](double x, double) { return x > 0 ? std::log(x) : no_value; }},
    {"log2", 1, [](double x, double) { return x > 0 ? std::log2(x) : no_value; }},
    {"sin", 1, [](double x, double) { return std::sin(x); }},
    {"cos", 1, [](double x, double) { return std::cos(x); }},
    {"tan", 1, [](double x, double) { return std::tan(x); }},
    {"asin", 1, [](double x, double) { return std::asin(x); }},
    {"acos", 1, [](double x, double) { return std::acos(x); }},
    {"atan", 1, [](double x, double) { return std::atan(x); }},
    {"sinh", 1, [](double x, double) { return std::sinh(x); }},
    {"cosh", 1, [](double x, double) { return std::cosh(x); }},
    {"tanh", 1, [](double x, double) { return std::tanh(x); }},
});

} // namespace python

/// A number, a symbol, or a function of other such expressions. True is 1 and false is 0.
class deferred_size {
public:
  explicit deferred_size(double number) : number_(number) {}

  deferred_size(std::string_view name, std::vector<deferred_size> operands)
      : operands_(std::move(operands)) {
    for (const python_function& known : python::functions)
      if (known.name == name && known.operands == operands_.size())
        function_ = &known;
    if (function_ == nullptr)
      fail("the function ", name, " of ", operands_.size(), " sizes is not supported");
    for (const deferred_size& operand : operands_)
      depth_ = std::max(depth_, operand.depth_ + 1);
    // Its text, within a guard's, must still be readable.
    if (depth_ > limits::nesting / 2)
      fail("a guard nests deeper than the limit of ", limits::nesting / 2);
  }

  static deferred_size of(const size_expr& size) { return fold_size(size, builder{}); }

  /// With each symbol replaced by the size that `replacement` gives for it.
  deferred_size with(const std::function<size_expr(const size_expr&)>& replacement) const {
    if (function_ == nullptr)
      return symbol_.is_static() ? *this : of(replacement(symbol_));
    deferred_size changed = *this;
    for (deferred_size& operand : changed.operands_)
      operand = operand.with(replacement);
    return changed;
  }

  /// NaN if it needs a symbol's value, or if Python would raise an exception.
  double value() const {
    if (function_ == nullptr)
      return symbol_.is_static() ? number_ : python::no_value;
    const double a = operands_.front().value();
    if (std::isnan(a) || (function_->is_connective() && (a == 0) == (function_->name == "and")))
      return a;
    const double b = operands_.size() == 1 ? 0 : operands_.back().value();
    return std::isnan(b) ? b : function_->compute(a, b);
  }

  /// In Python's notation, with parentheses instead of precedence.
  std::string text(symbol_ranges ranges) const {
    if (function_ == nullptr)
      return symbol_.is_static() ? message(number_) : to_string(symbol_, ranges);
    const deferred_size& a = operands_.front();
    const deferred_size& b = operands_.back();
    if (function_->is_infix())
      return message(a.operand_text(ranges), ' ', function_->name, ' ', b.operand_text(ranges));
    return message(function_->name, '(', a.text(ranges),
                   operands_.size() == 1 ? "" : ", " + b.text(ranges), ')');
  }

private:
  struct builder {
    using operand = const deferred_size&;
    static deferred_size number(std::int64_t n) { return deferred_size(static_cast<double>(n)); }
    static deferred_size add(operand a, operand b) { return {"+", {a, b}}; }
    static deferred_size multiply(operand a, operand b) { return {"*", {a, b}}; }
    static deferred_size apply(size_atom::kind what, operand a, operand b) {
      constexpr std::array names{"//", "%", "min", "max"};
      return {names[static_cast<std::size_t>(what) - 1], {a, b}};
    }
    static deferred_size symbol(const size_atom& atom) {
      deferred_size leaf(0.0);
      leaf.symbol_ = size_of_atom(atom);
      return leaf;
    }
  };

  std::string operand_text(symbol_ranges ranges) const {
    const bool is_bare =
        function_ == nullptr ? number_ >= 0 : !function_->is_infix() && function_->name != "not";
    return is_bare ? text(ranges) : message('(', text(ranges), ')');
  }

  const python_function* function_ = nullptr;
  std::vector<deferred_size> operands_;
  size_expr symbol_;
  double number_ = 0;
  std::size_t depth_ = 1;
};

}
