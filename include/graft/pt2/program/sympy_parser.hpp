// Reads torch's size expressions. Both notations are Python: sympy's calls, as in
// `Mul(Integer(2), Symbol('s0'))`, and the infix of guards, as in `L['x'].size()[0] % 2 == 0`.
#pragma once
#include <graft/pt2/program/size_fraction.hpp>
#include <graft/support/limits.hpp>
#include <graft/support/text_cursor.hpp>

#include <functional>

namespace graft::inline v0::pt2::detail {

/// Gives what a symbol, or a path such as `L['x'].size()[0]`, stands for; or fails.
using symbol_lookup = std::function<size_expr(std::string_view)>;

/// `Arithmetic` makes its `number` `of` a size, a float or a truth value, and can `apply` a
/// function.
template <class Arithmetic> class sympy_parser : graft::detail::text_cursor {
  using term = typename Arithmetic::number;

public:
  sympy_parser(std::string_view text, const symbol_lookup& lookup)
      : text_cursor(text), lookup_(lookup) {}

  term parse() {
    if (rest().size() > limits::expression_size)
      fail("it is longer than the limit of ", limits::expression_size, " bytes");
    term result = conditional();
    if (!peek().empty())
      refuse("the end");
    return result;
  }

private:
  struct infix {
    std::string_view sign;
    int precedence;
  };
  static constexpr int negation = 3, unary_minus = 11;
  /// Longer signs come before their prefixes.
  static constexpr auto infixes = std::to_array<infix>(
      {{"or", 1}, {"and", 2}, {"<<", 8}, {">>", 8},  {"==", 4}, {"!=", 4}, {"<=", 4},
       {">=", 4}, {"<", 4},   {">", 4},  {"|", 5},   {"^", 6},  {"&", 7},  {"+", 9},
       {"-", 9},  {"**", 11}, {"*", 10}, {"//", 10}, {"/", 10}, {"%", 10}});
  static constexpr std::string_view name_characters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

  [[noreturn]] void refuse(std::string_view wanted) const {
    fail("expected ", wanted, " before \"", rest().substr(0, 20), '"');
  }
  void expect(std::string_view sign) {
    if (!accept(sign))
      refuse(sign);
  }
  std::string_view quoted() {
    const char quote = accept("\"") ? '"' : (expect("'"), '\'');
    const std::string_view text = take(rest().find(quote));
    expect({&quote, 1});
    return text;
  }

  /// Each operation counts, since it may wrap all before it.
  term apply(std::string_view name, std::span<const term> operands) {
    operands_ += operands.size();
    if (operands_ > limits::expression_operands)
      fail("it has more than the limit of ", limits::expression_operands, " operands");
    return Arithmetic::apply(name, operands);
  }

  term conditional() {
    term yes = above(0);
    if (!accept("if "))
      return yes;
    const term test = above(0);
    expect("else ");
    return apply("Where", std::array{test, yes, above(0)});
  }

  /// An expression whose operators bind tighter than `precedence`.
  term above(int precedence) {
    if (++depth_ > limits::nesting)
      fail("it nests deeper than the limit of ", limits::nesting);
    term left = accept("not ") ? apply("not", std::array{above(negation)})
                : accept("-")  ? apply("-", std::array{above(unary_minus - 1)})
                               : primary();
    for (std::optional<term> compared;;) {
      const auto* next = std::find_if(infixes.begin(), infixes.end(),
                                      [&](infix i) { return peek().starts_with(i.sign); });
      if (next == infixes.end() || next->precedence <= precedence)
        break;
      take(next->sign.size());
      const term right = above(next->precedence - (next->sign == "**" ? 1 : 0));
      const bool comparison = next->precedence == negation + 1;
      // `a < b < c` means `a < b and b < c`.
      left = comparison && compared
                 ? apply("and", std::array{left, apply(next->sign, std::array{*compared, right})})
                 : apply(next->sign, std::array{left, right});
      compared = comparison ? std::optional(right) : std::nullopt;
    }
    --depth_;
    return left;
  }

  term primary() {
    if (accept("(")) {
      term inner = conditional();
      expect(")");
      return inner;
    }
    if (starts_with("'")) { // As in Float('0.5').
      text_cursor digits(quoted());
      return number(digits);
    }
    if (rest().find_first_of("0123456789") == 0)
      return number(*this);
    if (starts_with("L["))
      return Arithmetic::of(lookup_(path()));
    const std::string_view name = take_while(name_characters);
    if (name.empty())
      refuse("a number or a name");
    if (accept("("))
      return call(name.substr(name.rfind('.') + 1));
    if (name == "True" || name == "true" || name == "False" || name == "false")
      return Arithmetic::of(name.ends_with("rue"));
    return Arithmetic::of(lookup_(name));
  }

  term number(text_cursor& digits) const {
    std::int64_t integer = 0;
    double floating = 0;
    text_cursor as_integer = digits;
    if (digits.read(floating) != std::errc())
      refuse("a number");
    const bool is_integer =
        as_integer.read(integer) == std::errc() && as_integer.rest().size() == digits.rest().size();
    return is_integer ? Arithmetic::of(size_expr(integer)) : Arithmetic::of(floating);
  }

  /// `L`, then subscripts, attributes and calls without arguments.
  std::string_view path() {
    const std::string_view start = rest();
    take(1);
    while (true) {
      if (starts_with("['") || starts_with("[\"")) {
        take(1);
        quoted();
        expect("]");
      } else if (starts_with("[")) {
        take_until("]");
        expect("]");
      } else if (starts_with(".")) {
        take_until("[( ),*+-/%");
      } else if (starts_with("()")) {
        take(2);
      } else {
        return start.substr(0, start.size() - rest().size());
      }
    }
  }

  /// Keyword arguments only repeat what the ranges say, or give a float's precision.
  term call(std::string_view name) {
    const bool symbol = name == "Symbol";
    std::vector<term> operands{symbol ? Arithmetic::of(lookup_(quoted())) : conditional()};
    if (symbol || name == "Float")
      take_until(")");
    while (accept(","))
      operands.push_back(conditional());
    expect(")");
    return symbol ? operands.front() : apply(name, operands);
  }

  const symbol_lookup& lookup_;
  std::size_t depth_ = 0, operands_ = 0;
};

template <class Arithmetic = exact_arithmetic>
typename Arithmetic::number parse_sympy(std::string_view text, const symbol_lookup& lookup) {
  try {
    return sympy_parser<Arithmetic>(text, lookup).parse();
  } catch (const error& cause) {
    constexpr std::size_t shown = 200;
    fail(cause.what(), ", in the size expression ", text.substr(0, shown));
  }
}

}
