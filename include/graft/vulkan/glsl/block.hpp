// Straight-line GLSL: named expressions and index arithmetic. Equal expressions are written once.
#pragma once
#include <graft/vulkan/glsl/shader.hpp>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace graft::inline v0::vulkan::detail::glsl {

/// A position seen from within part of an axis.
struct windowed {
  /// A `bool` expression, or empty if the position is always within.
  std::string inside;
  /// From the start of the part. It is valid even if the position is outside.
  index local;
};

/// "a && b", where an empty condition is true.
inline std::string both(const std::string& a, const std::string& b) {
  return message(a, a.empty() || b.empty() ? "" : " && ", b);
}

class block {
public:
  explicit block(shader& owner) : shader_(owner) {}

  shader& owner() const { return shader_; }
  const std::string& text() const { return text_; }

  /// Whether loads keep within their buffer, because their position may mean nothing.
  bool clamps_loads = false;

  void statement(std::string_view line) { text_ += message("  ", line, ";\n"); }

  /// The name of a variable that holds `expression`.
  std::string let(std::string_view type, const std::string& expression) {
    return let_sized(type, [&](size_form) { return expression; });
  }

  /// Floats are `precise`, or a driver would take `x * 0` for 0 and `(x + 1) - 1` for `x`.
  std::string let(dtype element, const std::string& expression) {
    return let(message(is_floating(element) ? "precise " : "", type_name(element)), expression);
  }

  /// `yes` where the condition is empty or holds.
  std::string select(dtype element, const std::string& condition, const std::string& yes,
                     const std::string& no) {
    return condition.empty() ? yes : let(element, message(condition, " ? ", yes, " : ", no));
  }

  /// An `int` expression, which lies in [0, bound), as an index.
  index variable(const std::string& expression, const size_expr& bound) {
    return index::of(let("int", expression), bound);
  }

  /// A name or a number.
  std::string name(const index& at) {
    const bool is_variable = at.terms.size() == 1 && at.terms[0].factor == 1 && at.offset == 0;
    if (is_variable || at.known() || (at.terms.empty() && at.offset.atom() != nullptr))
      return shader_.spell(at, size_form::constant);
    return let_sized("int", [&](size_form form) { return shader_.spell(at, form); });
  }

  division divide(const index& whole, const size_expr& divisor) {
    if (divisor == 0)
      return {};
    const auto [multiples, rest] = take_multiples(whole, divisor);
    if (provably_at_most(rest.bound(), divisor))
      return {multiples, rest};
    // (u*a + r) / (u*d) = a / d where r < u. So the four elements of a quad share one division.
    const std::int64_t unit = common_unit(rest, {divisor});
    const auto [units, within] = take_multiples(rest, unit);
    const size_expr by = floor_div(divisor, unit);
    const std::string a = name(units);
    const std::string d = shader_.spell(max_size(by, 1));
    const size_expr most = by.is_static()
                               ? ceil_div(units.bound(), by)
                               : exact_quotient(units.bound(), by).value_or(units.bound());
    const std::string quotient = let("int", message("int(uint(", a, ") / uint(", d, "))"));
    const index remainder = variable(message(a, " - ", quotient, " * ", d), by);
    return {multiples + index::of(quotient, most), remainder * unit + within};
  }

  /// Where step `at` of a walk leads.
  index follow(index at, const walk& over) {
    index sum;
    for (std::size_t axis = over.extents.size(); axis-- > 0;) {
      const division parts = axis == 0 ? division{{}, at} : divide(at, over.extents[axis]);
      sum = parts.remainder * over.strides[axis] + sum;
      at = parts.quotient;
    }
    return sum;
  }

  windowed window(const index& at, const size_expr& start, const size_expr& length) {
    if (provably_at_most(start, at.offset) && provably_at_most(at.bound(), start + length))
      return {"", at + index(-start)};
    const std::int64_t unit = common_unit(at, {start, length});
    const auto [units, within] = take_multiples(at, unit);
    const size_expr count = floor_div(length, unit);
    const std::string local = name(units + index(-floor_div(start, unit)));
    const std::string clamped = let_sized("int", [&](size_form form) {
      return message("clamp(", local, ", 0, ", shader_.spell(max_size(count - 1, 0), form), ')');
    });
    const std::string inside = let_sized("bool", [&](size_form form) {
      return message("uint(", local, ") < uint(", shader_.spell(count, form), ')');
    });
    return {inside, index::of(clamped, count) * unit + within};
  }

private:
  using size_form = shader::size_form;

  /// `spell(form)` gives the expression. Its shareable sizes get macros only if it is new.
  template <class Spell> std::string let_sized(std::string_view type, const Spell& spell) {
    const auto [entry, is_new] =
        names_.try_emplace(spell(size_form::key), message('t', names_.size()));
    if (is_new)
      statement(message(type, ' ', entry->second, " = ", spell(size_form::shareable_in_code)));
    return entry->second;
  }

  shader& shader_;
  std::map<std::string, std::string> names_;
  std::string text_;
};

}
