// Reads the conditions on sizes that torch assumed while it traced.
#pragma once
#include <graft/pt2/program/sympy_parser.hpp>

namespace graft::inline v0::pt2::detail {

/// Follows any expression, by keeping it for later evaluation.
struct deferred_arithmetic {
  using number = graft::detail::deferred_size;

  static number of(const size_expr& size) { return number::of(size); }
  static number of(double floating) { return number(floating); }
  static number of(bool truth) { return number(truth ? 1.0 : 0.0); }

  static number apply(std::string_view name, std::span<const number> operands) {
    const number& first = operands.front();
    name = python_name(name);
    if (name == "Where" && operands.size() == 3) {
      const number no("and", {number("not", {first}), operands[2]});
      return {"or", {number("and", {first, operands[1]}), no}};
    }
    if (operands.size() == 1) {
      if (name == "-")
        return {"*", {of(-1.0), first}};
      if (name == "round")
        return {name, {first, of(0.0)}};
      return name == "float" ? first : number(name, {first});
    }
    number total = first;
    for (const number& next : operands.subspan(1))
      total = number(name, {total, next});
    return total;
  }

private:
  static std::string_view python_name(std::string_view name) {
    for (const std::string_view prefix : {"OpaqueUnaryFn_", "_sym_", "sym_"})
      name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    return name == "int" ? "trunc" : name == "pow" ? "**" : name == "ite" ? "Where" : name;
  }
};

/// A condition on polynomials where it is one, since proofs can use that.
inline size_condition parse_guard(std::string_view text, const symbol_lookup& lookup) {
  try {
    return parse_sympy(text, lookup).truth();
  } catch (const error&) {
    return size_condition::computed_by(parse_sympy<deferred_arithmetic>(text, lookup));
  }
}

}
