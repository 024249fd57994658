// Values for size symbols: finding them from actual shapes, and evaluating under them.
#pragma once
#include <functional>
#include <graft/support/size_condition.hpp>
#include <map>

namespace graft::inline v0 {

/// The values of size symbols, by their names.
using size_bindings = std::map<std::string, std::int64_t, std::less<>>;

/// The bindings for a message, such as "n = 3, m = 4".
inline std::string describe_sizes(const size_bindings& bindings) {
  std::string text;
  for (const auto& [name, number] : bindings)
    text += message(text.empty() ? "" : ", ", name, " = ", number);
  return text;
}

namespace detail {

struct size_substitution {
  const size_bindings& bindings;

  static size_expr number(std::int64_t number) { return number; }
  static size_expr add(const size_expr& a, const size_expr& b) { return a + b; }
  static size_expr multiply(const size_expr& a, const size_expr& b) { return a * b; }
  static size_expr apply(size_atom::kind what, const size_expr& a, const size_expr& b) {
    constexpr std::array functions{floor_div, floor_mod, min_size, max_size};
    return functions[static_cast<std::size_t>(what) - 1](a, b);
  }
  size_expr symbol(const size_atom& atom) const {
    const auto bound = bindings.find(atom.name);
    return bound == bindings.end() ? size_of_atom(atom) : bound->second;
  }
};

} // namespace detail

/// Replaces the symbols that are bound, and leaves the others.
inline size_expr substitute(const size_expr& size, const size_bindings& bindings) {
  return size.is_static() ? size : fold_size(size, detail::size_substitution{bindings});
}

/// The number that a size is under the bindings. Throws an `error` if it needs a symbol that is not
/// bound, divides by zero or overflows.
inline std::int64_t value_of(const size_expr& size, const size_bindings& bindings) {
  const size_expr rest = substitute(size, bindings);
  if (!rest.is_static())
    fail("no input's shape determines the size ", rest);
  return rest.constant();
}

/// Replaces the bound symbols in every size of the condition.
inline size_condition substitute(size_condition condition, const size_bindings& bindings) {
  const auto bound = [&](const size_expr& size) { return substitute(size, bindings); };
  if (condition.what == size_condition::kind::computed)
    return size_condition::computed_by(condition.formula->with(bound));
  condition.left = bound(condition.left);
  condition.right = bound(condition.right);
  for (size_condition& part : condition.parts)
    part = substitute(std::move(part), bindings);
  return condition;
}

/// Whether the condition is true under the bindings. Throws as `value_of` does, but a computed
/// condition that has no value is false.
inline bool holds(const size_condition& condition, const size_bindings& bindings) {
  const auto& [what, left, right, parts, formula] = condition;
  if (what == size_condition::kind::computed)
    return provably(substitute(condition, bindings));
  const auto part_holds = [&](const size_condition& part) { return holds(part, bindings); };
  if (what == size_condition::kind::all)
    return std::all_of(parts.begin(), parts.end(), part_holds);
  if (what == size_condition::kind::any)
    return std::any_of(parts.begin(), parts.end(), part_holds);
  return provably({what, value_of(left, bindings), value_of(right, bindings), {}});
}

/// Fails, naming the guard and the sizes, unless it holds. Each part of a conjunction is a guard.
inline void check_guard(const size_condition& guard, const size_bindings& bindings) {
  if (guard.what == size_condition::kind::all)
    for (const size_condition& part : guard.parts)
      check_guard(part, bindings);
  else if (!holds(guard, bindings))
    fail("the inputs' sizes (", describe_sizes(bindings), ") break the guard ", guard,
         ", under which the model was exported");
}

/// The declared `size` of an input's axis, and its `actual` one. `place` names the axis in errors.
struct size_equation {
  size_expr size;
  std::int64_t actual = 0;
  std::string place;
};

namespace detail {

/// Binds the symbol of an equation that has become `a*symbol + b`. False for any other equation.
inline bool solve_linear(const size_equation& equation, size_bindings& bindings) {
  const size_expr rest = substitute(equation.size, bindings);
  const size_atom* symbol = rest.terms().size() == 1 ? linear_atom(rest.terms().front()) : nullptr;
  if (!symbol || symbol->what != size_atom::kind::symbol)
    return false;
  const auto solution = exact_quotient(size_expr(equation.actual) - rest.constant(),
                                       rest.terms().front().coefficient);
  if (!solution)
    fail(equation.place, " has size ", equation.actual, ", but the model expects ", equation.size,
         " for a whole number ", symbol->name);
  if (!symbol->range.contains(solution->constant()))
    fail(equation.place, " has size ", equation.actual, ", but the model expects ", equation.size,
         " with ", symbol->name, " in the range ", symbol->range);
  bindings.emplace(symbol->name, solution->constant());
  return true;
}

} // namespace detail

/// The symbols' values, within their ranges, that make every equation true. Fails if there are
/// none.
inline size_bindings solve_sizes(std::span<const size_equation> equations) {
  size_bindings bindings;
  for (bool progress = true; progress;) {
    progress = false;
    for (const size_equation& equation : equations)
      progress = detail::solve_linear(equation, bindings) || progress;
  }
  for (const auto& [size, actual, place] : equations)
    if (const std::int64_t expected = value_of(size, bindings); expected != actual)
      fail(place, " has size ", actual, ", but the model expects ", expected,
           size.is_static() ? "" : message(" (", size, ", where ", describe_sizes(bindings), ')'));
  return bindings;
}

}
