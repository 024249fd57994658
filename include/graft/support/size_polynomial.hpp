// `size_expr` and its ring operations. size_expr.hpp adds division, extrema and proofs.
#pragma once
#include <algorithm>
#include <graft/support/escape.hpp>
#include <graft/support/hash.hpp>
#include <graft/support/limits.hpp>
#include <graft/support/size_range.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace graft::inline v0 {

struct size_atom;

/// `coefficient * factors[0] * factors[1] * ...`
struct size_term {
  std::int64_t coefficient = 1;
  std::vector<std::shared_ptr<const size_atom>> factors;
};

/// An integer that may depend on the sizes of a function's inputs: a constant plus a sum of terms.
/// The form is canonical, so `==` tells whether two sizes are the same expression. `a != b` does
/// not mean that their values differ: ask `provably`. A static size allocates nothing. All
/// arithmetic throws an `error` if a coefficient overflows, or past a limit of limits.hpp.
class size_expr {
public:
  size_expr() = default;
  template <std::integral Integer>
  size_expr(Integer number) : constant_(static_cast<std::int64_t>(number)) {}

  /// Sorts and merges the terms.
  size_expr(std::int64_t constant, std::vector<size_term> terms);

  /// The name must be one that an expression can hold, such as `batch` or `s0`. Throws an `error`
  /// for any other, and for an empty range.
  static size_expr symbol(std::string name, size_range range = {});

  bool is_static() const { return !terms_; }
  /// The number, if the size is static.
  std::optional<std::int64_t> known() const {
    return is_static() ? std::optional(constant_) : std::nullopt;
  }
  /// The number. Fails if the size is symbolic.
  std::int64_t fixed() const;

  /// The summand without symbols, and the other summands.
  std::int64_t constant() const { return constant_; }
  std::span<const size_term> terms() const;
  /// The atom, if the expression is nothing else.
  const size_atom* atom() const;
  /// Holds every value that the expression takes, and maybe more.
  size_range range() const;
  std::uint64_t hash() const;

  friend bool operator==(const size_expr& a, const size_expr& b);

private:
  std::int64_t constant_ = 0;
  std::shared_ptr<const std::vector<size_term>> terms_;
};

/// What a polynomial cannot take apart: a symbol, or a function of `left` and `right`.
struct size_atom {
  enum class kind : std::uint8_t { symbol, floor_div, mod, min, max };

  kind what = kind::symbol;
  std::string name;
  size_expr left;
  size_expr right;
  size_range range;
  /// The atoms in it, itself included, and how deep they nest. Atoms are shared, so a few steps can
  /// make an expression that is too large to print or to compare.
  std::size_t count = 1;
  std::size_t depth = 1;
};

