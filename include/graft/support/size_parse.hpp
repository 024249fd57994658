// Reads sizes and conditions on them, in Python's notation.
#pragma once
#include <functional>
#include <graft/support/size_condition.hpp>
#include <graft/support/text_cursor.hpp>
#include <tuple>
#include <variant>

namespace graft::inline v0 {

/// Gives the size that a name stands for, or fails. A name written with its range, as in
/// `n[1..64]`, is not looked up.
using size_lookup = std::function<size_expr(std::string_view name)>;

namespace detail {

class size_parser : text_cursor {
public:
  size_parser(std::string_view text, const size_lookup& lookup)
      : text_cursor(text), text_(text), lookup_(lookup) {
    if (text.size() > limits::expression_size)
      fail("a size is longer than the limit of ", limits::expression_size, " bytes");
  }

  size_expr size() { return as_size(sum()); }
  size_condition condition() { return as_condition(disjunction()); }

  size_range range() {
    size_range range{-size_range::unbounded, size_range::unbounded};
    range.low = integer().value_or(range.low);
    expect("..");
    range.high = integer().value_or(range.high);
    return range;
  }

  /// What `rule` reads, which must be the whole text.
  template <class Result> Result parse(Result (size_parser::*rule)()) {
    Result result = (this->*rule)();
    if (!peek().empty())
      refuse("the end");
    return result;
  }

private:
  /// Parentheses may hold either.
  using parsed = std::variant<size_expr, size_condition>;
  static constexpr std::int64_t highest_power = 16;

  /// `wanted` is a literal.
  [[noreturn]] void refuse(std::string_view wanted) const {
    constexpr std::size_t shown = 200;
    throw syntax_error(message("cannot read the size expression \"", text_.substr(0, shown),
                               "\": expected ", wanted, " at column ",
                               text_.size() - rest().size() + 1),
                       rest(), wanted);
  }

  static size_expr as_size(const parsed& item) {
    const auto* size = std::get_if<size_expr>(&item);
    return size ? *size : indicator(std::get<size_condition>(item));
  }
  static size_condition as_condition(const parsed& item) {
    const auto* size = std::get_if<size_expr>(&item);
    return size ? size_condition::not_equal(*size, 0) : std::get<size_condition>(item);
  }

  void expect(std::string_view sign) {
    if (!accept(sign))
      refuse(sign);
  }

  std::string_view next_word() { return text_cursor(peek()).take_while(symbol_characters); }
  bool accept_word(std::string_view word) { return next_word() == word && accept(word); }

  std::optional<std::int64_t> integer() {
    peek();
    std::int64_t number = 0;
    const std::errc problem = read(number);
    if (problem == std::errc::result_out_of_range)
      refuse("a number of at most 64 bits");
    return problem == std::errc() ? std::optional(number) : std::nullopt;
  }

  void descend() {
    if (++depth_ > limits::nesting)
      fail("a size nests deeper than the limit of ", limits::nesting);
  }

  parsed nested(parsed (size_parser::*rule)()) {
    descend();
    parsed item = (this->*rule)();
    --depth_;
    return item;
  }

  parsed join(std::string_view word, size_condition::kind what, parsed (size_parser::*rule)()) {
    parsed first = (this->*rule)();
    if (next_word() != word)
      return first;
    size_condition junction{what, {}, {}, {as_condition(first)}};
    while (accept_word(word))
      junction.parts.push_back(as_condition((this->*rule)()));
    return junction;
  }
  parsed disjunction() { return join("or", size_condition::kind::any, &size_parser::conjunction); }
  parsed conjunction() { return join("and", size_condition::kind::all, &size_parser::negation); }

  parsed negation() {
    if (accept_word("not"))
      return !as_condition(nested(&size_parser::negation));
    return comparison();
  }

  std::optional<size_condition> compare_with(const parsed& left) {
    using enum size_condition::kind;
    struct relation {
      std::string_view sign;
      size_condition::kind what;
      bool mirrored;
    };
    for (const auto& [sign, what, mirrored] :
         {relation{"==", equal, false}, relation{"!=", not_equal, false},
          relation{"<=", less_equal, false}, relation{">=", less_equal, true},
          relation{"<", less, false}, relation{">", less, true}})
      if (accept(sign)) {
        const size_expr a = as_size(left);
        last_compared_ = size();
        return size_condition{
            what, mirrored ? last_compared_ : a, mirrored ? a : last_compared_, {}};
      }
    return std::nullopt;
  }

  /// `a < b < c` means `a < b and b < c`.
  parsed comparison() {
    parsed left = sum();
    std::vector<size_condition> chain;
    while (auto link = compare_with(left)) {
      chain.push_back(std::move(*link));
      left = last_compared_;
    }
    if (chain.empty())
      return left;
    return chain.size() == 1 ? chain.front() : size_condition::all(chain);
  }

