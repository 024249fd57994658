// Symbolic sizes: division, extrema, proofs over the symbols' ranges, and a walk for backends.
#pragma once
#include <graft/support/size_polynomial.hpp>
#include <numeric>

namespace graft::inline v0 {

namespace detail {

/// The atom of a term of degree one.
inline const size_atom* linear_atom(const size_term& term) {
  return term.factors.size() == 1 ? term.factors.front().get() : nullptr;
}

inline bool divides_by_positive_number(const size_atom& atom) {
  return atom.what == size_atom::kind::floor_div && atom.right.known().value_or(0) > 0;
}

/// Intervals forget that `n` and `n // 2` move together, so where they do not suffice, the proof
/// opens up to `depth` atoms.
inline bool never_negative(const size_expr& size, int depth = 4) {
  using enum size_atom::kind;
  const size_range range = size.range();
  if (range.low >= 0 || range.high < 0 || depth == 0)
    return range.low >= 0;
  for (const size_term& term : size.terms()) {
    const size_atom* atom = linear_atom(term);
    if (!atom || atom->what == symbol || atom->what == mod)
      continue;
    const std::int64_t factor = term.coefficient;
    const size_expr rest = size - size_expr(0, {term});
    if (atom->what != floor_div) {
      const bool left = never_negative(rest + factor * atom->left, depth - 1);
      const bool right = never_negative(rest + factor * atom->right, depth - 1);
      return (atom->what == max) == (factor > 0) ? left || right : left && right;
    }
    if (divides_by_positive_number(*atom)) {
      // d * (a // d) lies between a - (d - 1) and a; and an integer above -1 is not negative.
      const size_expr slack = atom->right - 1;
      const size_expr least = factor * (factor > 0 ? atom->left - slack : atom->left);
      return never_negative(rest * atom->right + least + slack, depth - 1);
    }
  }
  return false;
}

} // namespace detail

/// Whether `a <= b` for every value of the symbols. False also when no proof is found.
inline bool provably_at_most(const size_expr& a, const size_expr& b) {
  if (a.is_static() && b.is_static())
    return a.constant() <= b.constant();
  if (a.range().high <= b.range().low)
    return true;
  try {
    return detail::never_negative(b - a);
  } catch (const error&) { // The proof overflowed, which proves nothing.
    return false;
  }
}

/// Whether `a` and `b` differ for every value of the symbols.
inline bool provably_different(const size_expr& a, const size_expr& b) {
  if (a.is_static() && b.is_static())
    return a != b;
  return provably_at_most(a + 1, b) || provably_at_most(b + 1, a);
}

/// The `q` for which `q * divisor` is the expression `dividend`, if there is one.
inline std::optional<size_expr> exact_quotient(size_expr dividend, const size_expr& divisor) {
  if (divisor == 0)
    return std::nullopt;
  const size_term lead = detail::all_terms(divisor).front();
  size_expr quotient;
  while (dividend != 0) {
    size_term term = detail::all_terms(dividend).front();
    if (floor_remainder(term.coefficient, lead.coefficient) != 0)
      return std::nullopt;
    term.coefficient = floor_quotient(term.coefficient, lead.coefficient);
    for (const auto& factor : lead.factors) {
      auto same = term.factors.begin();
      while (same != term.factors.end() && std::is_neq(detail::compare_atoms(**same, *factor)))
        ++same;
      if (same == term.factors.end())
        return std::nullopt;
      term.factors.erase(same);
    }
    const size_expr part(0, {term});
    quotient += part;
    dividend -= part * divisor;
  }
  return quotient;
}

namespace detail {

/// Applies `function` to each coefficient and to the constant, with `divisor`.
inline size_expr divide_terms(const size_expr& size, std::int64_t divisor,
                              std::int64_t (*function)(std::int64_t, std::int64_t)) {
  std::vector<size_term> terms = all_terms(size);
  for (size_term& term : terms)
    term.coefficient = function(term.coefficient, divisor);
  return {0, std::move(terms)};
}

inline size_expr quotient_atom(const size_expr& a, const size_expr& b) {
  return size_of_atom({size_atom::kind::floor_div, {}, a, b, quotient_range(a.range(), b.range())});
}

inline size_expr extremum(size_atom::kind what, const size_expr& a, const size_expr& b) {
  const bool least = what == size_atom::kind::min;
  if (provably_at_most(a, b))
    return least ? a : b;
  if (provably_at_most(b, a))
    return least ? b : a;
  const size_range x = a.range();
  const size_range y = b.range();
  if (x.high <= 0 && y.high <= 0) // So that max(-n, -6) cancels min(n, 6).
    return -extremum(least ? size_atom::kind::max : size_atom::kind::min, -a, -b);
  const size_range range = least ? size_range{std::min(x.low, y.low), std::min(x.high, y.high)}
                                 : size_range{std::max(x.low, y.low), std::max(x.high, y.high)};
  const bool ordered = std::is_lt(compare_sizes(a, b));
  return size_of_atom({what, {}, ordered ? a : b, ordered ? b : a, range});
}

} // namespace detail

/// Python's `a // b`. It, `ceil_div` and `floor_mod` throw an `error` if `b` is the constant 0.
inline size_expr floor_div(const size_expr& a, const size_expr& b) {
  if (!b.is_static()) {
    const auto exact = exact_quotient(a, b);
    return exact ? *exact : detail::quotient_atom(a, b);
  }
  const std::int64_t divisor = b.constant();
  if (a.is_static() || divisor == 0)
    return floor_quotient(a.constant(), divisor);
  if (divisor < 0)
    return floor_div(-a, -b);

  // Multiples of the divisor move out, so that (n - 1) // 2 + 1 and (n + 1) // 2 get one form.
  const size_expr multiples = detail::divide_terms(a, divisor, floor_quotient);
  const size_expr rest = detail::divide_terms(a, divisor, floor_remainder);
  std::int64_t common = divisor;
  for (const size_term& term : rest.terms()) {
    common = std::gcd(common, term.coefficient);
    // (x // c + y) // d → (x + c*y) // (c*d)
    const size_atom* inner = detail::linear_atom(term);
    if (term.coefficient == 1 && inner && detail::divides_by_positive_number(*inner)) {
      const size_expr others = rest - size_expr(0, {term});
      return multiples + floor_div(inner->left + inner->right * others, inner->right * b);
    }
  }
  if (common > 1)
    return multiples +
           floor_div(detail::divide_terms(rest, common, floor_quotient), divisor / common);
  return multiples + detail::quotient_atom(rest, b);
}

/// `a / b`, rounded up.
inline size_expr ceil_div(const size_expr& a, const size_expr& b) {
  return b.known().value_or(0) > 0 ? floor_div(a + (b - 1), b) : -floor_div(-a, b);
}

/// Python's `a % b`.
inline size_expr floor_mod(const size_expr& a, const size_expr& b) {
  const size_expr rest = b.is_static() ? detail::divide_terms(a, b.constant(), floor_remainder) : a;
  const size_expr quotient = floor_div(rest, b);
  if (quotient.is_static() || quotient * b == rest)
    return rest - quotient * b;
  return detail::size_of_atom(
      {size_atom::kind::mod, {}, rest, b, detail::remainder_range(rest.range(), b.range())});
}

/// The lesser of two sizes. It is one of them if their ranges decide which.
inline size_expr min_size(const size_expr& a, const size_expr& b) {
  return detail::extremum(size_atom::kind::min, a, b);
}

/// The greater of two sizes, likewise.
inline size_expr max_size(const size_expr& a, const size_expr& b) {
  return detail::extremum(size_atom::kind::max, a, b);
}

/// Rebuilds `size` bottom-up, in a fixed order, from these members of `builder`, which all return
/// one type: `number(std::int64_t)`, `symbol(const size_atom&)`, `add(a, b)`, `multiply(a, b)` and
/// `apply(size_atom::kind, a, b)`.
template <class Builder>
auto fold_size(const size_expr& size, Builder&& builder) -> decltype(builder.number(0)) {
  using result = decltype(builder.number(0));
  const auto fold_atom = [&](const size_atom& atom) -> result {
    if (atom.what == size_atom::kind::symbol)
      return builder.symbol(atom);
    const result left = fold_size(atom.left, builder);
    const result right = fold_size(atom.right, builder);
    return builder.apply(atom.what, left, right);
  };
  const auto fold_term = [&](const size_term& term) {
    result product = fold_atom(*term.factors.front());
    for (std::size_t i = 1; i < term.factors.size(); ++i)
      product = builder.multiply(product, fold_atom(*term.factors[i]));
    return term.coefficient == 1 ? product
                                 : builder.multiply(product, builder.number(term.coefficient));
  };
  if (size.is_static())
    return builder.number(size.constant());
  result sum = fold_term(size.terms().front());
  for (const size_term& term : size.terms().subspan(1))
    sum = builder.add(sum, fold_term(term));
  return size.constant() == 0 ? sum : builder.add(sum, builder.number(size.constant()));
}

/// Appends the symbols of `size` that `symbols` lacks. They live as long as `size`.
inline void collect_symbols(const size_expr& size, std::vector<const size_atom*>& symbols) {
  for (const size_term& term : size.terms())
    for (const auto& factor : term.factors) {
      const auto same = [&](const size_atom* seen) { return seen->name == factor->name; };
      collect_symbols(factor->left, symbols);
      collect_symbols(factor->right, symbols);
      if (factor->what == size_atom::kind::symbol && std::ranges::none_of(symbols, same))
        symbols.push_back(factor.get());
    }
}

}