namespace detail {

inline constexpr std::string_view symbol_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

/// Sizes are stored as text, where any other name would mean something else.
inline bool can_name_symbol(std::string_view name) {
  for (const std::string_view word : {"", "and", "or", "not", "min", "max", "True", "False"})
    if (name == word)
      return false;
  return name.find_first_of("0123456789") != 0 &&
         name.find_first_not_of(symbol_characters) == std::string_view::npos;
}

inline std::strong_ordering compare_sizes(const size_expr& a, const size_expr& b);

inline std::strong_ordering compare_atoms(const size_atom& a, const size_atom& b) {
  if (&a == &b)
    return std::strong_ordering::equal;
  if (a.what != b.what)
    return a.what <=> b.what;
  if (a.what == size_atom::kind::symbol)
    return a.name != b.name ? a.name <=> b.name : a.range <=> b.range;
  const auto order = compare_sizes(a.left, b.left);
  return std::is_neq(order) ? order : compare_sizes(a.right, b.right);
}

/// Higher degrees first. Multiplying by a term keeps this order, which long division needs.
inline std::strong_ordering compare_factors(const size_term& a, const size_term& b) {
  auto order = b.factors.size() <=> a.factors.size();
  for (std::size_t i = 0; std::is_eq(order) && i < a.factors.size(); ++i)
    order = compare_atoms(*a.factors[i], *b.factors[i]);
  return order;
}

/// A total order on expressions, not on their values.
inline std::strong_ordering compare_sizes(const size_expr& a, const size_expr& b) {
  auto order = b.terms().size() <=> a.terms().size();
  for (std::size_t i = 0; std::is_eq(order) && i < a.terms().size(); ++i) {
    order = compare_factors(a.terms()[i], b.terms()[i]);
    if (std::is_eq(order))
      order = a.terms()[i].coefficient <=> b.terms()[i].coefficient;
  }
  return std::is_neq(order) ? order : a.constant() <=> b.constant();
}

inline void check_term_count(std::size_t count) {
  if (count > limits::size_terms)
    fail("a size has more than the limit of ", limits::size_terms, " terms");
}

inline void check_limits(std::span<const size_term> terms) {
  check_term_count(terms.size());
  std::size_t atoms = 0;
  for (const size_term& term : terms) {
    if (term.factors.size() > limits::nesting)
      fail("a size has more than the limit of ", limits::nesting, " factors");
    for (const auto& factor : term.factors) {
      if (factor->depth > limits::nesting)
        fail("a size nests deeper than the limit of ", limits::nesting);
      atoms += factor->count;
    }
  }
  if (atoms > limits::size_atoms)
    fail("a size has more than the limit of ", limits::size_atoms, " symbols and functions");
}

inline size_expr size_of_atom(size_atom atom) {
  if (atom.range.low == atom.range.high)
    return atom.range.low;
  for (const size_expr* side : {&atom.left, &atom.right})
    for (const size_term& term : side->terms())
      for (const auto& factor : term.factors) {
        atom.count += factor->count;
        atom.depth = std::max(atom.depth, factor->depth + 1);
      }
  return {0, {size_term{1, {std::make_shared<const size_atom>(std::move(atom))}}}};
}

/// The terms, with the constant as a last one without factors.
inline std::vector<size_term> all_terms(const size_expr& size) {
  std::vector<size_term> terms(size.terms().begin(), size.terms().end());
  if (size.constant() != 0)
    terms.push_back({size.constant(), {}});
  return terms;
}

} // namespace detail

inline size_expr::size_expr(std::int64_t constant, std::vector<size_term> terms)
    : constant_(constant) {
  std::vector<size_term> merged;
  for (size_term& term : terms) {
    if (term.factors.empty()) {
      constant_ = checked_add(constant_, term.coefficient);
      continue;
    }
    const auto place = std::partition_point(merged.begin(), merged.end(), [&](const size_term& t) {
      return std::is_lt(detail::compare_factors(t, term));
    });
    if (place != merged.end() && std::is_eq(detail::compare_factors(*place, term)))
      place->coefficient = checked_add(place->coefficient, term.coefficient);
    else
      merged.insert(place, std::move(term));
  }
  std::erase_if(merged, [](const size_term& term) { return term.coefficient == 0; });
  detail::check_limits(merged);
  if (!merged.empty())
    terms_ = std::make_shared<const std::vector<size_term>>(std::move(merged));
}

inline size_expr size_expr::symbol(std::string name, size_range range) {
  if (!detail::can_name_symbol(name))
    fail("a size cannot be called '", escaped(name), "'");
  if (range.low > range.high)
    fail("the size ", name, " has the empty range ", range);
  return detail::size_of_atom({size_atom::kind::symbol, std::move(name), {}, {}, range});
}

inline std::span<const size_term> size_expr::terms() const {
  return terms_ ? std::span<const size_term>(*terms_) : std::span<const size_term>();
}

inline const size_atom* size_expr::atom() const {
  if (constant_ != 0 || terms().size() != 1)
    return nullptr;
  const size_term& term = terms().front();
  return term.coefficient == 1 && term.factors.size() == 1 ? term.factors.front().get() : nullptr;
}

inline size_range size_expr::range() const {
  size_range sum{constant_, constant_};
  for (const size_term& term : terms()) {
    size_range product{term.coefficient, term.coefficient};
    for (const auto& factor : term.factors)
      product = detail::multiply_ranges(product, factor->range);
    sum = detail::add_ranges(sum, product);
  }
  return sum;
}

inline std::uint64_t size_expr::hash() const {
  auto hash = static_cast<std::uint64_t>(constant_);
  for (const size_term& term : terms()) {
    hash = hash_combine(hash, static_cast<std::uint64_t>(term.coefficient));
    for (const auto& factor : term.factors)
      hash = hash_combine(hash_combine(hash, hash_text(factor->name) + factor->left.hash()),
                          factor->right.hash());
  }
  return hash;
}