  parsed sum() {
    parsed total = product();
    for (bool plus = false; (plus = accept("+")) || accept("-");) {
      const size_expr next = as_size(product());
      total = plus ? as_size(total) + next : as_size(total) - next;
    }
    return total;
  }

  parsed product() {
    parsed total = signed_power();
    while (true) {
      if (accept("*"))
        total = as_size(total) * as_size(signed_power());
      else if (accept("//"))
        total = floor_div(as_size(total), as_size(signed_power()));
      else if (accept("%"))
        total = floor_mod(as_size(total), as_size(signed_power()));
      else
        return total;
    }
  }

  parsed signed_power() {
    if (accept("-9223372036854775808")) // It has no positive twin.
      return size_expr(int64_min);
    if (accept("-"))
      return -as_size(nested(&size_parser::signed_power));
    parsed base = primary();
    if (!accept("**"))
      return base;
    const std::int64_t exponent = as_size(primary()).known().value_or(-1);
    if (exponent < 0 || exponent > highest_power)
      refuse("a small integer exponent");
    size_expr power = 1;
    for (std::int64_t i = 0; i < exponent; ++i)
      power *= as_size(base);
    return power;
  }

  parsed primary() {
    if (const auto number = integer())
      return size_expr(*number);
    if (accept("(")) {
      parsed inner = nested(&size_parser::disjunction);
      expect(")");
      return inner;
    }
    const std::string_view name = next_word();
    if (name.empty())
      refuse("a number or a name");
    accept(name);
    if (name == "True" || name == "False")
      return name == "True" ? size_condition::all({}) : size_condition::any({});
    if (name == "min" || name == "max")
      return extremum_of_arguments(name == "min" ? size_atom::kind::min : size_atom::kind::max);
    if (name == "bool" && accept("(")) {
      deferred_size expression = deferred();
      expect(")");
      return size_condition::computed_by(std::move(expression));
    }
    return symbol(name);
  }

  size_expr symbol(std::string_view name) {
    if (accept("[")) {
      const size_range bounds = range();
      expect("]");
      return size_expr::symbol(std::string(name), bounds);
    }
    if (!lookup_)
      refuse("the symbol's range");
    return lookup_(name);
  }

  /// Within `bool(...)`, as `deferred_size` writes it: one operand, or two around a sign.
  deferred_size deferred() {
    descend();
    deferred_size expression = deferred_operand();
    for (const python_function& function : python::functions)
      if (function.is_infix() && accept(function.name)) {
        expression = deferred_size(function.name, {expression, deferred_operand()});
        break;
      }
    --depth_;
    return expression;
  }

  deferred_size deferred_operand() {
    const std::string_view name = next_word();
    if (rest().find_first_of("-0123456789") == 0)
      return deferred_size(finite_number());
    accept(name);
    if (!accept("(")) {
      if (name.empty())
        refuse("a number or a name");
      return deferred_size::of(symbol(name));
    }
    std::vector<deferred_size> operands{deferred()};
    if (!name.empty() && accept(","))
      operands.push_back(deferred());
    expect(")");
    return name.empty() ? operands.front() : deferred_size(name, std::move(operands));
  }

  double finite_number() {
    double number = 0;
    if (text_cursor(rest()).read(number) != std::errc() || !std::isfinite(number))
      refuse("a number");
    std::ignore = read(number);
    return number;
  }

  size_expr extremum_of_arguments(size_atom::kind what) {
    expect("(");
    size_expr best = as_size(nested(&size_parser::sum));
    while (accept(","))
      best = extremum(what, best, as_size(nested(&size_parser::sum)));
    expect(")");
    return best;
  }

  std::string_view text_;
  const size_lookup& lookup_;
  size_expr last_compared_;
  std::size_t depth_ = 0;
};

/// Reads "1..64". An end that is left out is unbounded.
inline size_range parse_range(std::string_view text) {
  return size_parser(text, {}).parse(&size_parser::range);
}

} // namespace detail

/// Reads numbers, names, `+ - * // % **`, `min`, `max` and parentheses. Throws an `error` for any
/// other text, for one that is past a limit, and for a name that has neither a range nor a
/// `lookup`.
inline size_expr parse_size(std::string_view text, const size_lookup& lookup = {}) {
  return detail::size_parser(text, lookup).parse(&detail::size_parser::size);
}

/// Reads comparisons of sizes, joined by `and`, `or` and `not`, and `bool(...)` around an
/// expression that can only be evaluated. Throws as `parse_size` does.
inline size_condition parse_condition(std::string_view text, const size_lookup& lookup = {}) {
  return detail::size_parser(text, lookup).parse(&detail::size_parser::condition);
}

}
