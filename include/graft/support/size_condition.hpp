// Conditions on sizes: the guards of an exported program, and what a rule must prove.
#pragma once
#include <graft/support/size_deferred.hpp>

namespace graft::inline v0 {

/// A comparison of `left` with `right`, the conjunction or disjunction of `parts`, or a
/// `formula` that can only be computed.
struct size_condition {
  enum class kind : std::uint8_t { equal, not_equal, less, less_equal, all, any, computed };

  kind what = kind::all;
  size_expr left;
  size_expr right;
  std::vector<size_condition> parts;
  std::shared_ptr<const detail::deferred_size> formula{};

  static size_condition equal(const size_expr& a, const size_expr& b) {
    return {kind::equal, a, b, {}};
  }
  static size_condition not_equal(const size_expr& a, const size_expr& b) {
    return {kind::not_equal, a, b, {}};
  }
  static size_condition all(std::vector<size_condition> parts) {
    return {kind::all, {}, {}, std::move(parts)};
  }
  static size_condition any(std::vector<size_condition> parts) {
    return {kind::any, {}, {}, std::move(parts)};
  }
  static size_condition computed_by(detail::deferred_size formula) {
    return {kind::computed,
            {},
            {},
            {},
            std::make_shared<const detail::deferred_size>(std::move(formula))};
  }
};

/// These comparisons build a condition, and decide nothing: ask `provably` or `holds`.
/// @{
inline size_condition operator<(const size_expr& a, const size_expr& b) {
  return {size_condition::kind::less, a, b, {}};
}
inline size_condition operator<=(const size_expr& a, const size_expr& b) {
  return {size_condition::kind::less_equal, a, b, {}};
}
inline size_condition operator>(const size_expr& a, const size_expr& b) { return b < a; }
inline size_condition operator>=(const size_expr& a, const size_expr& b) { return b <= a; }
/// @}

/// The opposite condition.
inline size_condition operator!(size_condition condition) {
  using enum size_condition::kind;
  if (condition.what == computed)
    return size_condition::computed_by({"not", {*condition.formula}});
  constexpr std::array opposites{not_equal, equal, less_equal, less, any, all};
  if (condition.what == less || condition.what == less_equal)
    std::swap(condition.left, condition.right);
  condition.what = opposites[static_cast<std::size_t>(condition.what)];
  for (size_condition& part : condition.parts)
    part = !std::move(part);
  return condition;
}

/// Whether the condition holds for every value of the symbols. False also when no proof is found.
inline bool provably(const size_condition& condition) {
  using enum size_condition::kind;
  const auto& [what, left, right, parts, formula] = condition;
  switch (what) {
  case equal:
    return left == right || (provably_at_most(left, right) && provably_at_most(right, left));
  case not_equal:
    return provably_different(left, right);
  case less:
    return !provably_at_most(right, left) && provably_at_most(left + 1, right);
  case less_equal:
    return provably_at_most(left, right);
  case all:
    return std::all_of(parts.begin(), parts.end(), provably);
  case any:
    return std::any_of(parts.begin(), parts.end(), provably);
  case computed:
    return std::abs(formula->value()) > 0;
  }
  return false;
}

/// 1 where the condition holds, else 0. Throws an `error` for a computed condition.
inline size_expr indicator(const size_condition& condition) {
  using enum size_condition::kind;
  switch (condition.what) {
  case less:
    return min_size(1, max_size(0, condition.right - condition.left));
  case not_equal:
    return indicator(condition.left < condition.right) +
           indicator(condition.right < condition.left);
  case all: {
    size_expr least = 1;
    for (const size_condition& part : condition.parts)
      least = min_size(least, indicator(part));
    return least;
  }
  case computed:
    fail("the condition ", condition.formula->text(symbol_ranges::hidden), " cannot be a size");
  default:
    return 1 - indicator(!condition);
  }
}

/// In Python's notation.
inline std::string to_string(const size_condition& condition,
                             symbol_ranges ranges = symbol_ranges::hidden) {
  using enum size_condition::kind;
  if (condition.what == computed)
    return message("bool(", condition.formula->text(ranges), ')');
  constexpr std::array signs{" == ", " != ", " < ", " <= ", " and ", " or "};
  const char* sign = signs[static_cast<std::size_t>(condition.what)];
  if (condition.what < all)
    return message(to_string(condition.left, ranges), sign, to_string(condition.right, ranges));
  if (condition.parts.empty())
    return condition.what == all ? "True" : "False";
  std::string text;
  for (const size_condition& part : condition.parts)
    text += message(text.empty() ? "" : sign, part.what < all ? "" : "(", to_string(part, ranges),
                    part.what < all ? "" : ")");
  return text;
}

}