/// Whether both are the same expression.
inline bool operator==(const size_expr& a, const size_expr& b) {
  return a.constant_ == b.constant_ &&
         (a.terms_ == b.terms_ || std::is_eq(detail::compare_sizes(a, b)));
}

/// The sum, in canonical form.
inline size_expr operator+(const size_expr& a, const size_expr& b) {
  const std::int64_t constant = checked_add(a.constant(), b.constant());
  if (a.is_static() && b.is_static())
    return constant;
  std::vector<size_term> terms(a.terms().begin(), a.terms().end());
  for (const size_term& term : b.terms())
    terms.push_back(term);
  return {constant, std::move(terms)};
}

/// The product, multiplied out.
inline size_expr operator*(const size_expr& a, const size_expr& b) {
  if (a.is_static() && b.is_static())
    return checked_multiply(a.constant(), b.constant());
  const std::vector<size_term> left = detail::all_terms(a);
  const std::vector<size_term> right = detail::all_terms(b);
  if (left.size() > 1 && right.size() > 1)
    detail::check_term_count(left.size() * right.size());
  std::vector<size_term> terms;
  for (const size_term& x : left)
    for (const size_term& y : right) {
      size_term product{checked_multiply(x.coefficient, y.coefficient), x.factors};
      auto place = product.factors.begin();
      for (const auto& factor : y.factors) {
        while (place != product.factors.end() &&
               std::is_lt(detail::compare_atoms(**place, *factor)))
          ++place;
        place = product.factors.insert(place, factor);
      }
      terms.push_back(std::move(product));
    }
  return {0, std::move(terms)};
}

/// These follow from `+` and `*`, and fail as they do.
/// @{
inline size_expr operator-(const size_expr& a) { return a * -1; }
inline size_expr operator-(const size_expr& a, const size_expr& b) { return a + -b; }
inline size_expr& operator+=(size_expr& a, const size_expr& b) { return a = a + b; }
inline size_expr& operator-=(size_expr& a, const size_expr& b) { return a = a - b; }
inline size_expr& operator*=(size_expr& a, const size_expr& b) { return a = a * b; }
/// @}

/// With `shown`, each symbol is followed by its range, as in `n[1..64]`: the text stands alone.
enum class symbol_ranges : std::uint8_t { hidden, shown };

inline std::string to_string(const size_expr& size, symbol_ranges ranges = symbol_ranges::hidden);

namespace detail {

/// A quotient or remainder comes without parentheses around it.
inline std::string atom_text(const size_atom& atom, symbol_ranges ranges) {
  using enum size_atom::kind;
  if (atom.what == symbol)
    return ranges == symbol_ranges::shown ? message(atom.name, '[', atom.range, ']') : atom.name;
  if (atom.what == min || atom.what == max)
    return message(atom.what == min ? "min(" : "max(", to_string(atom.left, ranges), ", ",
                   to_string(atom.right, ranges), ')');
  const auto operand = [&](const size_expr& size) {
    const bool bare = size.is_static() || (size.atom() && size.atom()->what == symbol);
    return bare ? to_string(size, ranges) : message('(', to_string(size, ranges), ')');
  };
  return message(operand(atom.left), atom.what == mod ? " % " : " // ", operand(atom.right));
}

} // namespace detail

/// In Python's notation.
inline std::string to_string(const size_expr& size, symbol_ranges ranges) {
  using enum size_atom::kind;
  if (size.is_static())
    return message(size.constant());
  std::string text;
  for (const size_term& term : detail::all_terms(size)) {
    const bool negative = term.coefficient < 0;
    const bool alone = term.factors.size() == 1 && term.coefficient == 1;
    text += text.empty() ? (negative ? "-" : "") : (negative ? " - " : " + ");
    std::string product = message(term.coefficient).substr(negative ? 1 : 0);
    if (product == "1" && !term.factors.empty())
      product.clear();
    for (const auto& factor : term.factors) {
      const bool bare = alone || (factor->what != floor_div && factor->what != mod);
      product += message(product.empty() ? "" : "*", bare ? "" : "(",
                         detail::atom_text(*factor, ranges), bare ? "" : ")");
    }
    text += product;
  }
  return text;
}

inline std::int64_t size_expr::fixed() const {
  if (!is_static())
    fail("a fixed size is needed here, but ", *this, " depends on the inputs");
  return constant_;
}

}
